import type { Action, FilledAction } from '../world/action.ts';
import type { Value } from '../world/action-types.ts';
import type { State } from '../world/state.ts';
import type { Progress } from './progress.ts';
import type { Violation } from './violation.ts';

/** A value that a person signed for an argument that the mission left open. */
export interface Answer {
  readonly action: string;
  readonly arg: string;
  readonly value: Value;
  /** The roles of the person who signed it. */
  readonly sources: readonly ('operator' | 'supervisor')[];
  readonly key: string;
  readonly expires: number;
}

/** All that the authorization check reads. */
export interface Request {
  readonly action: FilledAction;
  /** The arguments as the planner gave them. */
  readonly given: Action['args'];
  readonly state: State;
  readonly now: number;
  readonly progress: Progress;
  readonly answers: readonly Answer[];
  /** The grant of the running `drive` stream, which a refresh may use without spending it again. */
  readonly stream: number | undefined;
}

export type Check = (request: Request) => Violation | undefined;

export function firstFailure(checks: readonly Check[], request: Request): Violation | undefined {
  for (let index = 0; index < checks.length; index++) {
    const failure = (checks[index] as Check)(request);
    if (failure !== undefined) return failure;
  }
  return undefined;
}

export function allFailures(checks: readonly Check[], request: Request): Violation[] {
  const failures: Violation[] = [];
  for (const check of checks) {
    const failure = check(request);
    if (failure !== undefined) failures.push(failure);
  }
  return failures;
}
