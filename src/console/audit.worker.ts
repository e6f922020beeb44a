import { constants, setPriority } from 'node:os';
import { parentPort, workerData } from 'node:worker_threads';

// On a small computer, this thread would take a core from the gate's own, even while it only loads its code. Linux
// keeps a priority for each thread. Elsewhere this would lower the whole process.
if (process.platform === 'linux') setPriority(constants.priority.PRIORITY_LOW);

parentPort?.once('message', () => process.exit()).unref();
void import('./audit-jobs.ts').then(({ runJob }) => runJob(workerData.path, workerData.job));
