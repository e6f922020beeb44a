export type Limit = <Result>(job: () => Promise<Result>) => Promise<Result>;

/** Runs jobs in order, `most` at a time: what one gate may do at once, a thousand may not. */
export function limitTo(most: number): Limit {
  const waiting: (() => void)[] = [];
  let running = 0;
  return async (job) => {
    if (running < most) running++;
    else await new Promise<void>((go) => waiting.push(go));
    try {
      return await job();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else running--;
    }
  };
}
