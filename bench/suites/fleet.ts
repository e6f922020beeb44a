import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fleetDesk, type Served } from '../../test/support/fleet-desk.ts';
import { PASSWORD, type Postgres, startMosquitto, startPostgres, until } from '../../test/support/fleet-servers.ts';
import { type Bench, timingOf } from '../measure.ts';
import { propose, startVehicles } from './fleet/load.ts';

/** AUTHGUARD_BENCH_ROBOTS=10,100 runs other sizes. */
const SIZES = (process.env.AUTHGUARD_BENCH_ROBOTS ?? '10,100,1000').split(',').map(Number);
const isLargest = (count: number): boolean => count === Math.max(...SIZES);
/** Milliseconds from a proposal to its vehicle's next state, which ends the action: the gate watches it for that long. */
const UNDER_WAY = 500;

/** Seconds of CPU so far, of a process and of its living children. Linux counts in hundredths. */
function cpuOf(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ') ?? [];
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);
  const own = fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks) / 100, 0);
  return children.reduce((sum, child) => sum + cpuOf(Number(child)), own);
}

const megabytesOf = (pid: number): number =>
  Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;

async function bytesIn(postgres: Postgres): Promise<{ kept: number; written: number }> {
  const sql =
    "SELECT pg_total_relation_size('authguard_records')::float AS kept, (pg_current_wal_lsn() - '0/0')::float AS written";
  return (await postgres.query(sql))[0];
}

/** A database that has run for a while reuses its files of write-ahead log. A new one stalls to fill each with zeros. */
async function runIn(postgres: Postgres): Promise<void> {
  await postgres.query("ALTER SYSTEM SET min_wal_size = '400MB'");
  await postgres.query('SELECT pg_reload_conf()');
  for (let file = 0; file < 22; file++)
    await postgres.query("SELECT pg_logical_emit_message(false, 'x', 'x'), pg_switch_wal()");
  await postgres.query('CHECKPOINT');
}

/** How many robots each replica answers for. */
async function sharesBy(
  replica: Served,
  token: string,
  robots: readonly string[],
): Promise<Map<string | undefined, number>> {
  const body = JSON.stringify(robots.map((robot) => ({ robot, call: 'status' })));
  const response = await fetch(`${replica.url}/fleet/calls`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}` },
    body,
  });
  const shares = new Map<string | undefined, number>();
  for (const row of (await response.json()) as ({ replica?: string } | null)[])
    shares.set(row?.replica, (shares.get(row?.replica) ?? 0) + 1);
  return shares;
}

async function run(bench: Bench, count: number): Promise<void> {
  const robots = Array.from({ length: count }, (_, at) => `agv-${at + 1}`);
  const desk = fleetDesk({ AUTHGUARD_MQTT_PASSWORD: PASSWORD });
  const [postgres, broker] = await Promise.all([startPostgres(), startMosquitto()]);
  const vehicles = await startVehicles(broker.url, robots);
  const figure = (name: string, value: number, unit: string): void =>
    bench.figure(`${count} robots: ${name}`, value, unit);
  async function timed<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    const start = performance.now();
    const result = await work();
    figure(name, (performance.now() - start) / 1000, 's');
    return result;
  }
  try {
    const driver = `--driver ${broker.url}/acme --driver-settings vda5050.yaml --store ${postgres.url}`;
    await desk.json(`fleet init fleet --robots agv-[1-${count}] --site site.yaml --operator operator.pub ${driver}`);
    await runIn(postgres);
    const first = await timed('starting the service', () => desk.serve());
    await desk.json(`fleet activate ${robots.map((robot) => desk.sign(robot)).join(' ')}`);
    const tokens = robots.map((robot) => desk.token(robot));
    const [warmUp, seconds] = isLargest(count) ? [10, 60] : [3, 5];
    const start = vehicles.start + 1000 * Math.ceil((performance.now() - vehicles.start) / 1000 + 1) - UNDER_WAY;
    const load = propose(first.url, robots, tokens, start, warmUp + seconds);
    await sleep(start + 1000 * warmUp - performance.now());
    const pids = {
      service: first.child.pid as number,
      PostgreSQL: postgres.pid as number,
      Mosquitto: broker.pid as number,
    };
    const [cpu, bytes] = [Object.values(pids).map(cpuOf), await bytesIn(postgres)];
    const { took, refused } = await load;
    const answers = took.subarray(warmUp * count);
    for (const [at, [name, pid]] of Object.entries(pids).entries())
      figure(`CPU of ${name}`, (100 * (cpuOf(pid) - (cpu[at] as number))) / seconds, '% of a core');
    const { kept, written } = await bytesIn(postgres);
    const timing = timingOf(answers.map((milliseconds) => milliseconds * 1000));
    const others = [...refused].flatMap(([at, reason]) => (at < warmUp * count ? [] : reason));
    bench.time(`${count} robots: a decision, durable in PostgreSQL, over HTTP`, timing);
    bench.goal(`${count} robots: a decision at p99`, timing.p99 / 1000, { atMost: 50 }, 'ms');
    figure(
      'the slowest decision',
      answers.reduce((a, b) => Math.max(a, b)),
      'ms',
    );
    figure(
      'the slowest while warming up',
      took.subarray(0, warmUp * count).reduce((a, b) => Math.max(a, b)),
      'ms',
    );
    bench.goal(`${count} robots: of ${answers.length} proposals, not granted`, others.length, { atMost: 0 }, 'answers');
    if (others[0]) console.error([...new Set(others)].join(', '));
    figure(
      `orders that reached a vehicle, of ${count * (warmUp + seconds)} proposed`,
      vehicles.counts.orders,
      'orders',
    );
    figure('memory of the service', megabytesOf(pids.service), 'MB');
    figure('records kept for each action', (kept - bytes.kept) / answers.length, 'bytes');
    figure('write-ahead log for each action', (written - bytes.written) / answers.length, 'bytes');

    if (!isLargest(count)) return;
    const second = await desk.serve();
    const shares = (): ReturnType<typeof sharesBy> => sharesBy(first, desk.read('fleet/fleet.token').trim(), robots);
    await until(async () => sleep(500, (await shares()).get(second.url) === Math.floor(count / 2)), 'an even share');
    const killedAt = performance.now();
    await second.stop('SIGKILL');
    await until(async () => (await shares()).get(first.url) === count || sleep(150, false), 'the takeover');
    const takeover = (performance.now() - killedAt) / 1000;
    bench.goal(`${count} robots: from killing one of two replicas until all are served`, takeover, { atMost: 5 }, 's');
    await timed('authguard fleet halt, until every latch is durable', () => desk.json('fleet halt'));
  } finally {
    await Promise.all([vehicles.close(), desk.close()]);
    await Promise.all([postgres.close(), broker.close()]);
  }
}

/** Needs Linux, Mosquitto and PostgreSQL. The vehicles, the planners and both servers share the machine with the service. */
export default async function fleet(bench: Bench): Promise<void> {
  for (const count of SIZES) await run(bench, count);
}
