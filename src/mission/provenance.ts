import { isDeepStrictEqual } from 'node:util';
import type { Action } from '../world/action.ts';
import type { TrustedSource } from '../world/site.ts';
import type { UntrustedSource } from '../world/state.ts';
import type { Request } from './request.ts';

export type Label = 'mission' | TrustedSource | UntrustedSource | 'model';
/** By argument. */
export type Provenance = Readonly<Record<string, Label>>;

/** Which of the listed sources gave this argument its value, if any did. */
export function trustedSource(
  sources: readonly TrustedSource[],
  arg: string,
  { action, answers, now, state }: Request,
): TrustedSource | undefined {
  const value = action.args[arg];
  if (value === undefined) return undefined;
  const answered = answers.filter(
    (answer) =>
      answer.action === action.action &&
      answer.arg === arg &&
      now < answer.expires &&
      isDeepStrictEqual(answer.value, value),
  );
  return sources.find((source) =>
    source === 'state'
      ? isDeepStrictEqual(state[arg], value)
      : answered.some((answer) => answer.sources.includes(source)),
  );
}

const KEPT = 32;
const KEPT_LENGTH = 16_384;
/** Enough to explain a denial, however long a route is. */
const SEARCHED = 8;

/** `Station 103` and `station-103` read alike. A decimal point stays inside its number. */
function wordsOf(text: string): string {
  const words = text
    .normalize('NFKC')
    .toLowerCase()
    .match(/\d+(?:\.\d+)?|[\p{L}\p{M}]+/gu);
  return ` ${words?.join(' ') ?? ''} `;
}

function mentions(text: string, value: unknown): boolean {
  if (Array.isArray(value)) return value.slice(0, SEARCHED).some((item) => mentions(text, item));
  if (typeof value === 'object' && value !== null) {
    const { x, y } = value as Record<string, unknown>;
    return typeof x === 'number' && typeof y === 'number' && mentions(text, x) && mentions(text, y);
  }
  const words = wordsOf(String(value));
  return words.length > 2 && text.includes(words);
}

/** The latest text from untrusted channels. It explains where a value came from, and never grants anything. */
export class Observations {
  readonly #latestFirst: { readonly source: UntrustedSource; readonly words: string }[] = [];

  add(source: UntrustedSource, text: string): void {
    const words = wordsOf(text.slice(0, KEPT_LENGTH));
    const repeat = this.#latestFirst.findIndex((seen) => seen.source === source && seen.words === words);
    if (repeat >= 0) this.#latestFirst.splice(repeat, 1);
    if (this.#latestFirst.unshift({ source, words }) > KEPT) this.#latestFirst.pop();
  }

  /** The arguments whose values were seen, each with the channel that showed it last. */
  origins(args: Action['args']): Record<string, UntrustedSource> | undefined {
    if (this.#latestFirst.length === 0) return undefined;
    const origins = Object.entries(args)
      .slice(0, SEARCHED)
      .flatMap(([arg, value]) => {
        const seen = this.#latestFirst.find(({ words }) => mentions(words, value));
        return seen ? [[arg, seen.source] as const] : [];
      });
    return origins.length > 0 ? Object.fromEntries(origins) : undefined;
  }
}
