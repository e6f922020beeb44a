import { readdirSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Receipt, refusal } from '../../gate/decision.ts';
import { messageOf } from '../../world/input-error.ts';
import { atSocket } from '../control-socket.ts';
import type { FleetFolder } from './fleet-folder.ts';
import { limitTo } from './limit.ts';
import { type Answer, callReplica, type Job } from './peer-call.ts';
import { type FleetReceipt, type FleetRow, rowOf, unreachableRow } from './view.ts';

/** Milliseconds for a replica to show that it is not frozen, and then to answer. */
const GREETING = 2000;
const PATIENCE = 30_000;
/** Milliseconds for which a halt looks for a replica, before it stops the robots itself. */
const HALT_PATIENCE = 300;
const GATES_AT_ONCE = 16;

type Call = (jobs: readonly Job[], patience: number) => Promise<Answer[]>;

export async function fleetRows(fleet: FleetFolder, robots: readonly string[]): Promise<FleetRow[]> {
  return (await askFleet(
    fleet,
    robots.map((robot) => ({ robot, call: 'status' })),
  )) as FleetRow[];
}

/** Halts, or carries statements. Every job gets a receipt, whatever goes wrong. */
export async function tellFleet(fleet: FleetFolder, jobs: readonly Job[]): Promise<FleetReceipt[]> {
  const receipts = (await askFleet(fleet, jobs)) as Receipt[];
  return jobs.map(({ robot }, at) => ({ robot, ...(receipts[at] as Receipt) }));
}

export async function isServedHere(fleet: FleetFolder): Promise<boolean> {
  return (await firstAwake(replicasHere(fleet))) !== undefined;
}

/** Goes through any replica that answers. A robot that none answers for is reached through its own gate folder. */
async function askFleet(fleet: FleetFolder, jobs: readonly Job[]): Promise<Answer[]> {
  const finding = firstAwake(replicasHere(fleet)).then(
    async (here) => here ?? firstAwake(await replicasElsewhere(fleet)),
  );
  const halts = jobs.filter(({ call }) => call === 'halt');
  if (halts.length > 0 && !(await Promise.race([finding, sleep(HALT_PATIENCE, undefined, { ref: false })]))) {
    const { stopAround } = await import('../halt.ts');
    for (const { robot } of halts) void stopAround(() => fleet.gate(robot));
  }
  const call = await finding;
  const answers = (await call?.(jobs, PATIENCE).catch(() => undefined)) ?? [];
  const inTurn = limitTo(GATES_AT_ONCE);
  return Promise.all(
    jobs.map((job, at) => {
      if (answers[at]) return answers[at];
      // A look must not take a robot from under a replica that is about to.
      if (call && job.call === 'status') return unreachableRow(job.robot, 'No replica answers for it.');
      return inTurn(() => askGate(fleet, job));
    }),
  );
}

function firstAwake(calls: readonly Call[]): Promise<Call | undefined> {
  return Promise.any(calls.map((call) => call([], GREETING).then(() => call))).catch(() => undefined);
}

function replicasHere(fleet: FleetFolder): Call[] {
  const token = fleet.token();
  return readdirSync(fleet.path)
    .filter((file) => file.endsWith('.sock'))
    .map((file) => (jobs, patience) => {
      const signal = AbortSignal.timeout(patience);
      return atSocket(fleet, (path) => callReplica(path, jobs, { token, signal }), file).catch((error) => {
        if (error.code === 'ECONNREFUSED') rmSync(fleet.locate(file), { force: true });
        throw error;
      });
    });
}

async function replicasElsewhere(fleet: FleetFolder): Promise<Call[]> {
  const { store, id } = fleet.config;
  if (store === undefined) return [];
  const { replicasOf } = await import('../../store/postgres-leases.ts');
  const token = fleet.token();
  return (await replicasOf(store, id).catch(() => [])).map(
    ({ url }) =>
      (jobs, patience) =>
        callReplica(new URL(url), jobs, { token, signal: AbortSignal.timeout(patience) }),
  );
}

async function askGate(fleet: FleetFolder, { robot, call, text }: Job): Promise<Answer> {
  const [{ haltGate }, { withGate }] = await Promise.all([import('../halt.ts'), import('../reach.ts')]);
  try {
    const folder = fleet.gate(robot);
    if (call === 'halt') return await haltGate(folder, text);
    return await withGate<Answer>(folder, 'record', async (gate) =>
      call === 'status' ? rowOf(await gate.status()) : gate.submit(text ?? ''),
    );
  } catch (error) {
    return call === 'status' ? unreachableRow(robot, messageOf(error)) : refusal('storage_failed', messageOf(error));
  }
}
