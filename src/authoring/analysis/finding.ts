import type { Mission } from '../../mission/mission.ts';
import { type Example, exampleOf } from './example.ts';
import type { Order } from './order.ts';
import type { Move, Run } from './run.ts';
import { type Choice, type Sample, Sampler } from './samples.ts';
import type { Walk } from './walk.ts';

export interface Finding {
  readonly rule: string;
  /** An error means that the mission cannot be carried out. */
  readonly severity: 'error' | 'warning';
  readonly message: string;
  /** The number of the grant at fault: steps first, then standing grants. */
  readonly grant?: number;
  /** The key of the mission file at fault, if no grant is. */
  readonly key?: string;
  readonly example?: Example;
}

/** What every rule of lint reads. */
export interface Survey extends Walk {
  readonly mission: Mission;
  readonly start: Run;
  readonly order: Order;
  /** Steps that are a later round of a `repeat`. What is wrong with them is said of the first. */
  readonly echoes: ReadonlySet<number>;
  readonly grants: readonly Mission['allow'][number][];
  /** Every value that a grant names. */
  readonly named: ReadonlySet<unknown>;
}

export type Rule = (survey: Survey) => Iterable<Finding>;

/** The first moment of the walk at which a grant is open. */
export function runFor({ runs, spans }: Survey, index: number): Run | undefined {
  const span = spans.get(index);
  return span && runs.at(span[0]);
}

export const nameOf = ({ start }: Survey, index: number): string => start.policy.grant(index).name;

/** An action with these values that matches the grant, and that the mission as a whole does not deny. */
export function granted(run: Run, index: number, fixed?: Choice): Sample | undefined {
  const sample = new Sampler(run, index).find(fixed);
  return !sample.fault && run.judge(sample.move).grant ? sample : undefined;
}

/** The first of at most `most` items that passes. */
export function firstOf<Item>(items: Iterable<Item>, passes: (item: Item) => unknown, most = 50): Item | undefined {
  let tries = 0;
  for (const item of items) {
    if (passes(item)) return item;
    if (++tries === most) break;
  }
  return undefined;
}

export function denied(run: Run, move: Move): Example | undefined {
  return run.judge(move).decision === 'deny' ? exampleOf(run, move) : undefined;
}
