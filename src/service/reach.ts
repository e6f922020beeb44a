import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { SqliteThread } from '../store/sqlite-thread.ts';
import { connectToOwner, inUse, PATIENCE, RETRY } from './control-socket.ts';
import { type Controls, remoteControls } from './controls.ts';
import type { GateFolder } from './folder.ts';

/** `plan` proposes actions. `robot` may start or stop one. `record` only reads or changes the ledger. */
export type Need = 'plan' | 'robot' | 'record';

/** A path is read as a folder only if no process holds the gate, so a served one is reached whatever its files say. */
export type Where = GateFolder | string;

interface Reached {
  readonly controls: Controls;
  /** Whether this process owns the gate, and stops the robot when it lets go. */
  readonly isOwner: boolean;
  close(): Promise<void>;
}

export async function folderAt(where: Where): Promise<GateFolder> {
  return typeof where === 'string' ? new (await import('./folder.ts')).GateFolder(where) : where;
}

/** Goes through the process that holds the gate, or else opens the gate here. */
async function reachGate(where: Where, need: Need): Promise<Reached> {
  const path = typeof where === 'string' ? resolve(where) : where.path;
  for (const start = performance.now(); performance.now() - start < PATIENCE; await sleep(RETRY)) {
    const socket = await connectToOwner({ path });
    if (!socket) {
      const owned = await own(where, need);
      if (owned) return owned;
      continue;
    }
    const owner = await remoteControls(socket);
    // A plan must not depend on a process that ends with its own.
    if (owner?.tenure === 'serve' || (owner?.tenure === 'run' && need !== 'plan')) {
      return { controls: owner.controls, isOwner: false, close: async () => void socket.destroy() };
    }
    socket.destroy();
  }
  throw inUse({ path });
}

/** Nothing if another process has got there first. The log's thread starts while the gate's code loads. */
async function own(where: Where, need: Need): Promise<Reached | undefined> {
  const thread = new SqliteThread().started();
  let reached: Reached | undefined;
  try {
    const [folder, { hostIfFree }] = await Promise.all([folderAt(where), import('./host.ts')]);
    const host = await hostIfFree(folder, need === 'record' ? 'brief' : 'run', { thread });
    reached = host && { controls: host.controls, isOwner: true, close: () => host.close().finally(() => thread.end()) };
    return reached;
  } finally {
    if (!reached) await thread.end();
  }
}

export async function withGate<Result>(
  where: Where,
  need: Need,
  use: (controls: Controls, isOwner: boolean) => Promise<Result>,
): Promise<Result> {
  const { controls, isOwner, close } = await reachGate(where, need);
  try {
    return await use(controls, isOwner);
  } finally {
    await close();
  }
}
