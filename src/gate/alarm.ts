import type { Clock } from './clock.ts';

/** One call that waits for its time. */
export class Alarm {
  readonly #clock: Clock;
  #due = Infinity;
  #cancel: (() => void) | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Leaves a call that is due as soon alone, since setting a timer costs more than a decision's checks. */
  ringWithin(wait: number, steady: number, call: () => void): void {
    if (this.#due <= steady + wait + 1) return;
    this.cancel();
    this.#due = steady + wait;
    this.#cancel = this.#clock.after(wait, () => {
      this.#due = Infinity;
      call();
    });
  }

  cancel(): void {
    this.#cancel?.();
    this.#due = Infinity;
  }
}
