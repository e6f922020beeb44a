import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, afterEach, describe, expect, test, vi } from 'vitest';
import { parseMission } from '../../src/authoring/mission.ts';
import { parseSite } from '../../src/authoring/site.ts';
import { openSafety } from '../../src/service/safety.ts';
import { Scene } from '../../src/simulator/scene.ts';
import { listen } from '../support/receiver.ts';
import { simulate } from '../support/simulation.ts';

const folder = mkdtempSync(join(tmpdir(), 'safety-'));
const toDesk = { action: 'navigate', args: { to: 'desk' } };
let receiver = null;
let sim = null;
afterEach(() => Promise.all([receiver?.close(), sim?.gate.close()]));
afterAll(() => rmSync(folder, { recursive: true }));

const siteWith = (safety) =>
  parseSite({ name: 's', places: { dock: { x: 0, y: 0 }, desk: { x: 3, y: 0 } }, safety }, join(folder, 'site.yaml'));

async function open(safety) {
  const site = siteWith(safety);
  const mission = parseMission({ name: 'secret-mission', robot: 'r', valid_for: '1h', allow: [toDesk] }, site);
  sim = await simulate({ site, mission, scene: new Scene(site), safety: await openSafety(site) });
}

describe('an outside checker', () => {
  const reply = (body) => (response) => response.end(typeof body === 'string' ? body : JSON.stringify(body));

  test('hears of the action and the state, and nothing of the mission', async () => {
    receiver = await listen(reply({ safe: true }));
    vi.stubEnv('CHECKER_TOKEN', 'sesame');
    await open({ checkers: { url: receiver.url, timeout: '1m', token_env: 'CHECKER_TOKEN' } });
    expect((await sim.run(toDesk)).ending.outcome).toBe('succeeded');
    expect(receiver.requests).toMatchObject([
      {
        headers: { authorization: 'Bearer sesame' },
        body: { ...toDesk, targets: [{ point: { x: 3 } }], state: { pose: { x: 0 } } },
      },
    ]);
    expect(JSON.stringify(receiver.requests)).not.toContain('mission');
  });

  test.each([
    ['refuses', reply({ safe: false, message: 'wet floor' }), /wet floor/],
    ['says something else', reply({ safe: 'true' }), /its reply is not/],
    ['says both', reply('{"safe": false, "safe": true}'), /its reply is not/],
    ['says too much', reply({ safe: true, message: 'x'.repeat(70_000) }), /larger than/],
    ['fails', (response) => response.writeHead(500).end('{"safe": true}'), /status 500/],
    ['redirects', (response) => response.writeHead(307, { location: '/' }).end(), /status 307/],
    ['hangs up', (response) => response.destroy(), /cannot be reached/],
    ['is late', () => {}, /did not answer within 50 ms/, '50ms'],
  ])('that %s denies', async (_, answer, message, timeout = '1m') => {
    receiver = await listen(answer);
    await open({ checkers: { url: receiver.url, timeout } });
    expect(await sim.run(toDesk)).toMatchObject({ reason: 'unsafe', message: expect.stringMatching(message) });
    expect(sim.world.trace).toEqual([]);
  });
});

describe('a rule module', () => {
  test('is loaded from beside the site file', async () => {
    writeFileSync(
      join(folder, 'mine.mjs'),
      "export default { name: 'mine', check: ({ args }) => 'not to ' + args.to };",
    );
    await open({ rules: 'mine.mjs' });
    expect(await sim.run(toDesk)).toMatchObject({ reason: 'unsafe', message: 'not to desk' });
  });

  test('that is missing, or exports no rule, keeps the gate from starting', async () => {
    writeFileSync(join(folder, 'empty.mjs'), 'export const rule = 1;');
    await expect(openSafety(siteWith({ rules: 'gone.mjs' }))).rejects.toThrow(
      /gone.mjs: this safety rule cannot be loaded/,
    );
    await expect(openSafety(siteWith({ rules: 'empty.mjs' }))).rejects.toThrow(/empty.mjs: the default export/);
  });
});

test.each([
  [{ keep_out: 'dsek' }, /did you mean "desk"/],
  [{ max_sped: 1 }, /did you mean "max_speed"/],
  [{ speed_mask: 'mask.yaml' }, /needs max_speed/],
  [{ battery: { min: 15, chargers: 'dock' } }, /at most 1/],
  [{ people: { distance: 3 } }, /slow_within/],
  [{ checkers: 'ftp://127.0.0.1/' }, /http/],
])('the setting %j is refused', (safety, message) => {
  expect(() => siteWith(safety)).toThrow(message);
});
