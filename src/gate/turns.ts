/** Runs slow jobs one at a time, in order, and keeps only so many waiting. */
export class Turns {
  readonly #most: number;
  #waiting = 0;
  #last: Promise<unknown> = Promise.resolve();

  constructor(most: number) {
    this.#most = most;
  }

  /** Nothing if the line is full, unless the job must not be turned away. */
  take<Result>(job: () => Promise<Result>, isUrgent = false): Promise<Result> | undefined {
    if (this.#waiting >= this.#most && !isUrgent) return undefined;
    this.#waiting++;
    const result = this.#last.then(job).finally(() => this.#waiting--);
    this.#last = result.catch(() => {});
    return result;
  }
}
