import { existsSync } from 'node:fs';
import type { LogReader } from '../../gate/store.ts';
import type { GateFolder } from '../../service/folder.ts';
import { InputError } from '../../world/input-error.ts';
import { folderOf, type GateOption } from '../gate-option.ts';

export interface AuditOptions extends GateOption {
  readonly archive?: readonly string[];
  readonly out?: string;
}

/** Reading takes no part in the gate, so it needs no turn from a process that is serving it. */
export async function withLog<T>(
  options: GateOption,
  use: (folder: GateFolder, log: LogReader) => Promise<T>,
): Promise<T> {
  const folder = await folderOf(options);
  const log = await folder.openReader();
  return use(folder, log).finally(() => log.close());
}

/** The file might be the only copy of archived records. */
export function refuseToOverwrite(file: string): void {
  if (existsSync(file)) throw new InputError({ file, message: 'it exists: name a new file' });
}
