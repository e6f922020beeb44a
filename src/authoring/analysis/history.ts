import type { Run, Trail } from './run.ts';

/** Each run holds the progress of every grant, so only this many entries of progress are kept in all. */
const KEPT = 200_000;
/** Or more, rather than work out more moves than this to find one run. */
const MAX_STRIDE = 32;

/** Runs that each follow from the one before by one move. In a large mission most are worked out again when asked for. */
export class History {
  readonly #trails: (Trail | undefined)[] = [];
  readonly #kept: Run[] = [];
  readonly #stride: number;
  #recent: readonly [at: number, run: Run];

  constructor(start: Run) {
    this.#stride = Math.min(MAX_STRIDE, Math.ceil((start.policy.size * start.mission.steps.length + 1) / KEPT));
    this.#recent = [0, start];
    this.add(start);
  }

  get length(): number {
    return this.#trails.length;
  }

  get last(): Run {
    return this.at(this.length - 1);
  }

  add(run: Run): void {
    if (this.length % this.#stride === 0) this.#kept.push(run);
    this.#recent = [this.length, run];
    this.#trails.push(run.moment.trail);
  }

  at(wanted: number): Run {
    const past = wanted % this.#stride;
    let [at, run] = this.#recent;
    if (at > wanted || at < wanted - past)
      [at, run] = [wanted - past, this.#kept[(wanted - past) / this.#stride] as Run];
    while (at < wanted) {
      const { move, verdict } = this.#trails[++at] as Trail;
      run = run.after(move, verdict);
    }
    this.#recent = [at, run];
    return run;
  }
}
