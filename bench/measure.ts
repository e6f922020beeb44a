/** Microseconds. */
export interface Timing {
  readonly p50: number;
  readonly p95: number;
  readonly p99: number;
}

export interface Figure {
  readonly name: string;
  readonly unit: string;
  readonly value: number;
  readonly p95?: number;
  readonly p99?: number;
  /** Where `value` is for a large input: the same for a small one. */
  readonly small?: number;
  /** For a ratio that has a goal. */
  readonly goal?: { readonly atLeast?: number; readonly atMost?: number };
  readonly met?: boolean;
}

export function timingOf(microseconds: ArrayLike<number>): Timing {
  const sorted = Float64Array.from(microseconds).sort();
  const at = (share: number): number =>
    sorted[Math.min(sorted.length - 1, Math.floor(share * sorted.length))] as number;
  return { p50: at(0.5), p95: at(0.95), p99: at(0.99) };
}

/** One side of a race. It does `count` operations in a loop of its own, so that no call site is shared between sides. */
export type Runner = (count: number) => unknown;

export interface RaceOptions {
  /** Operations in each timed sample. Above 1, the percentiles are those of the samples' means. */
  readonly batch?: number;
  /** For each side, after a quarter as long to warm up. */
  readonly seconds?: number;
}

const TURN_MS = 50;

/** Times each side in short, alternating turns, so that all meet the same machine. */
export async function race<Name extends string>(
  sides: Record<Name, Runner>,
  { batch = 1, seconds = 1 }: RaceOptions = {},
): Promise<Record<Name, Timing>> {
  const runners = Object.entries<Runner>(sides).map(([name, run]) => ({ name, run, samples: [] as number[] }));
  const turns = Math.ceil((seconds * 1000) / TURN_MS);
  for (let turn = -Math.ceil(turns / 4); turn < turns; turn++) {
    for (const { run, samples } of runners) {
      const end = performance.now() + TURN_MS;
      for (let start = performance.now(); start < end; start = performance.now()) {
        const result = run(batch);
        if (result instanceof Promise) await result;
        if (turn >= 0) samples.push(((performance.now() - start) * 1000) / batch);
      }
      await new Promise(setImmediate);
    }
  }
  return Object.fromEntries(runners.map(({ name, samples }) => [name, timingOf(samples)])) as Record<Name, Timing>;
}

/** What a suite is given. */
export class Bench {
  /** Fresh for each run unless `--seed` is given. Generate inputs from it. */
  readonly seed: number;
  /** An empty folder that is removed afterwards. */
  readonly scratch: string;
  /** The built command. */
  readonly command: string;
  /** A suite with many figures may skip those whose names do not match. */
  readonly only: RegExp;
  readonly #emit: (figure: Figure) => void;
  #state: number;

  constructor(
    { seed, scratch, command, only }: Pick<Bench, 'seed' | 'scratch' | 'command'> & { only?: string },
    emit: (figure: Figure) => void,
  ) {
    this.seed = seed;
    this.scratch = scratch;
    this.command = command;
    this.only = new RegExp(only ?? '', 'i');
    this.#emit = emit;
    this.#state = seed;
  }

  /** From 0 up to 1, by the seed. */
  random(): number {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return this.#state / 2 ** 32;
  }

  time(name: string, { p50, p95, p99 }: Timing): void {
    this.#emit({ name, unit: 'µs', value: p50, p95, p99 });
  }

  figure(name: string, value: number, unit: string): void {
    this.#emit({ name, unit, value });
  }

  /** Milliseconds for the same work on a small and on a large input. */
  growth(name: string, small: number, large: number): void {
    this.#emit({ name, unit: 'ms', value: large, small });
  }

  /** A missed goal is reported, and does not fail the run. */
  goal(name: string, value: number, goal: NonNullable<Figure['goal']>, unit = 'x'): void {
    this.#emit({
      name,
      unit,
      value,
      goal,
      met: value >= (goal.atLeast ?? -Infinity) && value <= (goal.atMost ?? Infinity),
    });
  }
}
