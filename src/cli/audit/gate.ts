import { existsSync } from 'node:fs';
import type { LogReader } from '../../gate/store.ts';
import type { Controls } from '../../service/controls.ts';
import { GateFiles } from '../../service/gate-files.ts';
import { InputError } from '../../world/input-error.ts';
import type { GateOption } from '../gate-option.ts';

export interface AuditOptions extends GateOption {
  readonly archive?: readonly string[];
  readonly out?: string;
}

/** Reading takes no part in the gate, so it needs no turn from a process that is serving it. */
export async function withLog<T>(
  options: GateOption,
  use: (folder: GateFiles, log: LogReader) => Promise<T>,
): Promise<T> {
  const folder = new GateFiles(options.gate);
  const log = await folder.openReader();
  return use(folder, log).finally(() => log.close());
}

/** Uses the process that is serving the gate, if there is one. Auditing never starts a gate: that would write to it. */
export async function withServer<T>(folder: GateFiles, use: (server?: Controls) => Promise<T>): Promise<T> {
  const { connectToOwner } = await import('../../service/control-socket.ts');
  const socket = await connectToOwner(folder);
  if (!socket) return use();
  try {
    const { remoteControls } = await import('../../service/controls.ts');
    const owner = await remoteControls(socket);
    return await use(owner?.tenure === 'serve' ? owner.controls : undefined);
  } finally {
    socket.destroy();
  }
}

/** The file might be the only copy of archived records. */
export function refuseToOverwrite(file: string): void {
  if (existsSync(file)) throw new InputError({ file, message: 'it exists: name a new file' });
}
