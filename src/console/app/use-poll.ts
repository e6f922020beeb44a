import { useEffect, useState } from 'preact/hooks';
import { Refused } from './api.ts';

/** Milliseconds. */
export const PATIENCE = 2500;
const HIDDEN_PERIOD = 1000;

export interface Polled<Value> {
  readonly value?: Value;
  /** When it came, by this device's clock. */
  readonly heard?: number;
  readonly isLost: boolean;
}

/**
 * Asks for one value after another. A stream would hold one of the browser's six connections to the gate for each
 * tab, and with none left a halt would wait.
 */
export function usePoll<Value>(
  next: (last?: Value) => Promise<Value>,
  period: number,
  onSignedOut: (why: string) => void,
): Polled<Value> {
  const [shown, show] = useState<Polled<Value>>({ isLost: false });
  useEffect(() => {
    let last: Polled<Value> = { isLost: false };
    let isOver = false;
    let wake = (): void => {};
    async function poll(): Promise<void> {
      while (!isOver) {
        try {
          last = { value: await next(last.value), heard: Date.now(), isLost: false };
        } catch (error) {
          if (!isOver && error instanceof Refused && error.status === 401)
            return onSignedOut(last.value ? error.message : '');
          last = { ...last, isLost: true };
        }
        show(last);
        await new Promise<void>((resolve) => {
          wake = resolve;
          setTimeout(resolve, document.hidden ? HIDDEN_PERIOD : period);
        });
      }
    }
    // A phone that wakes shows an old value. It must not pass for a fresh one.
    const onShown = (): void => {
      if (Date.now() - (last.heard ?? Infinity) > PATIENCE) show({ ...last, isLost: true });
      wake();
    };
    document.addEventListener('visibilitychange', onShown);
    void poll();
    return () => {
      isOver = true;
      document.removeEventListener('visibilitychange', onShown);
    };
  }, []);
  return shown;
}
