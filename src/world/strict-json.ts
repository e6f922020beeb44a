export type Parsed<T> = { readonly ok: true; readonly value: T } | { readonly ok: false; readonly problem: string };

export const MAX_DEPTH = 32;

const QUOTE = 0x22;
const COLON = 0x3a;
const BACKSLASH = 0x5c;

/**
 * Parses JSON that an attacker wrote. Refuses what `JSON.parse` lets through and two readers could
 * take differently: a repeated key, a number that overflows, `__proto__`, a lone surrogate, deep nesting.
 */
export function parseStrictJson(text: string, maxBytes: number): Parsed<unknown> {
  if (text.length > maxBytes || (text.length * 3 > maxBytes && Buffer.byteLength(text) > maxBytes)) {
    return { ok: false, problem: `it is larger than ${maxBytes} bytes` };
  }
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return { ok: false, problem: 'it is not valid JSON' };
  }
  const kept = countKeys(value, MAX_DEPTH);
  if (typeof kept === 'string') return { ok: false, problem: kept };
  return kept === countWrittenKeys(text) ? { ok: true, value } : { ok: false, problem: 'a key appears twice' };
}

/** In valid JSON, each colon outside a string follows one key. */
function countWrittenKeys(text: string): number {
  let keys = 0;
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) inString = !inString;
    else if (code === BACKSLASH) at++;
    else if (code === COLON && !inString) keys++;
  }
  return keys;
}

/** The number of keys in the value, or what is wrong with it. */
function countKeys(value: unknown, depthLeft: number): number | string {
  if (typeof value === 'number') return Number.isFinite(value) ? 0 : 'a number is not finite';
  if (typeof value === 'string') return value.isWellFormed() ? 0 : 'a string is not valid Unicode';
  if (typeof value !== 'object' || value === null) return 0;
  if (depthLeft === 0) return `it is nested more than ${MAX_DEPTH} deep`;
  if (Object.hasOwn(value, '__proto__')) return 'a key is "__proto__"';
  const members: unknown[] = Array.isArray(value) ? value : Object.values(value);
  let keys = Array.isArray(value) ? 0 : members.length;
  for (const member of members) {
    const inner = countKeys(member, depthLeft - 1);
    if (typeof inner === 'string') return inner;
    keys += inner;
  }
  return keys;
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
