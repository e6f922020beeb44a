import { randomUUID } from 'node:crypto';
import { cpSync, existsSync } from 'node:fs';
import { request } from 'node:https';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { FLEET_KEYS } from '../../../src/frontends/http/retries.ts';
import { Fenced } from '../../../src/gate/store.ts';
import { openPostgresReader, openPostgresStore } from '../../../src/store/postgres.ts';
import { Lease } from '../../../src/store/postgres-leases.ts';
import { fleetDesk } from '../../support/fleet-desk.ts';
import { type Postgres, selfSigned, startPostgres, until } from '../../support/fleet-servers.ts';
import { storeContract } from '../../support/store-contract.ts';

let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.close());

function closing<Thing extends { close(): unknown }>(thing: Thing): Thing {
  onTestFinished(async () => void (await thing.close()));
  return thing;
}

storeContract('PostgreSQL', async () => {
  const name = randomUUID();
  return () => openPostgresStore(postgres.url, name);
});

describe('many logs in one database', () => {
  it('writes them in groups over a few connections, and fences each by itself', async () => {
    const names = Array.from({ length: 200 }, () => randomUUID());
    const stores = await Promise.all(names.map(async (name) => closing(await openPostgresStore(postgres.url, name))));
    const epochs = await Promise.all(stores.map((store) => store.claim()));
    await stores[7].claim();
    const commits = stores.map((store, at) =>
      store.commit({ epoch: epochs[at], first: 1, records: [names[at]], values: [['k', at]] }),
    );
    const refused = (await Promise.allSettled(commits)).flatMap(({ status }, at) => (status === 'rejected' ? at : []));
    expect(refused).toEqual([7]);
    expect(await Promise.all(stores.map((store) => store.read(1, 9)))).toEqual(
      names.map((name, at) => (at === 7 ? [] : [name])),
    );
    const [{ groups }] = await postgres.query(
      'SELECT count(DISTINCT xmin::text)::int AS groups FROM authguard_records WHERE text = ANY($1)',
      [names],
    );
    const [{ count }] = await postgres.query(
      "SELECT count(*)::int FROM pg_stat_activity WHERE application_name = 'authguard'",
    );
    expect([groups, count <= 7]).toEqual([1, true]);
  });

  it('names no password when it cannot be used, and makes no log for a reader', async () => {
    const wrong = postgres.url.replace('authguard@', 'nobody:hunter2@');
    await expect(openPostgresStore(wrong, 'a')).rejects.toThrow(
      /^postgres:\/\/127\.0\.0\.1:\d+\/postgres: role "nobody"/,
    );
    await expect(openPostgresReader(postgres.url, 'none')).rejects.toThrow('does not hold the log none');
  });
});

describe('a lease', () => {
  it('keeps a robot from every other claim until it runs out, and then its holder is fenced', async () => {
    const [fleet, name] = [randomUUID(), randomUUID()];
    const [first, second] = [
      closing(await Lease.open(postgres.url, fleet, 600_000)),
      closing(await Lease.open(postgres.url, fleet, 600_000)),
    ];
    const open = async (replica?) => closing(await openPostgresStore(postgres.url, name, replica));
    const [held, rival, command] = [await open(first.id), await open(second.id), await open()];
    await Promise.all([first.renew('a'), second.renew('b')]);
    const logs = [...(await first.numbersOf([name])).values()];
    expect([await first.acquire(logs, 9), await second.acquire(logs, 9)]).toEqual([logs, []]);
    const epoch = await held.claim();
    for (const store of [rival, command]) await expect(store.claim()).rejects.toBeInstanceOf(Fenced);
    await held.commit({ epoch, first: 1, records: ['a'], values: [] });

    await postgres.query('UPDATE authguard_replicas SET expires = now() WHERE id = $1', [first.id]);
    expect(await second.acquire(logs, 9)).toEqual(logs);
    await expect(held.commit({ epoch, first: 2, records: ['b'], values: [] })).rejects.toBeInstanceOf(Fenced);
    await first.renew('a');
    await expect(held.claim()).rejects.toBeInstanceOf(Fenced);
  });
});

it('shares a fleet between replicas that have a folder each, over TLS', async () => {
  const desk = closing(fleetDesk({ NODE_EXTRA_CA_CERTS: 'cert.pem' }));
  selfSigned(desk.path());
  // A busy machine must not make the moving robot's state stale.
  desk.write('site.yaml', `${desk.read('site.yaml')}tolerance: { stale: 60s }\n`);
  await desk.json(`fleet init fleet --robots a b --site site.yaml --operator operator.pub --store ${postgres.url}`);
  for (const copy of ['second', 'laptop']) cpSync(desk.path('fleet'), desk.path(copy), { recursive: true });
  const serve = (folder) =>
    desk.serve(`fleet serve --fleet ${folder} --tls-cert cert.pem --tls-key key.pem --lease 20s`);
  const [first, second] = [await serve('fleet'), await serve('second')];
  const rows = () => desk.rows('laptop');
  const { robot } = await until(async () => (await rows()).find(({ replica }) => replica === second.url));
  await desk.json(`fleet activate ${desk.sign(robot)} --fleet laptop`);

  const options = {
    method: 'POST',
    ca: desk.read('cert.pem'),
    headers: { authorization: `Bearer ${desk.token(robot)}` },
  };
  const action = JSON.stringify({ action: 'navigate', args: { to: 'inbound', speed: 0.01 } });
  const answer = await new Promise((done) =>
    request(`${first.url}/robots/${robot}/v1/actions`, options, done).end(action),
  );
  expect(await json(answer)).toMatchObject({ decision: 'allow' });
  expect((await desk.run(`status --gate fleet/robots/${robot}`)).err).toContain(
    'served by a replica on another machine',
  );
  expect(await rows()).toContainEqual(expect.objectContaining({ robot, condition: 'running' }));
});

it("answers a retry as the replica that died did, behind more denials than a robot's keys", async () => {
  const desk = closing(fleetDesk());
  await desk.json(`fleet init fleet --robots a --site site.yaml --operator operator.pub --store ${postgres.url}`);
  const first = await desk.serve();
  await desk.json(`fleet activate ${desk.sign('a')}`);
  const go = (replica, to, key) =>
    replica.call('a', '/actions', { action: 'navigate', args: { to, speed: 0.01 } }, { key });
  const answer = await go(first, 'inbound', 'once');
  for (let n = 0; n <= FLEET_KEYS; n++) await go(first, 'nowhere', `denied ${n}`);
  await first.stop('SIGKILL');
  const second = await desk.serve();
  expect([answer.reason, await go(second, 'inbound', 'once')]).toEqual(['granted', answer]);
  expect(await go(second, 'rack-7', 'once')).toMatchObject({ http: 422 });
});

describe('authguard store move', () => {
  it('keeps the log, its archives and what is spent, and never overwrites a live log', async () => {
    const desk = closing(fleetDesk());
    await desk.json('init gate --robot agv-1 --site site.yaml --operator operator.pub');
    await desk.json(`mission activate ${desk.sign('agv-1')}`);
    await desk.json('audit archive');
    await desk.json('run plan.jsonl');
    const before = (await desk.run('audit show --json')).out;
    cpSync(desk.path('gate'), desk.path('backup'), { recursive: true });

    const { records } = await desk.json(`store move ${postgres.url}`);
    expect(existsSync(desk.path('gate/log.db'))).toBe(false);
    expect((await desk.run('audit show --json')).out).toBe(before);
    expect(await desk.json('audit verify')).toMatchObject({ ok: true, records });
    expect(JSON.parse((await desk.run('mission activate agv-1.token --json')).out).reason).toBe('replayed');
    expect((await desk.run(`store move ${postgres.url} --gate backup`)).err).toContain('that this folder lacks');
    expect(await desk.json('audit replay')).toMatchObject({ difference: null });
  });

  it('moves a whole fleet, but not while it is served', async () => {
    const desk = closing(fleetDesk());
    await desk.json('fleet init fleet --robots agv-[1-2] --site site.yaml --operator operator.pub');
    const served = await desk.serve();
    await desk.json(`fleet activate ${desk.sign('agv-2')}`);
    expect((await desk.run(`store move ${postgres.url} --fleet fleet`)).err).toContain('is being served');
    await served.stop();
    expect(await desk.json(`store move ${postgres.url} --fleet fleet`)).toMatchObject({ robots: 2 });
    const { call } = await desk.serve();
    expect(await call('agv-2', '/actions', { action: 'navigate', args: { to: 'inbound' } })).toMatchObject({
      decision: 'allow',
    });
  });
});
