import { openSync, write } from 'node:fs';
import { join } from 'node:path';
import { openSqliteStore } from '../../../src/store/sqlite.ts';

/** Makes some lines durable. `first` is the number of the first. */
export type Keep = (lines: string[], first: number) => Promise<unknown>;

export function inFile(folder: string): Keep {
  const file = openSync(join(folder, 'floor.log'), 'as');
  return (lines) => new Promise((synced) => write(file, `${lines.join('\n')}\n`, synced));
}

export async function inSqlite(folder: string): Promise<Keep> {
  const store = await openSqliteStore(join(folder, 'floor.db'));
  const epoch = await store.claim();
  return (records, first) => store.commit({ epoch, first, records, values: [] });
}
