import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { type Bench, race, timingOf } from '../measure.ts';
import { bareRecorder } from './http/floor.ts';
import { inFile, inSqlite } from './http/keep.ts';
import { opa } from './http/opa.ts';
import { proposals, type Served, served } from './http/served.ts';
import { type Load, type Measured, wrk } from './http/wrk.ts';

const ROUNDS = 5;
const SLOW_SYNC = 200;

export default async function http(bench: Bench): Promise<void> {
  const gate = await served(bench);
  const peer = await opa(bench, gate.mission);
  const echo = await listening((request, response) => {
    const chunks: Buffer[] = [];
    request.on('data', (chunk) => chunks.push(chunk)).on('end', () => response.end(Buffer.concat(chunks)));
  });
  const floors = {
    'node:http that only records, to a file': await listening(bareRecorder(inFile(bench.scratch))),
    'node:http that only records, to SQLite': await listening(bareRecorder(await inSqlite(bench.scratch))),
  };
  try {
    await throughput(bench, gate, peer.url, { 'node:http echo': echo, ...floors });
    await latency(bench, gate, echo.url);
  } finally {
    for (const server of [peer, echo, ...Object.values(floors)]) server.close();
    await gate.close();
  }
  await stopUnderFlood(bench, 'the default rate', 1000);
  await stopUnderFlood(bench, 'no rate limit', 1e9);
}

async function listening(handle: RequestListener): Promise<{ url: string; close(): void }> {
  const server = createServer({ keepAliveTimeout: 0 }, handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, close: () => server.close() };
}

const loadOn = ({ url, token }: Served, bodies: readonly object[]): Load => ({
  url: `${url}/v1/actions`,
  token,
  bodies,
});

/** Each side runs for a second in turn. Its median round counts. */
async function inTurns<Name extends string>(
  bench: Bench,
  loads: Record<Name, Load>,
  connections: number,
  by: keyof Measured,
): Promise<Record<Name, Measured>> {
  const sides = Object.entries<Load>(loads).map(([name, load]) => ({ name, load, rounds: [] as Measured[] }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const { name, load, rounds } of sides) {
      const measured = await wrk(bench, load, connections, 1);
      if (measured.errors > 0) throw new Error(`${name} gave ${measured.errors} errors`);
      rounds.push(measured);
    }
  }
  const medians = sides.map(({ name, rounds }) => [name, rounds.sort((a, b) => a[by] - b[by])[ROUNDS >> 1]]);
  return Object.fromEntries(medians);
}

async function throughput(
  bench: Bench,
  gate: Served,
  opaUrl: string,
  floors: Record<string, { url: string }>,
): Promise<void> {
  const [mixed, allowed] = [proposals(bench, (index) => index % 2 === 1), proposals(bench, () => false)];
  const post = async (url: string, body: object): Promise<{ decision?: string; result?: boolean }> =>
    (
      await fetch(url, {
        method: 'POST',
        headers: { authorization: `Bearer ${gate.token}` },
        body: JSON.stringify(body),
      })
    ).json() as object;
  for (const [index, input] of mixed.slice(0, 64).entries()) {
    const answers = [
      (await post(loadOn(gate, []).url, input)).decision === 'allow',
      (await post(opaUrl, { input })).result,
    ];
    if (answers.some((answer) => answer !== (index % 2 === 0)))
      throw new Error(`a side is wrong about ${JSON.stringify(input)}`);
  }
  const loads = {
    'ours, half denied': loadOn(gate, mixed),
    'OPA with its decision log, half denied': { url: opaUrl, bodies: mixed.map((input) => ({ input })) },
    'ours, all allowed': loadOn(gate, allowed),
    'OPA with its decision log, all allowed': { url: opaUrl, bodies: allowed.map((input) => ({ input })) },
    ...Object.fromEntries(Object.entries(floors).map(([name, { url }]) => [name, { url, bodies: allowed }])),
  };
  const before = gate.sent();
  const { requests } = await wrk(bench, loads['ours, all allowed'], 16, 2);
  if (gate.sent() - before < requests) throw new Error('not every allowed action reached the robot');
  for (const load of Object.values(loads)) await wrk(bench, load, 16, 2);
  const rates = await inTurns(bench, loads, 16, 'perSecond');
  for (const [name, { perSecond }] of Object.entries(rates))
    bench.figure(`16 connections: ${name}`, perSecond, 'requests/s');
  for (const mix of ['half denied', 'all allowed'] as const) {
    const ratio = rates[`ours, ${mix}`].perSecond / rates[`OPA with its decision log, ${mix}`].perSecond;
    bench.goal(`requests a second over OPA's, ${mix}`, ratio, { atLeast: 2 });
  }
  const peer = rates['OPA with its decision log, all allowed'].perSecond;
  for (const [name, { perSecond }] of Object.entries<Measured>(rates))
    if (name in floors) bench.figure(`floor over OPA: ${name}`, perSecond / peer, 'x');
}

async function latency(bench: Bench, gate: Served, echoUrl: string): Promise<void> {
  const bodies = proposals(bench, () => false);
  const texts = bodies.map((body) => JSON.stringify(body));
  const { ours, echo } = await inTurns(bench, { ours: loadOn(gate, bodies), echo: { url: echoUrl, bodies } }, 1, 'p50');
  let at = 0;
  const { durable } = await race({ durable: () => gate.host.gate.propose(texts[at++ % texts.length]) });
  bench.time('one connection: an allowed action', ours);
  bench.time('one connection: node:http echo', echo);
  bench.time('the same decision, durable, in process', durable);
  bench.goal('p50 over an echo plus a durable decision', ours.p50 / (echo.p50 + durable.p50), { atMost: 1.5 });
}

/** From another thread, each stop on a new connection. It notes the time before it connects. */
const STOPPER = `
  const { workerData: { url, token, sentAt } } = require('node:worker_threads');
  const next = () => {
    Atomics.store(sentAt, 0, process.hrtime.bigint());
    const options = { method: 'POST', agent: false, headers: { authorization: 'Bearer ' + token } };
    require('node:http').request(url, options, (response) => response.resume().on('end', () => setTimeout(next, 2))).end();
  };
  next();`;

async function stopUnderFlood(bench: Bench, name: string, maxRate: number): Promise<void> {
  const sentAt = new BigInt64Array(new SharedArrayBuffer(8));
  const samples: number[] = [];
  const gate = await served(bench, maxRate, () => {
    const sent = Atomics.exchange(sentAt, 0, 0n);
    if (sent > 0n) samples.push(Number(process.hrtime.bigint() - sent) / 1000);
  });
  const { store } = gate.host;
  const commit = store.commit.bind(store);
  store.commit = (written) => commit(written).then(() => sleep(SLOW_SYNC));
  const flooding = wrk(
    bench,
    loadOn(
      gate,
      proposals(bench, () => true),
    ),
    128,
    4,
  );
  const stopper = new Worker(STOPPER, {
    eval: true,
    workerData: { url: `${gate.url}/v1/stop`, token: gate.token, sentAt },
  });
  const flood = await flooding;
  await stopper.terminate();
  await gate.close();
  // The first one loads the other thread's HTTP client.
  const timing = timingOf(samples.slice(1));
  bench.figure(`flood of denials, 128 connections, ${SLOW_SYNC} ms commits, ${name}`, flood.perSecond, 'requests/s');
  bench.time(`${samples.length - 1} stops in it, from connecting to the driver`, timing);
  bench.goal(`a stop's p99, ${name}`, timing.p99 / 1000, { atMost: 20 }, 'ms');
}
