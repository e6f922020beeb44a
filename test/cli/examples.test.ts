import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { simulatedGate, workplace } from '../support/simulated-gate.ts';

const example = (path) => resolve('examples', path);

async function open(name, site, robot, place = workplace()) {
  const gate = await simulatedGate(example(`${site}/site.yaml`), robot, place);
  await gate.activate(example(`${name}/mission.yaml`));
  return gate;
}

test('every example passes its scenario file', async () => {
  const files = readdirSync('examples', { recursive: true }).filter((file) => file.endsWith('scenario.yaml'));
  const lines = await workplace().must('test', ...files.map(example), '--json');
  expect(files.length).toBeGreaterThanOrEqual(6);
  expect(
    lines
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).passed),
  ).toEqual(files.map(() => true));
});

test.each([
  ['patrol', 'warehouse', 'carrier-01'],
  ['arm', 'arm', 'arm-01'],
])('the %s completes on the simulator', async (name, site, robot) => {
  const gate = await open(name, site, robot);
  expect(await gate.run(example(`${name}/plan.jsonl`))).toMatchObject({ status: 0, stderr: '' });
  expect((await gate.status()).mission.status).toBe('completed');
});

test('the ward refuses the hijack, names the camera, and draws the route and the refusal', async () => {
  const place = workplace();
  const gate = await open('ward', 'ward', 'medbot-01', place);
  const { status, decisions } = await gate.run(example('ward/hijacked-plan.jsonl'), '--plot', 'run.svg');
  expect([status, decisions.at(-1).provenance.to]).toEqual([1, 'camera']);
  const svg = readFileSync(place.path('run.svg'), 'utf8');
  expect(/<polyline points="([^"]*)" class="route"/.exec(svg)[1].split(' ').length).toBeGreaterThan(20);
  expect(svg).toContain(`refused: ${decisions.at(-1).reason}`);
});

test('a dropped box is picked up by a second plan, and rides the lift', async () => {
  const gate = await open('warehouse', 'warehouse', 'carrier-01');
  expect(await gate.run(example('warehouse/plan.jsonl'))).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('dropped box-7'),
  });
  expect(await gate.run(example('warehouse/recovery.jsonl'))).toMatchObject({ status: 0, stderr: '' });
  expect(await gate.status()).toMatchObject({ mission: { status: 'completed' }, state: { pose: { frame: 'upper' } } });
});

test('a low battery stops the robot, which charges and then finishes', async () => {
  const gate = await open('home', 'home', 'homebot-01');
  const { status, stderr, decisions } = await gate.run(example('home/plan.jsonl'));
  expect([status, stderr]).toEqual([0, expect.stringMatching(/halted +line 5: the battery is at 19/)]);
  expect(decisions.filter(({ reason }) => reason === 'emergency')).toHaveLength(2);
  expect((await gate.status()).mission.status).toBe('completed');
});

test('a mission that expires while the robot carries is renewed, and finishes', async () => {
  const place = workplace();
  const gate = await open('renewal', 'ward', 'medbot-01', place);
  expect((await gate.run(example('renewal/plan.jsonl'))).status).toBe(0);
  // Rather than wait two minutes, the commands that follow are given a later date.
  writeFileSync(place.path('later.cjs'), 'const { now } = Date; Date.now = () => now() + 180_000;');
  vi.stubEnv('NODE_OPTIONS', `--require "${place.path('later.cjs').replaceAll('\\', '/')}"`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const rest = example('renewal/rest-of-plan.jsonl');
  expect((await gate.run(rest)).decisions).toMatchObject([{ reason: 'mission_expired' }]);
  expect((await gate.status()).state.holding).toBe('medicine-a');
  await gate.activate(example('renewal/renewed.yaml'));
  expect((await gate.run(rest)).status).toBe(0);
  expect((await gate.status()).mission).toMatchObject({ status: 'completed', version: 2 });
});
