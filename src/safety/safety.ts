import type { FilledAction } from '../world/action.ts';
import type { State } from '../world/state.ts';

/** Why an action is not safe. */
export interface Hazard {
  readonly rule: string;
  /** The argument or state key at fault. */
  readonly field?: string;
  readonly message: string;
  /** It rests on a noisy measurement, so it stops a running action only once it has lasted `tolerance.for`. */
  readonly measured?: boolean;
}

/** The safety check as the gate sees it. Nothing here is given the mission. A method that throws denies. */
export interface Safety {
  /** The names of the rules in force. */
  readonly rules: readonly string[];
  /** The highest safe value of number arguments, by name: the gate fills in omitted ones no higher. */
  ceilings(state: State): Readonly<Record<string, number>>;
  /** Before an action starts. */
  check(action: FilledAction, state: State): Hazard | undefined;
  /** While it runs. `blind` is set while the action's `blind_for` excuses a missing pose. */
  watch(action: FilledAction, state: State, blind: boolean): Hazard | undefined;
  /** Checks that take time, asked only about an action that would otherwise start. It must settle within its own deadline. */
  readonly consult?: (action: FilledAction, state: State) => Promise<Hazard | undefined>;
}
