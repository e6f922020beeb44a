import type { Bench } from '../measure.ts';
import { proposals, served } from './http/served.ts';
import { wrk } from './http/wrk.ts';

const WARM = 200_000;
const REQUESTS = 1_000_000;

/** Half of the requests are denied, and every third second each has an idempotency key of its own. */
export default async function httpMemory(bench: Bench): Promise<void> {
  const gate = await served(bench);
  const load = {
    url: `${gate.url}/v1/actions`,
    token: gate.token,
    bodies: proposals(bench, (index) => index % 2 === 1),
  };
  let requests = 0;
  let rounds = 0;
  const after = async (count: number): Promise<NodeJS.MemoryUsage> => {
    while (requests < count) requests += (await wrk(bench, { ...load, isKeyed: rounds++ % 3 === 0 }, 64, 1)).requests;
    globalThis.gc?.();
    const usage = process.memoryUsage();
    bench.figure(`live heap after ${requests} requests`, usage.heapUsed / 2 ** 20, 'MiB');
    bench.figure(`resident after ${requests} requests`, usage.rss / 2 ** 20, 'MiB');
    return usage;
  };
  const [early, late] = [await after(WARM), await after(REQUESTS)];
  await gate.close();
  bench.goal('live heap, late over early', late.heapUsed / early.heapUsed, { atMost: 1.1 });
  bench.goal('resident memory, late over early', late.rss / early.rss, { atMost: 1.2 });
}
