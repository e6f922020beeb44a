import { afterEach, expect, test, vi } from 'vitest';
import { startWebhook } from '../../src/service/webhook.ts';
import { listen } from '../support/receiver.ts';
import { exampleOf, simulate } from '../support/simulation.ts';
import { until } from '../support/until.ts';

let receiver = null;
let sim = null;
afterEach(() => Promise.all([receiver?.close(), sim?.gate.close()]));

/** No pause of a busy machine runs these out. */
const PATIENT = { timeout: 600_000, grace: 600_000 };
const alert = (seq) => ({ kind: 'alert', alert: 'idle', subject: 'm', message: 'Idle.', seq, time: 0 });

test("a real gate's stop, alert and halt arrive in order, without private fields", async () => {
  receiver = await listen((response) => response.end());
  sim = await simulate({ ...exampleOf('ward'), realTime: true });
  const webhook = startWebhook(sim.gate.robot, { ...PATIENT, url: receiver.url, token: 'sesame' });
  sim.gate.subscribe(webhook.listener);
  await sim.gate.propose({ action: 'navigate', args: { to: 'pharmacy' } });
  sim.world.push('station-103');
  sim.pass(100);
  await sim.gate.halt('Ms Example fell');
  await sim.gate.close();
  await webhook.close();
  expect(receiver.requests.map(({ body }) => body)).toMatchObject([
    { version: 1, robot: 'medbot-01', event: 'stopped', cause: 'outside_region', subject: 'navigate', missed: 0 },
    { event: 'alert', cause: 'left_region', text: expect.stringContaining('medbot-01: ') },
    { event: 'halt' },
  ]);
  expect(receiver.requests[0].headers.authorization).toBe('Bearer sesame');
  expect(JSON.stringify(receiver.requests)).not.toMatch(/pharmacy|Example/);
});

test('a failing receiver is tried again, a refusing one is not, and the next notice counts what was missed', async () => {
  const statuses = [503, 200, 404, 200];
  receiver = await listen((response) => response.writeHead(statuses.shift()).end());
  const warn = vi.fn();
  const webhook = startWebhook('r', { ...PATIENT, url: receiver.url, retries: [1, 1], warn });
  for (const seq of [1, 2, 3]) webhook.listener(alert(seq));
  await until(() => expect(receiver.requests).toHaveLength(4));
  await webhook.close();
  expect(receiver.requests.map(({ body }) => [body.record, body.missed])).toEqual([
    [1, 0],
    [1, 0],
    [2, 0],
    [3, 1],
  ]);
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/record 2: it answered 404/)]]);
});

test('a flood keeps only the newest notices', async () => {
  receiver = await listen((response) => response.end());
  const webhook = startWebhook('r', { ...PATIENT, url: receiver.url });
  for (let seq = 1; seq <= 1000; seq++) webhook.listener(alert(seq));
  await webhook.close();
  expect(receiver.requests).toHaveLength(256);
  expect(receiver.requests[0].body).toMatchObject({ record: 745, missed: 744 });
});

test('a receiver that never answers holds up neither the gate nor closing', async () => {
  receiver = await listen(() => {});
  const example = exampleOf('ward');
  sim = await simulate({ ...example, mission: { ...example.mission, max_idle: 1000 } });
  const webhook = startWebhook(sim.gate.robot, { ...PATIENT, url: receiver.url, grace: 10 });
  sim.gate.subscribe(webhook.listener);
  sim.pass(2000);
  await until(() => expect(receiver.requests).toHaveLength(1));
  for (const line of example.plan) await sim.run(line);
  expect(sim.gate.status().mission.status).toBe('completed');
  await webhook.close();
});

test.each(['ftp://127.0.0.1/', 'not a url', 'http://me:secret@127.0.0.1/'])(
  '%s is refused, and not repeated',
  (url) => {
    expect(() => startWebhook('r', { url })).toThrow(/^a webhook [\w :/;]+$/);
  },
);
