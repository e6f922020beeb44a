import type { Action, FilledAction, Target } from '../world/action.ts';
import type { ActionType, Args, ArgType, Value } from '../world/action-types.ts';
import { centreOf, DEFAULT_FRAME, frameOf, type Point, pointSchema } from '../world/geometry.ts';
import { isName, own, quote } from '../world/names.ts';
import type { State } from '../world/state.ts';
import { isObject } from '../world/strict-json.ts';
import type { Policy } from './policy.ts';
import { partOf, type Violation, violation } from './violation.ts';

const MAX_WAYPOINTS = 1000;

/** Why a value does not fit its type. */
class Misfit {
  readonly problem: string;
  constructor(problem: string) {
    this.problem = problem;
  }
}

/**
 * Rebuilds a proposed action from values that fit its type, and fills in what was left out. `ceilings`
 * are further limits on what is filled in. Whether the mission knows a name is for matching to say.
 */
export function fill(
  policy: Policy,
  { action, args: given }: Action,
  state: State,
  ceilings: Readonly<Record<string, number>> = {},
): FilledAction | Violation {
  const type = own(policy.terms.actions, action);
  if (!type) return violation('unknown_action', 'action', 'action', `There is no action ${quote(action)}.`);
  for (const name in given) {
    if (Object.hasOwn(type.args, name)) continue;
    const takes = Object.keys(type.args).join(', ') || 'none';
    const message = `${action} has no argument ${quote(name)}; it takes ${takes}.`;
    return violation('invalid_argument', 'parameter', isName(name) ? name : 'args', message);
  }
  const args: Record<string, Value> = {};
  for (const name in type.args) {
    const arg = type.args[name] as ArgType;
    let value = given[name];
    if (value === undefined) {
      value = omitted(arg, Math.min(policy.terms.limits[name] ?? Infinity, ceilings[name] ?? Infinity));
      if (value === undefined && arg.optional) continue;
    }
    const fitted = value === undefined ? new Misfit('is missing') : conform(arg, value, state);
    if (fitted instanceof Misfit) {
      return violation('invalid_argument', partOf(arg.type), name, `The argument ${name} ${fitted.problem}.`);
    }
    args[name] = fitted;
  }
  return resolve(policy, action, args);
}

function omitted(arg: ArgType, limit: number): Value | undefined {
  if (arg.type !== 'number' || limit === Infinity) return arg.default;
  if (typeof arg.default === 'number') return Math.max(-limit, Math.min(arg.default, limit));
  return arg.optional ? Math.min(limit, arg.max ?? Infinity) : undefined;
}

function conform(arg: ArgType, value: unknown, state: State): Value | Misfit {
  switch (arg.type) {
    case 'number':
      if (typeof value !== 'number' || !Number.isFinite(value)) return new Misfit('must be a number');
      if (arg.min !== undefined && value < arg.min) return new Misfit(`must be at least ${arg.min}`);
      return arg.max !== undefined && value > arg.max ? new Misfit(`must be at most ${arg.max}`) : value;
    case 'boolean':
      return typeof value === 'boolean' ? value : new Misfit('must be true or false');
    case 'text':
      return typeof value === 'string' ? value : new Misfit('must be text');
    case 'place':
      return conformPlace(value, state);
    case 'route':
      return conformRoute(value, state);
    default:
      return isName(value) ? value : new Misfit('must be a name');
  }
}

function conformPlace(value: unknown, { pose }: State): string | Point | Misfit {
  if (isName(value)) return value;
  const point = isObject(value) ? pointSchema.safeParse(value).data : undefined;
  if (!point) return new Misfit('must be the name of a place, or {x, y} with optional yaw, z and frame');
  // From here on a point without a frame is in `map`, wherever the robot goes.
  const frame = point.frame ?? (pose && frameOf(pose));
  return frame === undefined || frame === DEFAULT_FRAME ? point : { ...point, frame };
}

function conformRoute(value: unknown, state: State): Value | Misfit {
  if (!Array.isArray(value) || value.length > MAX_WAYPOINTS) {
    return new Misfit(`must be a list of at most ${MAX_WAYPOINTS} places`);
  }
  const route: (string | Point)[] = [];
  for (const item of value) {
    const place = conformPlace(item, state);
    if (place instanceof Misfit) return place;
    route.push(place);
  }
  return route;
}

/** Gives filled arguments their type and coordinates, which come from the policy and never from the planner. */
export function resolve(policy: Policy, action: string, args: Args): FilledAction {
  const type = policy.terms.actions[action] as ActionType;
  const waypoints: Target[] = [];
  const goals: Target[] = [];
  // With `for…in`, V8 14 optimises this and throws the result away, without end.
  for (const arg of Object.keys(args)) {
    const kind = type.args[arg]?.type;
    if (kind === 'place') goals.push(targetOf(policy, arg, args[arg] as string | Point));
    if (kind !== 'route') continue;
    for (const place of args[arg] as (string | Point)[]) waypoints.push(targetOf(policy, arg, place));
  }
  return { action, args, type, targets: waypoints.length === 0 ? goals : [...waypoints, ...goals] };
}

function targetOf(policy: Policy, arg: string, place: string | Point): Target {
  if (typeof place !== 'string') return { arg, point: place };
  const circle = own(policy.terms.places, place);
  return circle ? { arg, name: place, point: centreOf(circle), radius: circle.radius } : { arg, name: place };
}
