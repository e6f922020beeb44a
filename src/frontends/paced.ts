/**
 * Runs work that holds the event loop, one piece at a time, and then rests for as long as it took. However much is
 * asked for, a stop waits for one piece at most.
 */
export class Paced {
  readonly #most: number;
  readonly #waiting: (() => void)[] = [];
  #isBusy = false;

  constructor(most: number) {
    this.#most = most;
  }

  /** Nothing if too much waits already. Only what `work` does before its first `await` is paced. */
  run<Result>(work: () => Result | Promise<Result>): Promise<Result> | undefined {
    if (this.#waiting.length >= this.#most) return undefined;
    return new Promise((resolve) => {
      this.#waiting.push(() => resolve(Promise.try(work)));
      if (!this.#isBusy) setImmediate(this.#next);
      this.#isBusy = true;
    });
  }

  readonly #next = (): void => {
    const start = performance.now();
    const piece = this.#waiting.shift();
    this.#isBusy = piece !== undefined;
    if (!piece) return;
    piece();
    setImmediate(() => {
      const took = performance.now() - start;
      if (took < 1) this.#next();
      else setTimeout(this.#next, took);
    });
  };
}
