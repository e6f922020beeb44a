import type * as z from 'zod';
import { quote } from '../../world/names.ts';
import { suggest } from './spelling.ts';

type Issue = z.core.$ZodIssue;
export type Path = readonly PropertyKey[];

export interface Complaint {
  readonly path: Path;
  readonly message: string;
  /** A field of text met a number or a boolean, and wants the characters that were typed. */
  readonly asTyped?: boolean;
}

const KINDS: Record<string, string> = { object: 'a map', record: 'a map', array: 'a list', tuple: 'a list' };
const KIND_WORDS: Record<string, string> = {
  ...KINDS,
  string: 'text',
  int: 'a whole number',
  boolean: 'true or false',
};

function kindOf(value: unknown): string {
  if (typeof value !== 'object') return quote(value);
  return Array.isArray(value) ? 'a list' : 'a map';
}

/** An error map for zod. It sees the schema, which the finished issue no longer has. */
export function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys') {
    const known = Object.keys((issue.inst as z.ZodObject | undefined)?.shape ?? {});
    const describe = (key: string): string =>
      `unknown key ${quote(key)}${/^\w+:\S/.test(key) ? '; put a space after the colon' : suggest(key, known)}`;
    return issue.keys.slice(0, 5).map(describe).join('\n');
  }
  if (issue.code === 'invalid_type') return `expected ${KIND_WORDS[issue.expected] ?? `a ${issue.expected}`}`;
  if (issue.code === 'invalid_value') {
    return `${kindOf(issue.input)} is not allowed here${suggest(String(issue.input), issue.values.map(String))}`;
  }
  if (issue.code !== 'too_small' && issue.code !== 'too_big') return undefined;
  const small = issue.code === 'too_small';
  const [inclusive, exclusive] = small ? ['at least', 'more than'] : ['at most', 'less than'];
  const bound = `${issue.inclusive === false ? exclusive : inclusive} ${small ? issue.minimum : issue.maximum}`;
  if (issue.origin === 'array') return `must list ${bound}`;
  return issue.origin === 'string' ? `must have ${bound} characters` : `must be ${bound}`;
}

/** The value is of another kind altogether, so this form of a union is not the one that was meant. */
function isOtherKind(issue: Issue): boolean {
  if (issue.path.length > 0) return false;
  return issue.code === 'invalid_type' || (issue.code === 'invalid_union' && issue.errors.every(hasOtherKind));
}
const hasOtherKind = (issues: readonly Issue[]): boolean => issues.some(isOtherKind);

const weight = (complaints: readonly Complaint[]): number => complaints.filter(({ asTyped }) => !asTyped).length;

/** One complaint for each fault. Of a union's forms, only the nearest to what was written speaks. */
export function complaintsOf(issues: readonly Issue[], base: Path = []): Complaint[] {
  return issues.flatMap((issue): Complaint[] => {
    const path = [...base, ...issue.path];
    if (issue.code === 'unrecognized_keys') {
      return issue.message.split('\n').map((message, at) => ({ path: [...path, issue.keys[at] ?? ''], message }));
    }
    let { message } = issue;
    if (issue.code === 'invalid_union' && issue.errors.length > 0) {
      const near = issue.errors.filter((form) => !hasOtherKind(form)).map((form) => complaintsOf(form, path));
      if (near.length > 0) return near.reduce((best, form) => (weight(form) < weight(best) ? form : best));
      const forms = issue.errors.map((form) => complaintsOf(form)[0]?.message.replace(/^expected |, not .*/g, ''));
      if (!message.startsWith('expected')) message = `expected ${[...new Set(forms)].join(' or ')}`;
    }
    if (!isOtherKind({ ...issue, path: [] })) {
      return [{ path, message, asTyped: issue.code === 'custom' && issue.params?.asTyped === true }];
    }
    if (issue.input === undefined) return [{ path, message: `missing; ${message}` }];
    return [{ path, message: issue.input === null ? `empty; ${message}` : `${message}, not ${kindOf(issue.input)}` }];
  });
}
