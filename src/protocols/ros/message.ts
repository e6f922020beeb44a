import { isDeepStrictEqual } from 'node:util';
import { own, quote } from '../../world/names.ts';
import { isObject } from '../../world/strict-json.ts';

/** A ROS message as JSON. A path such as `linear.x` names a field in it, and the empty path the whole of it. */
export type Message = Record<string, unknown>;

/** Why a message stands for no action. */
export class Misfit extends Error {}

/** Fields with which a goal escapes the robot's own safeguards. */
export const ESCAPES: Readonly<Record<string, string>> = {
  behavior_tree: 'a behaviour tree can make the robot do anything',
  disable_collision_checks: 'collision checks stay on',
};

export const join = (path: string, key: string): string => (path && key ? `${path}.${key}` : path || key);

/**
 * The values at the paths. Every other field must be absent, at its default or at its `fixed` value: one that was
 * dropped in silence would make the robot do something other than what was asked.
 */
export function pick(message: unknown, paths: readonly string[], fixed: Message = {}, at = ''): Message {
  const found: Message = {};
  const visit = (value: unknown, path: string): void => {
    if (paths.includes(path)) found[path] = value;
    else if (Object.hasOwn(fixed, path) && isDeepStrictEqual(value, fixed[path])) return;
    else if (isObject(value)) {
      for (const key in value) {
        if (!/^\w+$/.test(key)) throw new Misfit(`${quote(key)} is not the name of a field`);
        // The driver's messages get the robot's own time.
        if (key !== 'stamp' || !path.endsWith('header')) visit(value[key], join(path, key));
      }
    } else if (path === '') throw new Misfit(`${at || 'the message'} must be an object with named fields`);
    else if (Object.hasOwn(fixed, path)) throw new Misfit(`${quote(path)} must be ${quote(fixed[path])}`);
    else if (!isDefault(value, path)) {
      const why = own(ESCAPES, path) ?? 'the gate does not map it';
      throw new Misfit(`the field ${quote(join(at, path))} must be left out: ${why}`);
    }
  };
  visit(message, '');
  return found;
}

function isDefault(value: unknown, path: string): boolean {
  if (Array.isArray(value)) return value.length === 0;
  return value === 0 || value === false || value === '' || (value === 1 && /(orientation|rotation)\.w$/.test(path));
}

/** ROS reads a number that is left out as its default. */
export function numberIn(found: Message, path: string, fallback = 0): number {
  const { [path]: value = fallback } = found;
  if (typeof value !== 'number') throw new Misfit(`${path} must be a number`);
  return value;
}

export function valueAt(message: unknown, path: string): unknown {
  let value = message;
  for (const key of path ? path.split('.') : []) {
    value = typeof value === 'object' && value !== null ? own(value as Message, key) : undefined;
  }
  return value;
}

/** A message with these values at these paths. */
export function build(values: Message): Message {
  const message: Message = {};
  for (const [path, value] of Object.entries(values)) {
    const keys = path.split('.');
    const last = keys.pop() as string;
    let parent = message;
    for (const key of keys) {
      parent[key] = { ...(own(parent, key) as Message | undefined) };
      parent = parent[key] as Message;
    }
    Object.assign(parent, last ? { [last]: value } : value);
  }
  return message;
}
