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
      `unknown key ${quote(key)}${/^\w+:[^ ]/.test(key) ? '; put a plain space after the colon' : suggest(key, known)}`;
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
  return (
    issue.code === 'invalid_type' ||
    (issue.code === 'invalid_union' && issue.errors.length > 0 && issue.errors.every(hasOtherKind))
  );
}
const hasOtherKind = (issues: readonly Issue[]): boolean => issues.some(isOtherKind);

/** How far a form is from what was written. A key that it does not know counts most, unless it is a near miss. */
function weight(complaints: readonly Complaint[], depth: number): number {
  return complaints.reduce((sum, { path, message, asTyped }) => {
    const foreign = path.length === depth + 1 && message.startsWith('unknown key');
    if (foreign) return sum + (message.includes('did you mean') ? 1e4 : 1e5);
    return asTyped ? sum : sum + 1;
  }, 0);
}

/** What a value of another kind should have been. */
function expected(issue: Issue): string[] {
  if (issue.code !== 'invalid_union' || issue.message.startsWith('expected')) return [issue.message.slice(9)];
  return [...new Set(issue.errors.flatMap((form) => form.filter(isOtherKind).flatMap(expected)))];
}

/** One complaint for each fault. Of a union's forms, only the nearest to what was written speaks. */
export function complaintsOf(issues: readonly Issue[], base: Path = []): Complaint[] {
  return issues.flatMap((issue): Complaint[] => {
    const path = [...base, ...issue.path];
    if (issue.code === 'unrecognized_keys') {
      return issue.message.split('\n').map((message, at) => ({ path: [...path, issue.keys[at] ?? ''], message }));
    }
    if (!isOtherKind({ ...issue, path: [] })) {
      const forms = issue.code === 'invalid_union' ? issue.errors.filter((form) => !hasOtherKind(form)) : [];
      const [nearest] = forms
        .map((form) => complaintsOf(form, path))
        .sort((a, b) => weight(a, path.length) - weight(b, path.length));
      const asTyped = issue.code === 'custom' && issue.params?.asTyped === true;
      return nearest ?? [{ path, message: issue.message, asTyped }];
    }
    const message = `expected ${expected(issue).join(' or ')}`;
    if (issue.input === undefined) return [{ path, message: `missing; ${message}` }];
    return [{ path, message: issue.input === null ? `empty; ${message}` : `${message}, not ${kindOf(issue.input)}` }];
  });
}
