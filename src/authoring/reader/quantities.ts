import { quote } from '../../world/names.ts';
import type { Parsed } from '../../world/strict-json.ts';

const good = <T>(value: T): Parsed<T> => ({ ok: true, value });
const bad = (problem: string): Parsed<never> => ({ ok: false, problem });

/** Reads `0.6` and `0,6`. `1,500` could be either of two numbers, so it is refused. */
export function toNumber(written: string | number): Parsed<number> {
  if (typeof written === 'number') return good(written);
  const text = written.trim().replace('−', '-');
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text)) {
    return bad(`${quote(written)} is ambiguous; write ${text.replace(',', '')} or ${text.replace(',', '.')}`);
  }
  const value = Number(text.replace(',', '.'));
  if (/^[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?$/i.test(text) && Number.isFinite(value)) return good(value);
  const hint = /^[+-]?[\d.,]+\s*[\p{L}%°]/u.test(text) ? '; write it without a unit, in SI units or as a fraction' : '';
  return bad(`expected a number, not ${quote(written)}${hint}`);
}

export function toFlag(written: string | boolean): Parsed<boolean> {
  if (/^(true|yes|on)$/i.test(String(written).trim())) return good(true);
  if (/^(false|no|off)$/i.test(String(written).trim())) return good(false);
  return bad(`expected true or false, not ${quote(written)}`);
}

const UNITS: readonly (readonly [short: string, spellings: RegExp, milliseconds: number])[] = [
  ['w', /^(w|wks?|weeks?)$/, 604_800_000],
  ['d', /^(d|days?)$/, 86_400_000],
  ['h', /^(h|hrs?|hours?)$/, 3_600_000],
  ['m', /^(m|mins?|minutes?)$/, 60_000],
  ['s', /^(s|secs?|seconds?)$/, 1000],
  ['ms', /^(ms|msecs?|milliseconds?)$/, 1],
];
const MAX_DURATION = 3660 * 86_400_000;

/** Milliseconds, from `30m`, `30 min`, `1 hour 30 minutes`, `PT30M` or `00:30:00`. */
export function toDuration(written: string | number): Parsed<number> {
  const refused = bad(`expected a duration with its unit, such as 30s, 10m or 1h30m, not ${quote(written)}`);
  let text = String(written).trim().toLowerCase();
  if (text === '0') return good(0);
  if (text.length > 80) return refused;
  // In ISO 8601, an M before the T is months, which have no fixed length.
  if (/^p[^t]*[my]/.test(text)) return bad(`${quote(written)} counts months or years; for minutes write PT30M or 30m`);
  if (text.startsWith('p')) text = text.slice(1).replace('t', '');
  text = text.replace(/^(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)$/, '$1h$2m$3s');
  const parts = [...text.matchAll(/(\d+(?:[.,]\d+)?|\.\d+)\s*([a-z]+)[.,]?\s*(?:and\s+)?/gy)];
  if (parts.length === 0 || parts.map(([whole]) => whole).join('') !== text) return refused;
  let total = 0;
  for (const [, digits = '', word = ''] of parts) {
    const count = toNumber(digits);
    const unit = UNITS.find(([, spellings]) => spellings.test(word));
    if (!count.ok) return count;
    if (!unit) return refused;
    total += count.value * unit[2];
  }
  return total > MAX_DURATION ? bad(`${quote(written)} is longer than ten years`) : good(Math.round(total));
}

/** The shortest text that `toDuration` reads as this many milliseconds. */
export function durationText(milliseconds: number): string {
  let left = milliseconds;
  let text = '';
  for (const [short, , size] of UNITS.slice(1)) {
    if (left >= size) text += `${Math.floor(left / size)}${short}`;
    left %= size;
  }
  return text || '0s';
}

export const counted = (count: number, one: string, many = `${one}s`): string => `${count} ${count === 1 ? one : many}`;

const TIME =
  /^(\d{4}-\d\d-\d\d)(?:(?:t|\s+)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?)?\s*(z|utc|gmt)?(?:([+-]\d\d):?(\d\d)?)?$/i;

/** Milliseconds since 1970. The signer and the robot may be in different zones, so a time must name its own. */
export function toTime(written: string | number): Parsed<number> {
  const match = TIME.exec(String(written).trim().replace(/\s+/g, ' '));
  if (!match) return bad(`expected a date and time such as 2030-01-31T08:00+01:00, not ${quote(written)}`);
  const [, day, hour = '0', minute = '00', second = '00', fraction = '0', utc, zoneHours, zoneMinutes = '00'] = match;
  const local = `${day}T${hour.padStart(2, '0')}:${minute}:${second}`;
  if (!utc && !zoneHours) {
    return bad(`${quote(written)} has no time zone; write ${local}Z for UTC, or an offset, as in ${local}+01:00`);
  }
  const time = Date.parse(`${local}.${fraction}${zoneHours ? `${zoneHours}:${zoneMinutes}` : 'Z'}`);
  // Date.parse reads 30 February as a day in March.
  const exists = time >= 0 && new Date(`${day}T00:00Z`).toISOString().startsWith(`${day}`);
  return exists ? good(time) : bad(`${quote(written)} is not a real date and time`);
}
