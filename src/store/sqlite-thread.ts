import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import type { Reply, Request } from './sqlite.worker.ts';

interface Waiting {
  readonly path: string;
  resolve(result: unknown): void;
  reject(error: Error): void;
}

/** A thread that writes logs, so that a slow disk never delays a stop. A fleet's robots share a few. */
export class SqliteThread {
  readonly #waiting: Waiting[] = [];
  #worker: Worker | undefined;

  /** Starts it ahead of its first call. It then keeps the process alive until `end`. */
  started(): this {
    this.#worker ??= this.#start();
    return this;
  }

  call<T>(request: Request): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#worker ??= this.#start();
      this.#worker.postMessage(request);
      if (this.#waiting.push({ path: request[0], resolve, reject }) === 1) this.#worker.ref();
    });
  }

  /** For when nothing waits. */
  async end(): Promise<void> {
    const worker = this.#worker;
    if (!worker) return;
    worker.ref();
    await new Promise((ended) => worker.once('exit', ended).postMessage(null));
  }

  /** If the thread dies, what waits for it fails, and the next call starts another. */
  #start(): Worker {
    const worker = new Worker(createRequire(import.meta.url).resolve('#workers/sqlite'), { execArgv: [] });
    let cause = 'the storage thread ended';
    worker.on('message', ([result, failure]: Reply) => {
      const { path, resolve, reject } = this.#waiting.shift() as Waiting;
      // An idle store must not keep the process alive.
      if (this.#waiting.length === 0) worker.unref();
      if (failure === undefined) resolve(result);
      else reject(new Error(`${path}: ${failure}`));
    });
    worker.on('error', (error: Error) => {
      cause = error.message;
    });
    worker.on('exit', () => {
      this.#worker = undefined;
      for (const { path, reject } of this.#waiting.splice(0)) reject(new Error(`${path}: ${cause}`));
    });
    return worker;
  }
}
