import { createRequire } from 'node:module';
import { EVENT_ID, type Event, parseEvents, YAMLException } from 'js-yaml';
import type { YAMLError } from 'yaml';
import { MAX_DEPTH } from '../../world/strict-json.ts';

// js-yaml reads several times faster than the yaml package, which is asked only about text that js-yaml refuses:
// it is better at saying where the fault is, and knows what people write although YAML 1.2 forbids it.

type Yaml = typeof import('yaml');

export const TOO_DEEP = `values are nested more than ${MAX_DEPTH} deep`;

const CAUSES: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'this line is indented with a tab; YAML needs spaces',
  MULTIPLE_DOCS: 'a second document starts here; a file holds one',
  RESOURCE_EXHAUSTION: TOO_DEEP,
  BLOCK_AS_IMPLICIT_KEY: 'check the indentation here, and put quotes around text that holds ": "',
};

/** Slips that the parser would describe in its own terms. */
const SLIPS: readonly (readonly [RegExp, string])[] = [
  [/^\s*```/, 'this is a Markdown fence; remove it'],
  [/^\s*\/[/*]/, 'a comment starts with #'],
  [/[\u00a0\u202f\u3000]/, 'this line holds a no-break or wide space; type a plain one'],
];

const invalid = (reason: string): string => `not valid YAML or JSON: ${reason.slice(0, 200)}`;

export interface Events {
  /** Of one document, or of none. */
  readonly events: readonly Event[];
  /** What their offsets point into. It has the lines of the text that was given. */
  readonly source: string;
}

/** Parses YAML 1.2. `fail` is given a line, from 1. */
export function eventsOf(text: string, fail: (line: number, message: string) => never): Events {
  const parsed = attempt(text);
  if ('events' in parsed) return parsed;
  if (parsed.reason.startsWith('nesting exceeded')) fail((parsed.mark?.line ?? 0) + 1, TOO_DEEP);

  const yaml = createRequire(import.meta.url)('yaml') as Yaml;
  // The library's own search for repeated keys takes quadratic time.
  const [error] = yaml.parseDocument(text, { uniqueKeys: false, prettyErrors: false }).errors;
  if (error) {
    const line = text.slice(0, error.pos[0]).split('\n').length;
    const slip = SLIPS.find(([pattern]) => pattern.test(text.split('\n')[line - 1] ?? ''));
    fail(line, slip?.[1] ?? CAUSES[error.code] ?? invalid(error.message));
  }
  const again = attempt(tidied(text, yaml));
  return 'events' in again ? again : fail((again.mark?.line ?? 0) + 1, invalid(again.reason));
}

/** People put a closing bracket right under its key, and line things up with tabs. No value and no line changes. */
function tidied(text: string, { Lexer, CST }: Yaml): string {
  const tokens = [...new Lexer().lex(text)];
  const tidy = (token: string, at: number): string => {
    if (tokens[at - 1] === CST.SCALAR) return token;
    if (token === CST.SCALAR || token === CST.DOCUMENT) return '';
    if (token === ']' || token === '}') return ` ${token}`;
    return CST.tokenType(token) === 'space' ? token.replaceAll('\t', ' ') : token;
  };
  return tokens.map(tidy).join('');
}

function attempt(source: string): Events | YAMLException {
  try {
    // The parser's count of levels is not that of the values, which are checked as they are built.
    const events = parseEvents(source, { maxDepth: 4 * MAX_DEPTH });
    const isOne = events.findLastIndex(({ type }) => type === EVENT_ID.DOCUMENT) <= 0;
    return isOne ? { source, events } : new YAMLException('expected one document');
  } catch (error) {
    if (error instanceof YAMLException) return error;
    throw error;
  }
}
