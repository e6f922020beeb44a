import type { Action, FilledAction } from '../world/action.ts';
import type { Constraint, Grant, Vocabulary } from '../world/site.ts';
import { Names } from './reader/spelling.ts';

/** Constraints that admit just the values that the planner gave. An empty route needs none. */
export function exactArgs({ args }: FilledAction, given: Action): Grant['args'] {
  const isNamed = ([name, value]: [string, unknown]): boolean =>
    Object.hasOwn(given.args, name) && !(Array.isArray(value) && value.length === 0);
  return Object.fromEntries(Object.entries(args).filter(isNamed)) as Record<string, Constraint>;
}

/** Says so if the action names a place or an object that does not exist. A planner's spelling must be exact. */
export function strangerIn({ args, type, targets }: FilledAction, { places, objects }: Vocabulary): string | undefined {
  const place = targets.find(({ name }) => name !== undefined && !Object.hasOwn(places, name))?.name;
  if (place !== undefined) return new Names(Object.keys(places)).unknown('place', place);
  const object = Object.keys(args).find(
    (name) => type.args[name]?.type === 'object' && objects && !objects.includes(args[name] as string),
  );
  return object && new Names(objects ?? []).unknown('object', args[object] as string);
}
