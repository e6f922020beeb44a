import type { FilledAction } from '../world/action.ts';
import type { State } from '../world/state.ts';
import type { Hazard } from './safety.ts';

/** `undefined` accepts. Anything else refuses, and a string says why. */
export type Objection = Omit<Hazard, 'rule'> | string | undefined;

/** A rule that holds under every mission. Its methods are synchronous, and one that throws refuses. */
export interface SafetyRule {
  readonly name: string;
  /** Before an action starts. It is never asked about a stop. */
  check(action: FilledAction, state: State): Objection;
  /** On each state update while the action runs. `blind` is set while `blind_for` excuses a missing pose. */
  watch?(action: FilledAction, state: State, blind: boolean): Objection;
  /** The highest safe value of number arguments, by name. */
  ceilings?(state: State): Readonly<Record<string, number>>;
}

/** A check that takes time. One that rejects, or is not done in `timeout` milliseconds, refuses. */
export interface SafetyChecker {
  readonly name: string;
  readonly timeout: number;
  check(action: FilledAction, state: State, signal: AbortSignal): Promise<Objection>;
}

export function missing(key: string): Objection {
  return { field: key, message: `the robot's ${key} is unknown or stale` };
}

/** A number as it stands in a message. */
export const rounded = (value: number): number => Number(value.toPrecision(3));

/**
 * For a measurement that a robot need not report: returns a test of whether it was there earlier in this action and
 * has gone since. An action is known by its `args` object.
 */
export function lossDetector(): (action: FilledAction, value: unknown) => boolean {
  const seen = new WeakSet<object>();
  return ({ args }, value) => {
    if (value === undefined) return seen.has(args);
    seen.add(args);
    return false;
  };
}
