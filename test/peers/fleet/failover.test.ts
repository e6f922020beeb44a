import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { readRecord } from '../../../src/audit/chain.ts';
import { readSnapshot } from '../../../src/gate/snapshot.ts';
import { gateLogOf } from '../../../src/service/audit/open.ts';
import { verifyGate } from '../../../src/service/audit/verify.ts';
import { FleetFolder } from '../../../src/service/fleet/fleet-folder.ts';
import { fleetDesk } from '../../support/fleet-desk.ts';
import {
  type Mosquitto,
  PASSWORD,
  type Postgres,
  startMosquitto,
  startPostgres,
  until,
} from '../../support/fleet-servers.ts';
import { startVehicle } from './vehicles.ts';

const ROBOTS = ['agv-1', 'agv-2', 'agv-3', 'agv-4', 'agv-5', 'agv-6'];
const STEPS = 900;
const desk = fleetDesk({ AUTHGUARD_MQTT_PASSWORD: PASSWORD });
const vehicles = {};
/** Each robot's decisions, as its planner was told them. */
const acknowledged = Object.fromEntries(ROBOTS.map((robot) => [robot, []]));
const replicas = [];
let postgres: Postgres;
let broker: Mosquitto;
let fleet: FleetFolder;
let workers: Promise<unknown>;
let isWorking = true;

const finishedBy = (robot) =>
  vehicles[robot].finished.map(({ actionParameters }) => actionParameters.find(({ key }) => key === 'n').value);
const holders = async () => (await desk.rows()).map(({ replica }) => replica);
const isShared = async () =>
  (await holders()).filter((url) => url === replicas[0].url).length === 3 &&
  (await holders()).includes(replicas[1].url);

async function withLog(robot, use) {
  const log = await fleet.gate(robot).openReader();
  return use(log).finally(() => log.close());
}

/** What an operator does: looks at the vehicle, says what really happened, and lifts the halt. */
async function attend(robot, call) {
  const { gate, halt, unsettled } = (await withLog(robot, (log) => readSnapshot(log, fleet.gate(robot).sealKey())))
    .ledger;
  for (const { id, args } of unsettled) {
    if (vehicles[robot].hasActiveOrder) return;
    const outcome = finishedBy(robot).includes(args.n) ? 'succeeded' : 'failed';
    await call(robot, '/statements', desk.statement('settlement', { robot, gate, id, outcome }));
  }
  if (halt && !halt.rollback) await call(robot, '/statements', desk.statement('resumption', { robot, halt: halt.id }));
}

/** A planner that asks either replica, and proposes a step again unless it heard that the step is done. */
async function work(robot) {
  for (let n = 0; isWorking;) {
    const { call } = replicas[Math.floor(Math.random() * replicas.length)];
    const attempt = async () => {
      const told = await call(robot, '/actions', { action: 'stamp', args: { n } }, { patience: 1500 });
      if (told.record) acknowledged[robot].push(told);
      if (
        told.decision === 'allow' &&
        (await call(robot, `/actions/${told.id}?wait=1`, undefined, { patience: 1500 })).outcome === 'succeeded'
      )
        return n + 1;
      if (told.reason === 'unsettled' || told.reason === 'halted') await attend(robot, call);
      await sleep(50);
      const { mission } = await call(robot, '/mission', undefined, { patience: 1500 });
      return mission.steps.findIndex(({ status }) => status !== 'done');
    };
    n = await attempt().catch(() => sleep(50, n));
  }
}

async function allGoOn() {
  const before = ROBOTS.map((robot) => finishedBy(robot).length);
  await until(
    () => ROBOTS.every((robot, at) => finishedBy(robot).length >= before[at] + 3),
    'every robot to finish more steps',
  );
}

async function stopWorking() {
  isWorking = false;
  await workers;
}

/** The survivor holds every robot, by the database's account. */
async function takenOverBy({ url }) {
  const sql = 'SELECT FROM authguard_logs JOIN authguard_replicas replica ON holder = replica.id WHERE url = $1';
  await until(async () => (await postgres.query(sql, [url])).length === ROBOTS.length, 'a takeover');
}

beforeAll(async () => {
  [postgres, broker] = await Promise.all([startPostgres(), startMosquitto(ROBOTS)]);
  for (const robot of ROBOTS) vehicles[robot] = await startVehicle(broker, robot);
  desk.write(
    'site.yaml',
    `${desk.read('site.yaml')}actions: { stamp: { args: { n: number } } }\ntolerance: { stale: 8s }\n`,
  );
  desk.write('vda5050.yaml', `${desk.read('vda5050.yaml')}  stamp: { type: noop, parameters: { duration: 0.3 } }\n`);
  await desk.json(
    `fleet init fleet --robots agv-[1-6] --site site.yaml --operator operator.pub --driver ${broker.url}/acme --driver-settings vda5050.yaml --store ${postgres.url}`,
  );
  fleet = new FleetFolder(desk.path('fleet'));
  replicas.push(await desk.serve(), await desk.serve());
  const steps = Array.from({ length: STEPS }, (_, n) => ({ action: 'stamp', args: { n }, attempts: 20 }));
  const allow = [{ action: 'navigate', args: { to: 'rack-7' } }];
  const missionOf = (robot) => ({ name: 'stamping', robot, valid_for: '1h', limits: { speed: 0.01 }, steps, allow });
  await desk.json(`fleet activate ${ROBOTS.map((robot) => desk.sign(robot, missionOf(robot))).join(' ')}`);
  await until(isShared);
  workers = Promise.all(ROBOTS.map(work));
  await allGoOn();
});
afterAll(async () => {
  await stopWorking();
  await Promise.all([...Object.values(vehicles).map((each) => each.stop()), desk.close()]);
  await Promise.all([postgres.close(), broker.close()]);
});

it('goes on when a replica is killed, and shares the robots with its replacement', async () => {
  await replicas[0].stop('SIGKILL');
  await takenOverBy(replicas[1]);
  await allGoOn();
  replicas[0] = await desk.serve();
  await until(isShared);
  await allGoOn();
});

it('goes on when a replica is paused past its lease, and when it wakes', async () => {
  replicas[1].child.kill('SIGSTOP');
  await takenOverBy(replicas[0]);
  await allGoOn();
  replicas[1].child.kill('SIGCONT');
  await until(isShared);
  await allGoOn();
});

it('goes on when the database crashes and comes back after every lease has run out', async () => {
  await postgres.stop();
  await until(async () => (await fetch(`${replicas[0].url}/health`)).status === 503);
  expect(await replicas[0].call('agv-1', '/actions', { action: 'navigate', args: { to: 'rack-7' } })).toMatchObject({
    decision: 'deny',
  });
  await postgres.start();
  await allGoOn();
});

it('goes on when the broker is killed and comes back', async () => {
  await broker.stop();
  await broker.start();
  await allGoOn();
});

it('stops and halts a moving robot through the replica that does not hold it, while its holder is frozen', async () => {
  await stopWorking();
  const [holder, other] = (await holders())[0] === replicas[0].url ? replicas : replicas.toReversed();
  const vehicle = vehicles['agv-1'];
  await until(
    async () =>
      (await other.call('agv-1', '/actions', { action: 'navigate', args: { to: 'rack-7' } })).decision === 'allow',
  );
  await until(() => vehicle.currentState.driving);
  expect(await other.call('agv-1', '/stop', '', { bearer: desk.token('agv-2') })).toMatchObject({ http: 401 });
  // The frozen replica keeps its lease here, so that no takeover can be what stops the robot.
  holder.child.kill('SIGSTOP');
  const lease = 'UPDATE authguard_replicas SET expires = now() + $2::interval WHERE url = $1';
  await sleep(100);
  await postgres.query(lease, [holder.url, '1 hour']);
  expect(await other.call('agv-1', '/stop', '')).toMatchObject({ http: 200, reason: 'stop' });
  await until(() => !vehicle.currentState.driving);
  await postgres.query(lease, [holder.url, '2 seconds']);
  expect((await desk.json('fleet halt')).receipts.map(({ accepted }) => accepted)).toEqual(ROBOTS.map(() => true));
  await holder.stop('SIGKILL');
  expect(await other.stop()).toBe(0);
});

it.each(ROBOTS)('%s lost no acknowledged record and ran no step twice, and its log verifies', async (robot) => {
  const folder = fleet.gate(robot);
  const records = (await withLog(robot, (log) => log.read(1, 1e6))).map((text) => readRecord(text, folder.sealKey()));
  const told = acknowledged[robot].map(({ record: seq, decision, reason }) => ({ seq, decision, reason }));
  expect(told.length).toBeGreaterThan(15);
  expect(told.map(({ seq }) => records[seq - 1])).toMatchObject(told);
  expect(new Set(told.map(({ seq }) => seq)).size).toBe(told.length);
  expect(finishedBy(robot)).toEqual(finishedBy(robot).map((_, n) => n));
  expect(await withLog(robot, (log) => verifyGate(gateLogOf(folder, log)))).toMatchObject({
    ok: true,
    restarts: 0,
    unanchored: 0,
  });
});
