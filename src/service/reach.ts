import { setTimeout as sleep } from 'node:timers/promises';
import { connectToOwner } from './control-socket.ts';
import { type Controls, remoteControls } from './controls.ts';
import type { GateFolder } from './folder.ts';
import { hostIfFree, inUse, PATIENCE, RETRY } from './host.ts';

/** `plan` proposes actions. `robot` may start or stop one. `record` only reads or changes the ledger. */
export type Need = 'plan' | 'robot' | 'record';

export interface Reached {
  readonly controls: Controls;
  /** Whether this process owns the gate, and stops the robot when it lets go. */
  readonly isOwner: boolean;
  close(): Promise<void>;
}

/** Goes through the process that holds the gate, or else opens the gate here. */
async function reachGate(folder: GateFolder, need: Need): Promise<Reached> {
  for (const start = performance.now(); performance.now() - start < PATIENCE; await sleep(RETRY)) {
    const socket = await connectToOwner(folder);
    if (!socket) {
      const host = await hostIfFree(folder, need === 'record' ? 'brief' : 'run');
      if (host) return { controls: host.controls, isOwner: true, close: host.close };
      continue;
    }
    // An owner that is frozen still accepts connections.
    socket.setTimeout(PATIENCE, () => socket.destroy());
    const owner = await remoteControls(socket);
    socket.setTimeout(0);
    // A plan must not depend on a process that ends with its own.
    if (owner?.tenure === 'serve' || (owner?.tenure === 'run' && need !== 'plan')) {
      return { controls: owner.controls, isOwner: false, close: async () => void socket.destroy() };
    }
    socket.destroy();
  }
  throw inUse(folder);
}

export async function withGate<Result>(
  folder: GateFolder,
  need: Need,
  use: (controls: Controls, isOwner: boolean) => Promise<Result>,
): Promise<Result> {
  const { controls, isOwner, close } = await reachGate(folder, need);
  try {
    return await use(controls, isOwner);
  } finally {
    await close();
  }
}
