import { type MessagePort, parentPort } from 'node:worker_threads';
import { openFileToWrite, type SqliteFile } from './sqlite-file.ts';

export type Request = readonly [path: string, method: keyof SqliteFile, ...args: unknown[]];
export type Reply = readonly [result: unknown, failure?: string];

const port = parentPort as MessagePort;
const files = new Map<string, SqliteFile>();

// Each request gets one reply, in order. `null` ends the thread.
port.on('message', (request: Request | null) => {
  if (!request) return port.close();
  const [path, method, ...args] = request;
  try {
    const file = files.getOrInsertComputed(path, openFileToWrite);
    if (method === 'close') files.delete(path);
    port.postMessage([Reflect.apply(file[method], file, args)] satisfies Reply);
  } catch (error) {
    port.postMessage([undefined, (error as Error).message] satisfies Reply);
  }
});
