import type { FilledAction } from '../world/action.ts';
import { type ArgType, BUILT_IN_ACTIONS } from '../world/action-types.ts';
import { isName, own, quote } from '../world/names.ts';
import { isObject, type Parsed } from '../world/strict-json.ts';

type Schema = Readonly<Record<string, unknown>>;

/** An action type as a site file writes it. */
export interface DraftType {
  readonly args: Readonly<Record<string, ArgType>>;
  readonly sets?: Record<string, never>;
}

/** One argument of a tool. A member of a nested object is named `outer.inner`. */
interface Leaf {
  readonly path: readonly string[];
  readonly schema: Schema;
  readonly isRequired: boolean;
}

const MAX_NESTING = 4;
/** A schema that refers to itself has no end. */
const MAX_LEAVES = 256;
const KINDS: Readonly<Record<string, ArgType['type']>> = {
  number: 'number',
  integer: 'number',
  boolean: 'boolean',
  string: 'text',
};

/** Follows a local reference, and reads "this or null" as "this". */
function simplified(given: unknown, root: Schema, depth = 0): Schema {
  if (!isObject(given) || depth > MAX_NESTING) return {};
  const { $ref, anyOf, oneOf, allOf, ...rest } = given;
  const forms = [anyOf, oneOf, allOf]
    .flatMap((list) => (Array.isArray(list) ? list : []))
    .filter((form) => form?.type !== 'null');
  const enter = (schema: unknown, key: string): unknown => (isObject(schema) ? own(schema, key) : undefined);
  if (typeof $ref === 'string') forms.push($ref.split('/').slice(1).reduce(enter, root));
  if (Array.isArray(rest.type)) rest.type = rest.type.filter((type) => type !== 'null').join();
  return forms.length === 1 ? { ...simplified(forms[0], root, depth + 1), ...rest } : rest;
}

function leavesOf(root: Schema): Map<string, Leaf> {
  const leaves = new Map<string, Leaf>();
  const walk = ({ properties, required }: Schema, outer: readonly string[], isNeeded: boolean): void => {
    for (const [key, written] of Object.entries(isObject(properties) ? properties : {})) {
      if (leaves.size >= MAX_LEAVES) return;
      const [path, schema] = [[...outer, key], simplified(written, root)];
      const isRequired = isNeeded && Array.isArray(required) && required.includes(key);
      if (isObject(schema.properties) && path.length < MAX_NESTING) walk(schema, path, isRequired);
      else leaves.set(path.join('.'), { path, schema, isRequired });
    }
  };
  walk(root, [], true);
  return leaves;
}

function argTypeOf({ path, schema, isRequired }: Leaf, builtIn: ArgType | undefined): ArgType | undefined {
  const kind = own(KINDS, String(schema.type));
  if (!kind || !path.every(isName) || !isName(path.join('.'))) return undefined;
  const isNamed = kind === 'text' && builtIn && ['place', 'object', 'name'].includes(builtIn.type);
  const bound = (...keywords: string[]): number | undefined =>
    kind === 'number'
      ? keywords.map((keyword) => schema[keyword]).find((value) => typeof value === 'number')
      : undefined;
  // A default that the server would apply is filled in by the gate, so that it is checked like any other value.
  const usual = KINDS[typeof schema.default] === kind ? (schema.default as ArgType['default']) : undefined;
  return {
    type: isNamed ? builtIn.type : kind,
    min: bound('minimum', 'exclusiveMinimum'),
    max: bound('maximum', 'exclusiveMaximum'),
    default: usual,
    optional: (!isRequired && usual === undefined) || undefined,
  };
}

/** The action type for a tool, and the optional arguments that no type can describe, which are never sent. */
export function draftType(action: string, inputSchema: Schema): Parsed<{ type: DraftType; closed: string[] }> {
  const builtIn = own(BUILT_IN_ACTIONS, action);
  const args: Record<string, ArgType> = {};
  const closed: string[] = [];
  for (const [name, leaf] of leavesOf(inputSchema)) {
    const type = argTypeOf(leaf, builtIn && own(builtIn.args, name));
    if (type) args[name] = type;
    else if (leaf.isRequired)
      return { ok: false, problem: `its argument ${quote(name)} is not a number, a text or a boolean` };
    else closed.push(name);
  }
  const needed = Object.values(builtIn?.sets ?? {}).flatMap((value) => /^\$(.*)/.exec(String(value))?.[1] ?? []);
  const keepsMeaning = needed.every((name) => own(args, name)?.type === builtIn?.args[name]?.type);
  return { ok: true, value: { type: keepsMeaning ? { args } : { args, sets: {} }, closed } };
}

/** The arguments of a tool call, rebuilt from a checked action. One that the tool lacks is never dropped in silence. */
export function argumentsFor(
  inputSchema: Schema,
  { action, args }: Pick<FilledAction, 'action' | 'args'>,
): Parsed<Record<string, unknown>> {
  const leaves = leavesOf(inputSchema);
  const whole = isObject(inputSchema.properties) ? inputSchema.properties : {};
  const built: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(args)) {
    // A point may stand for a whole object.
    const path = leaves.get(name)?.path ?? (own(whole, name) ? [name] : undefined);
    if (!path?.every(isName)) {
      const saysNothing = Array.isArray(value)
        ? value.length === 0
        : action === 'drive' && (name === 'seconds' || value === 0);
      if (saysNothing) continue;
      return { ok: false, problem: `it has no argument ${name}` };
    }
    let parent = built;
    for (const key of path.slice(0, -1)) {
      parent[key] = { ...(parent[key] as object) };
      parent = parent[key] as Record<string, unknown>;
    }
    parent[path.at(-1) as string] = value;
  }
  return { ok: true, value: built };
}
