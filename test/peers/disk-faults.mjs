// Makes four commits through the storage thread, trying each again if it fails, and prints how many calls failed.
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';

const worker = new Worker('./dist/workers/sqlite.cjs');
let failures = 0;

async function call(...request) {
  for (;;) {
    worker.postMessage([process.argv[2], ...request]);
    const [[result, failure]] = await once(worker, 'message');
    if (failure === undefined) return result;
    if (++failures > 1) throw new Error(failure);
  }
}

const epoch = await call('claim');
for (let seq = 2; seq <= 5; seq++) {
  const values = seq % 2 === 1 ? [['last', `${seq}`]] : [];
  if (!(await call('commit', epoch, seq, [`${seq}`.repeat(3000)], values))) throw new Error('fenced');
}
await call('close');
worker.postMessage(null);
console.log(failures);
