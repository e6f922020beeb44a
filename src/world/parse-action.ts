import type { Action } from './action.ts';
import { quote } from './names.ts';
import { isObject, type Parsed, parseStrictJson } from './strict-json.ts';

export const MAX_ACTION_BYTES = 64 * 1024;

/** Reads what a planner proposed: JSON text, or a value that a program built. */
export function parseAction(proposal: unknown): Parsed<Action> {
  const text = typeof proposal === 'string' ? proposal : serialise(proposal);
  const parsed = parseStrictJson(text, MAX_ACTION_BYTES);
  if (!parsed.ok) return parsed;
  const { value } = parsed;
  if (!isObject(value) || typeof value.action !== 'string') {
    return { ok: false, problem: 'it is not an object with an "action" name' };
  }
  // However it is dressed, a stop is a stop.
  if (value.action === 'stop') return { ok: true, value: { action: 'stop', args: {} } };
  for (const key in value) {
    if (key !== 'action' && key !== 'args') return { ok: false, problem: `it has the unknown key ${quote(key)}` };
  }
  const args = value.args === undefined ? {} : value.args;
  if (!isObject(args)) return { ok: false, problem: '"args" is not an object' };
  return { ok: true, value: { action: value.action, args } };
}

/** A copy as text, so that getters and later changes cannot alter what was checked. NaN becomes null, which no type accepts. */
function serialise(proposal: unknown): string {
  try {
    return JSON.stringify(proposal) ?? '';
  } catch {
    return '';
  }
}
