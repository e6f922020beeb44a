import { existsSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { fleetDesk, type Served } from '../../support/fleet-desk.ts';
import { until } from '../../support/fleet-servers.ts';

const INIT = 'fleet init fleet --site site.yaml --operator operator.pub --operator deputy.pub';
const GO = { action: 'navigate', args: { to: 'inbound', speed: 0.01 } };

describe('a fleet of simulated robots on SQLite', () => {
  const desk = fleetDesk();
  let service: Served;
  const { rows } = desk;
  beforeAll(async () => {
    // A busy machine must not make a moving robot's state stale.
    desk.write('site.yaml', `${desk.read('site.yaml')}tolerance: { stale: 60s }\n`);
    await desk.json(`${INIT} --robots agv-[1-2],agv-10`);
    service = await desk.serve();
    await desk.json(`fleet activate ${desk.sign('agv-1')} ${desk.sign('agv-2', undefined, 'deputy')}`);
  });
  afterAll(desk.close);

  it("refuses one robot's mission, and one robot's planner token, at another", async () => {
    expect(await service.call('agv-10', '/statements', desk.read('agv-1.token'))).toMatchObject({
      reason: 'wrong_robot',
    });
    expect(await service.call('agv-2', '/actions', GO, { bearer: desk.token('agv-1') })).toMatchObject({ http: 401 });
    expect(await service.call('agv-10', '/actions', GO)).toMatchObject({ decision: 'deny' });
    expect(await service.call('agv-9', '/actions', GO, { bearer: 'any' })).toMatchObject({ http: 404 });
    const headers = { authorization: `Bearer ${desk.token('agv-1')}` };
    expect((await fetch(`${service.url}/fleet/calls`, { method: 'POST', headers, body: '[]' })).status).toBe(401);
  });

  it('refuses to be served twice', async () => {
    expect(await desk.run('fleet serve --port 0')).toMatchObject({
      status: 2,
      err: expect.stringContaining('served already'),
    });
  });

  it('halts every robot with one command, until a signed resume', async () => {
    expect(await service.call('agv-1', '/actions', GO)).toMatchObject({ decision: 'allow' });
    expect((await desk.run('fleet halt --why fire')).out).toBe('Halted 3 of 3 robots.\n');
    expect(await rows()).toMatchObject(
      ['agv-1', 'agv-2', 'agv-10'].map((robot) => ({ robot, condition: 'halted', detail: 'fire' })),
    );
    await desk.json('fleet resume --key operator.key --robots agv-1 agv-2');
    expect((await desk.run('fleet status')).out).toMatch(/agv-10 +halted.*agv-1 +idle.*3 robots: 1 halted, 2 idle/s);
  });

  it('ends all that a revoked key signed, and nothing else', async () => {
    for (const robot of ['agv-1', 'agv-2']) await service.call(robot, '/actions', GO);
    await desk.json('fleet revoke-key deputy.pub --key operator.key');
    const [kept, ended] = await rows();
    expect([kept.condition, kept.mission.status, ended.condition, ended.mission.status]).toEqual([
      'running',
      'active',
      'idle',
      'revoked',
    ]);
    expect(await desk.run(`fleet submit ${desk.sign('agv-10', undefined, 'deputy')}`)).toMatchObject({
      status: 1,
      out: expect.stringContaining('key_ended'),
    });
  });

  it('takes up a robot that is added while it runs, and lets one-robot commands through', async () => {
    await desk.json('fleet add agv-3 --operator operator.pub');
    await until(async () => (await service.call('agv-3', '/health')).http === 200);
    await desk.json(`mission activate ${desk.sign('agv-3')} --gate fleet/robots/agv-3`);
    expect(await service.call('agv-3', '/actions', GO)).toMatchObject({ decision: 'allow' });
  });

  it('leaves logs that verify, and can be halted with no service', async () => {
    expect(await service.stop()).toBe(0);
    expect((await desk.json('fleet halt')).receipts).toHaveLength(4);
    expect(await desk.json('audit verify --gate fleet/robots/agv-1')).toMatchObject({ ok: true, unanchored: 0 });
  });
});

it.each([
  ['--robots a A', 'already has a robot'],
  ['--robots ../a', 'cannot name a robot'],
  ['--robots a b --driver mqtt://127.0.0.1/acme/one', 'of one robot'],
  ['--robots a --driver mqtt://127.0.0.1', 'MANUFACTURER'],
  ['--robots a --store sqlite.db', 'postgres://'],
])('fleet init %s is refused, and leaves no folder', async (options, words) => {
  const desk = fleetDesk();
  onTestFinished(desk.close);
  expect(await desk.run(`${INIT} ${options}`)).toMatchObject({ status: 2, err: expect.stringContaining(words) });
  expect(existsSync(desk.path('fleet'))).toBe(false);
});

it('fleet status exits 1 only if it reaches no robot', async () => {
  const desk = fleetDesk();
  onTestFinished(desk.close);
  await desk.json(`${INIT} --robots a b`);
  desk.write('fleet/robots/a/log.db', 'not a database, but long enough to be read as one');
  expect([await desk.run('fleet status'), await desk.run('fleet status --robots a')]).toMatchObject([
    { status: 0, out: expect.stringContaining('1 unreachable, 1 idle') },
    { status: 1, out: expect.stringContaining('1 robot: 1 unreachable') },
  ]);
});
