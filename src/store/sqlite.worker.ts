import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { openFileToWrite, type SqliteFile } from './sqlite-file.ts';

export type Request = readonly [method: keyof SqliteFile, ...args: unknown[]];
export type Reply = readonly [result: unknown, failure?: string];

const port = parentPort as MessagePort;
let file: SqliteFile | undefined;

// Each request gets one reply, in order.
port.on('message', ([method, ...args]: Request) => {
  try {
    file ??= openFileToWrite(workerData);
    port.postMessage([Reflect.apply(file[method], file, args)] satisfies Reply);
  } catch (error) {
    port.postMessage([undefined, (error as Error).message] satisfies Reply);
  }
  if (method === 'close') port.close();
});
