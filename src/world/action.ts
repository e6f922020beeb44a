import type { ActionType, Args } from './action-types.ts';
import type { Point, Velocity } from './geometry.ts';

/** What every front end yields. The planner controls all of it. */
export interface Action {
  readonly action: string;
  readonly args: Readonly<Record<string, unknown>>;
}

/** A place in an action: its name if the planner gave one, and its coordinates if it has any. */
export interface Target {
  readonly arg: string;
  readonly name?: string;
  readonly point?: Point;
  /** How near counts as arrived, for a named place. */
  readonly radius?: number;
}

/** An action rebuilt from values that fit its type, with omitted arguments filled in. */
export interface FilledAction {
  readonly action: string;
  readonly args: Args;
  readonly type: ActionType;
  /** In the order of travel: waypoints first, the goal last. */
  readonly targets: readonly Target[];
}

const numberAt = (args: Action['args'], name: string): number => (args[name] as number | undefined) ?? 0;

export function velocityOf(args: Args): Velocity {
  return { speed: numberAt(args, 'speed'), lateral: numberAt(args, 'lateral'), turnRate: numberAt(args, 'turn_rate') };
}

/** The size of a number argument. Speed is the length of the whole velocity. */
export function magnitudeOf(args: Args, name: string): number {
  const value = numberAt(args, name);
  const lateral = name === 'speed' ? args.lateral : undefined;
  return typeof lateral === 'number' && lateral !== 0 ? Math.hypot(value, lateral) : Math.abs(value);
}

/** An all-zero `drive` is a stop. A stop's arguments are never read, so none can make it fail. */
export function isStop({ action, args }: Action): boolean {
  if (action === 'stop') return true;
  return action === 'drive' && args.speed === 0 && numberAt(args, 'lateral') === 0 && numberAt(args, 'turn_rate') === 0;
}
