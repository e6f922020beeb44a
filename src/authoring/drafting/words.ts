import { toDuration, toNumber } from '../reader/quantities.ts';
import type { Template, Templates } from './templates.ts';

/** A template, with the operator's own words for each field that they mentioned. */
export interface Task {
  readonly template: string;
  readonly phrases: Readonly<Record<string, string>>;
}

const NUMBER_WORDS = 'zero one two three four five six seven eight nine ten eleven twelve'.split(' ');
const TIMES: Readonly<Record<string, string>> = { once: '1 times', twice: '2 times', thrice: '3 times' };

/** Lower-case words and numbers. A comma stays, since it parts the items of a list. */
export function wordsOf(text: string): string[] {
  const words =
    text
      .normalize('NFKC')
      .toLowerCase()
      .match(/\d+(?:\.\d+)?|[\p{L}\p{M}]+(?:['’]\p{L}+)?|[,;]/gu) ?? [];
  return words.flatMap((word) => {
    if (NUMBER_WORDS.includes(word)) return String(NUMBER_WORDS.indexOf(word));
    return Object.hasOwn(TIMES, word) ? (TIMES[word] as string).split(' ') : word;
  });
}

export const FILLERS = new Set(['the', 'an', 'my', 'our', 'its', 'your', 'please']);

export interface Terms {
  /** What is left of the request. */
  readonly rest: string;
  readonly speed?: number;
  readonly validFor?: number;
}

const SPEED = /(?:\b(?:at up to|at most|at|under|below|up to|no faster than|no more than)\s+)*(\d*[.,]?\d+)\s*m\/s\b/i;
const LASTING = /\b(?:valid for|for|within|in)\s+(?:the next\s+)?(\d+(?:[.,]\d+)?\s*(?:minutes?|mins?|hours?|h))\b/i;

/** Takes out the speed and the time allowed. They are read here, so that no model can change a number. */
export function termsOf(request: string): Terms {
  const [speed, lasting] = [toNumber(SPEED.exec(request)?.[1] ?? ''), toDuration(LASTING.exec(request)?.[1] ?? '')];
  const rest = (speed.ok ? request.replace(SPEED, ' ') : request).replace(LASTING, (whole) =>
    lasting.ok ? ' ' : whole,
  );
  return { rest, speed: speed.ok ? speed.value : undefined, validFor: lasting.ok ? lasting.value : undefined };
}

const partsOf = (pattern: string): string[] => pattern.match(/[[\]]|\{.*?\}|[^\s[\]{]+/g) ?? [];
const choicesOf = (part: string): string[] => part.split('|').map((choice) => wordsOf(choice).join(' '));

function compile(pattern: string, { fields = {} }: Template): [RegExp, string[]] {
  const keys: string[] = [];
  const source = partsOf(pattern).map((part) => {
    if (part === '[' || part === ']') return part === '[' ? '(?:' : ')?';
    if (!part.startsWith('{')) return `(?:${choicesOf(part).join('|').replaceAll('.', '\\.')}) `;
    keys.push(part.slice(1, -1));
    return fields[part.slice(1, -1)]?.type === 'number' ? '([\\d.]+) ' : '(.+?) ';
  });
  return [new RegExp(`^${source.join('')}$`, 'u'), keys];
}

/** The words that come just before a field in the ways to ask for its template, such as `from` for a source. */
export function cuesOf({ say }: Template, key: string): string[] {
  return say.flatMap((pattern) => {
    const parts = partsOf(pattern).filter((part) => part !== '[' && part !== ']');
    const before = parts[parts.indexOf(`{${key}}`) - 1];
    return before === undefined || before.startsWith('{') ? [] : choicesOf(before);
  });
}

const NEXT = / (?:, )?(?:and )?(?:then|afterwards|after that|finally) | ; | (?:, )?and (?=return |go |come |head )/;

/** Reads a request by the templates' own patterns. Nothing unless every clause fits one. */
export function matchTasks(request: string, templates: Templates): Task[] | undefined {
  const clauses = wordsOf(request)
    .filter((word) => word !== 'please')
    .join(' ')
    .split(NEXT);
  const tasks = clauses.map((clause) => bestFit(`${clause.replace(/^[, ]+|[, ]+$/g, '')} `, templates));
  return tasks.every((task) => task !== undefined) ? tasks : undefined;
}

/** Of the patterns that fit, the one that accounts for most of the clause by its own words. */
function bestFit(clause: string, templates: Templates): Task | undefined {
  let best: Task | undefined;
  let least = Infinity;
  for (const [name, template] of Object.entries(templates)) {
    for (const [pattern, keys] of template.say.map((way) => compile(way, template))) {
      const found = pattern.exec(clause)?.slice(1);
      const left = found?.join('').length ?? Infinity;
      if (!found || left >= least) continue;
      const phrases = Object.fromEntries(keys.flatMap((key, at) => (found[at] ? [[key, found[at]]] : [])));
      [best, least] = [{ template: name, phrases }, left];
    }
  }
  return best;
}
