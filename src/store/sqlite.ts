import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { Worker } from 'node:worker_threads';
import { type Commit, Fenced, type LogReader, type Store } from '../gate/store.ts';
import type { Reply, Request } from './sqlite.worker.ts';

interface Waiting {
  resolve(result: unknown): void;
  reject(error: Error): void;
}

/** Opens a log, or creates it. Writes happen in a thread of their own, so that a slow disk never delays a stop. */
export async function openSqliteStore(path: string): Promise<Store> {
  const store = new SqliteStore(resolve(path));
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

const parseValue = (json: string | undefined): unknown => (json === undefined ? undefined : JSON.parse(json));

const encode = (values: Commit['values']): [string, string][] =>
  values.map(([key, value]) => [key, JSON.stringify(value ?? null)]);

class SqliteStore implements Store {
  readonly #path: string;
  readonly #waiting: Waiting[] = [];
  #worker: Worker | undefined;
  #closing: Promise<void> | undefined;

  constructor(path: string) {
    this.#path = path;
  }

  claim(): Promise<number> {
    return this.#call(['claim']);
  }

  async commit({ epoch, first, records, values }: Commit): Promise<void> {
    const written = await this.#call(['commit', epoch, first, records, encode(values)]);
    if (!written) throw new Fenced('another process has claimed this robot');
  }

  async get(key: string): Promise<unknown> {
    return parseValue(await this.#call(['get', key]));
  }

  read(first: number, limit: number): Promise<string[]> {
    return this.#call(['read', first, limit]);
  }

  span(): Promise<{ first: number; last: number }> {
    return this.#call(['span']);
  }

  drop(last: number, values: Commit['values']): Promise<void> {
    return this.#call(['drop', last, encode(values)]);
  }

  /** libsql lets go of the file only when its thread ends, so this waits for that. */
  close(): Promise<void> {
    this.#closing ??= new Promise((closed) => {
      if (!this.#worker) return closed();
      this.#worker.once('exit', () => closed());
      this.#call(['close']).catch(() => undefined);
    });
    return this.#closing;
  }

  #call<T>(request: Request): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#closing) throw new Error(`${this.#path}: the log is closed`);
      this.#worker ??= this.#start();
      this.#worker.postMessage(request);
      if (this.#waiting.push({ resolve, reject }) === 1) this.#worker.ref();
    });
  }

  /** If the thread dies, what waits for it fails, and the next call starts another. */
  #start(): Worker {
    const worker = new Worker(createRequire(import.meta.url).resolve('#workers/sqlite'), {
      workerData: this.#path,
      execArgv: [],
    });
    let cause = 'the storage thread ended';
    worker.on('message', ([result, failure]: Reply) => {
      const waiting = this.#waiting.shift() as Waiting;
      // An idle store must not keep the process alive.
      if (this.#waiting.length === 0 && !this.#closing) worker.unref();
      if (failure === undefined) waiting.resolve(result);
      else waiting.reject(new Error(`${this.#path}: ${failure}`));
    });
    worker.on('error', (error) => {
      cause = error.message;
    });
    worker.on('exit', () => {
      this.#worker = undefined;
      for (const waiting of this.#waiting.splice(0)) waiting.reject(new Error(`${this.#path}: ${cause}`));
    });
    return worker;
  }
}
