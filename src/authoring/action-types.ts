import * as z from 'zod';
import {
  type ActionType,
  ARG_KINDS,
  type ArgType,
  BUILT_IN_ACTIONS,
  RISKS,
  type Scalar,
} from '../world/action-types.ts';
import { own } from '../world/names.ts';
import type { Document } from './reader/document.ts';
import * as field from './reader/fields.ts';
import { Names } from './reader/spelling.ts';
import type { Literal, Values } from './values.ts';

const kind = field.oneOf(ARG_KINDS);
const argField = z.union([
  kind.transform((type) => ({ type })),
  z.strictObject({
    type: kind,
    optional: field.flag.optional(),
    default: field.argValue.optional(),
    min: field.number.optional(),
    max: field.number.optional(),
  }),
]);

export const actionTypeField = z.strictObject({
  args: field.table(argField).optional(),
  risk: field.oneOf(RISKS).optional(),
  sets: field.table(field.scalar).optional().describe('State to infer on success: a value, or $argument'),
  concurrent: field.flag.optional().describe('Runs beside other actions'),
  motion: field.flag.optional().describe('Moves the robot, and replaces a running motion'),
  timeout: field.positiveDuration.optional(),
  blind_for: field.positiveDuration.optional().describe('How long it may go without a pose'),
});

type WrittenType = z.infer<typeof actionTypeField>;
type WrittenArg = Omit<ArgType, 'default'> & { default?: Literal | Literal[] };
type Sets = Record<string, Scalar>;

/** The built-in action types, with a site's own added or laid over them. */
export function resolveActionTypes(
  written: Readonly<Record<string, WrittenType>>,
  values: Values,
  where: Document,
): Record<string, ActionType> {
  const types = { ...BUILT_IN_ACTIONS };
  for (const [name, type] of Object.entries(written)) {
    if (name === 'stop') where.at(name).fault('stop always works, so a site cannot redefine it');
    else types[name] = resolveType(own(BUILT_IN_ACTIONS, name), type, values, where.at(name));
  }
  return types;
}

function resolveType(base: ActionType | undefined, written: WrittenType, values: Values, where: Document): ActionType {
  const args = written.args ? {} : { ...base?.args };
  for (const [name, arg] of Object.entries(written.args ?? {})) {
    args[name] = resolveArg(arg, values, where.at('args', name));
  }
  // The gate itself ends `drive` and `wait` when their seconds are up.
  if (base?.args.seconds) {
    const { min, max, default: usual } = base.args.seconds;
    const seconds: ArgType = field.defined({ type: 'number', min, max, ...args.seconds });
    if (usual !== undefined) seconds.default ??= Math.max(seconds.min ?? 0, Math.min(Number(usual), seconds.max ?? 0));
    if (seconds.type !== 'number' || seconds.optional || (seconds.min ?? 0) < 0) {
      where.at('args', 'seconds').fault('must stay a number from 0 that is not optional');
    }
    args.seconds = seconds;
  }
  const sets = written.sets
    ? resolveSets(written.sets, args, values, where.at('sets'))
    : inheritSets(base, args, where);
  const motion = written.motion ?? base?.motion ?? (sets?.at === undefined ? undefined : true);
  const type = field.defined({ ...base, ...field.defined(written), args, sets, motion });
  if (type.motion && type.concurrent) where.at('concurrent').fault('a motion cannot be concurrent');
  return type;
}

function resolveArg({ default: usual, ...arg }: WrittenArg, values: Values, where: Document): ArgType {
  const { type, min = -Infinity, max = Infinity } = arg;
  if (type !== 'number' && (arg.min ?? arg.max) !== undefined) where.fault('only a number has a min or a max');
  if (min > max) where.fault(`min ${min} is above max ${max}`);
  if (usual === undefined) return arg;
  const at = where.at('default');
  const value = values.readArg(arg, usual, at);
  if (typeof value === 'number' && (value < min || value > max)) at.fault('is outside min and max');
  return { ...arg, default: value };
}

function resolveSets(written: Sets, args: ActionType['args'], values: Values, where: Document): Sets {
  const names = new Names(Object.keys(args));
  const sets: Sets = {};
  for (const [key, value] of Object.entries(written)) {
    if (typeof value === 'string' && value.startsWith('$')) {
      sets[key] = `$${names.read('argument', value.slice(1), where.at(key))}`;
    } else {
      sets[key] = values.read(
        key === 'at' ? 'place' : key === 'holding' ? 'held' : 'any',
        value,
        where.at(key),
      ) as Scalar;
    }
  }
  return sets;
}

/** A built-in's `sets`, following an argument that the site renamed. */
function inheritSets(base: ActionType | undefined, args: ActionType['args'], where: Document): Sets | undefined {
  if (!base?.sets) return undefined;
  const sets = { ...base.sets };
  for (const [key, value] of Object.entries(sets)) {
    const name = String(value).slice(1);
    if (value !== `$${name}` || own(args, name)) continue;
    const alike = Object.keys(args).filter((other) => args[other]?.type === base.args[name]?.type);
    if (alike.length !== 1) where.fault(`the built-in type sets ${key} from "${name}", which is gone; give it "sets"`);
    sets[key] = `$${alike[0]}`;
  }
  return sets;
}
