import type { Controls } from '../service/controls.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** While the work runs, Ctrl-C stops the robot rather than leave it moving with nobody watching. */
export async function stoppingOnSignal<Result>(
  gate: Pick<Controls, 'propose'>,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const interrupted = new AbortController();
  const stop = (): void => {
    interrupted.abort();
    gate.propose({ action: 'stop' }).catch(() => {});
  };
  for (const signal of SIGNALS) process.once(signal, stop);
  try {
    return await work(interrupted.signal);
  } finally {
    for (const signal of SIGNALS) process.off(signal, stop);
  }
}

/** Resolves when the process is asked to end. Asking again does not cut short the stopping of the robot. */
export function signalled(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of SIGNALS) process.on(signal, () => resolve());
  });
}
