import * as z from 'zod';
import { MAX_COORDINATE } from '../../world/geometry.ts';
import { isName, isPlainName, quote } from '../../world/names.ts';
import { isObject, type Parsed } from '../../world/strict-json.ts';
import { toDuration, toFlag, toNumber, toTime } from './quantities.ts';
import { Names, suggest, toName } from './spelling.ts';

// Field types for files that people write. Use them through `Document.parse`, which words their errors.

export type Field<T> = z.ZodType<T, unknown>;

function refuse(context: z.RefinementCtx, message: string, more?: object): never {
  context.addIssue({ code: 'custom', message, ...more });
  return z.NEVER;
}

function reading<In, Out>(read: (written: In) => Parsed<Out>): (written: In, context: z.RefinementCtx) => Out {
  return (written, context) => {
    const result = read(written);
    return result.ok ? result.value : refuse(context, result.problem);
  };
}

/** A name as typed. Invisible letters and mixed alphabets are refused: they make one name look like another. */
export function checkName(written: string): Parsed<string> {
  if (isPlainName(written)) return { ok: true, value: written };
  const name = toName(written);
  if (!isName(name) || /\p{Default_Ignorable_Code_Point}/u.test(name)) {
    const rule = name in Object.prototype ? 'the word is reserved' : 'use up to 128 letters, digits and _ . : / -';
    return { ok: false, problem: `${quote(written)} cannot be a name: ${rule}` };
  }
  if (/\p{sc=Latin}\p{M}*[\p{sc=Cyrillic}\p{sc=Greek}]|[\p{sc=Cyrillic}\p{sc=Greek}]\p{M}*\p{sc=Latin}/u.test(name)) {
    return { ok: false, problem: `${quote(written)} mixes Latin with Cyrillic or Greek letters in one word` };
  }
  return { ok: true, value: name };
}

export const scalar = z.union([z.string(), z.number(), z.boolean()], 'expected a single value');

/** Text. YAML reads `007` as 7, so for a number this asks the reader for the characters that were typed. */
export const text = scalar.transform((written, context) =>
  typeof written === 'string' ? written : refuse(context, 'expected text', { params: { asTyped: true } }),
);

/** What a file is called, for people. */
export const title = text.pipe(z.string().normalize().min(1).max(200));

export const name = text.transform(reading(checkName));

const numeral = (expected: string) => z.union([z.number(), z.string()], `expected ${expected}`);

/** Narrow it with `number.pipe(z.number().max(1))`. */
export const number = numeral('a number').transform(reading(toNumber));
export const positive = number.pipe(z.number().positive());
export const nonnegative = number.pipe(z.number().nonnegative());
/** A whole number from 1. */
export const count = number.pipe(z.int().positive());
export const coordinate = number.pipe(z.number().min(-MAX_COORDINATE).max(MAX_COORDINATE));

export const flag = z.union([z.boolean(), z.string()], 'expected true or false').transform(reading(toFlag));

/** Milliseconds. */
export const duration = numeral('a duration such as 30s').transform(reading(toDuration));
export const positiveDuration = duration.pipe(z.number().positive());

/** Milliseconds since 1970. */
export const time = numeral('a date and time').transform(reading(toTime));

/** One of some words, in any letter case. */
export function oneOf<const Word extends string>(words: readonly Word[]): Field<Word> {
  const known = new Names(words);
  return z
    .union([z.string()], `expected one of ${words.join(', ')}`)
    .meta({ enum: [...words] })
    .transform(
      (written, context) =>
        (known.find(written) as Word | undefined) ??
        refuse(context, `${quote(written)} is not allowed here${suggest(written, words)}`),
    );
}

/** One of several forms of a map. Left alone, zod blames the first form whose only fault is an unknown key. */
export function either<const Forms extends readonly z.ZodType[]>(forms: Forms, expected?: string): z.ZodUnion<Forms> {
  const final = (form: z.ZodType): z.ZodType =>
    form.check(({ issues }) => {
      for (const issue of issues) Object.assign(issue, { continue: undefined });
    });
  return z.union(forms.map(final) as unknown as Forms, expected);
}

/** A list, where a single item needs no brackets. */
export function list<T>(item: Field<T>): Field<T[]> {
  return z.union([z.array(item), item.transform((only) => [only])]);
}

/** A map from names to values. */
export function table<T>(value: Field<T>): Field<Record<string, T>> {
  return z.record(z.string(), value).transform((written, context) => {
    const entries: Record<string, T> = {};
    for (const [key, entry] of Object.entries(written)) {
      const checked = checkName(key);
      if (!checked.ok) refuse(context, checked.problem, { path: [key] });
      else if (Object.hasOwn(entries, checked.value)) refuse(context, 'this name appears twice', { path: [key] });
      else entries[checked.value] = entry;
    }
    return entries;
  });
}

export const point = z.strictObject({
  x: coordinate,
  y: coordinate,
  z: coordinate.optional(),
  yaw: number.optional(),
  frame: name.optional(),
});

export const literal = z.union([scalar, point]);

/** The value of one argument, of any type. */
export const argValue = z.union([scalar, point, z.array(literal)]);

/** The object without its undefined keys, which JSON cannot hold. */
export function defined<T extends object>(value: T): T {
  const kept = {} as T;
  for (const key in value) if (value[key] !== undefined) kept[key] = value[key];
  return kept;
}

export function isEmpty(value: unknown): boolean {
  return value === undefined || (isObject(value) && Object.keys(value).length === 0);
}
