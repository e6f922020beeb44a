import { resolve } from 'node:path';
import { type Commit, Fenced, type LogReader, type Store } from '../gate/store.ts';
import type { Request } from './sqlite.worker.ts';
import { SqliteThread } from './sqlite-thread.ts';
import { encodeValues, parseValue } from './values.ts';

/** Opens a log, or creates it. It is written by a thread of its own, unless it is given one to share. */
export async function openSqliteStore(path: string, shared?: SqliteThread): Promise<Store> {
  const store = new SqliteStore(resolve(path), shared);
  try {
    await store.span();
  } catch (error) {
    await store.close();
    throw error;
  }
  return store;
}

/** Opens a log without the means to change it. It is safe beside a live owner, and never blocks that owner. */
export async function openSqliteReader(path: string): Promise<LogReader> {
  const { openFileToRead } = await import('./sqlite-file.ts');
  const naming = <T>(work: () => T): T => {
    try {
      return work();
    } catch (error) {
      throw 'path' in (error as Error) ? error : new Error(`${path}: ${(error as Error).message}`);
    }
  };
  const file = naming(() => openFileToRead(path));
  return {
    get: async (key) => naming(() => parseValue(file.get(key))),
    read: async (first, limit) => naming(() => file.read(first, limit)),
    span: async () => naming(() => file.span()),
    close: async () => file.close(),
  };
}

class SqliteStore implements Store {
  readonly #path: string;
  readonly #thread: SqliteThread;
  readonly #isShared: boolean;
  #closing: Promise<void> | undefined;

  constructor(path: string, shared: SqliteThread | undefined) {
    this.#path = path;
    this.#thread = shared ?? new SqliteThread();
    this.#isShared = shared !== undefined;
  }

  claim(): Promise<number> {
    return this.#call('claim');
  }

  async commit({ epoch, first, records, values }: Commit): Promise<void> {
    const written = await this.#call('commit', epoch, first, records, encodeValues(values));
    if (!written) throw new Fenced('another process has claimed this robot');
  }

  async get(key: string): Promise<unknown> {
    return parseValue(await this.#call('get', key));
  }

  read(first: number, limit: number): Promise<string[]> {
    return this.#call('read', first, limit);
  }

  span(): Promise<{ first: number; last: number }> {
    return this.#call('span');
  }

  drop(last: number, values: Commit['values']): Promise<void> {
    return this.#call('drop', last, encodeValues(values));
  }

  close(): Promise<void> {
    this.#closing ??= this.#call('close')
      .catch(() => undefined)
      .then(() => (this.#isShared ? undefined : this.#thread.end()));
    return this.#closing;
  }

  #call<T>(method: Request[1], ...args: unknown[]): Promise<T> {
    if (this.#closing) return Promise.reject(new Error(`${this.#path}: the log is closed`));
    return this.#thread.call([this.#path, method, ...args]);
  }
}
