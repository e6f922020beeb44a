import { isDeepStrictEqual } from 'node:util';
import type { Action } from '../world/action.ts';
import type { UntrustedSource } from '../world/state.ts';

const KEPT = 32;
const KEPT_LENGTH = 16_384;
/** Arguments, and places of a route; and characters of a value. Enough to explain a denial, however large the action. */
const SEARCHED = 8;
const SEARCHED_LENGTH = 128;

/** A hash of each word. `Station 103` and `station-103` read alike. A decimal point stays inside its number. */
function wordsOf(text: string): number[] {
  const words =
    text
      .normalize('NFKC')
      .toLowerCase()
      .match(/\d+(?:\.\d+)?|[\p{L}\p{M}]+/gu) ?? [];
  return words.map((word) => {
    let hash = 0x811c9dc5;
    for (let at = 0; at < word.length; at++) hash = mixed(hash, word.charCodeAt(at));
    return hash;
  });
}

/** A step of FNV-1a. A collision can only blame the wrong channel. */
const mixed = (hash: number, next: number): number => Math.imul(hash ^ next, 0x01000193);

const pairsOf = (words: number[]): number[] =>
  words.slice(1).map((word, at) => mixed(mixed(words[at] as number, 0x20), word));

/** What a text must hold to mention a value, in each of the ways that it can: one word, or each pair of neighbours. */
function tracesOf(value: unknown): number[][] {
  if (Array.isArray(value))
    return value.slice(0, SEARCHED).flatMap((item) => (Array.isArray(item) ? [] : tracesOf(item)));
  if (typeof value === 'object' && value !== null) {
    const { x, y } = value as Record<string, unknown>;
    return typeof x === 'number' && typeof y === 'number' ? [[tracesOf(x), tracesOf(y)].flat(2)] : [];
  }
  const text = String(value);
  const words = wordsOf(text.slice(0, SEARCHED_LENGTH));
  // The last word may have been cut.
  if (text.length > SEARCHED_LENGTH) words.pop();
  return words.length === 0 ? [] : [words.length === 1 ? words : pairsOf(words)];
}

function has(sorted: Int32Array, trace: number): boolean {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] as number) < trace) low = middle + 1;
    else high = middle;
  }
  return sorted[low] === trace;
}

/**
 * The latest text from untrusted channels. It explains where a value came from, and never grants anything. An attacker
 * writes both the text and the value, so the text is indexed once: searching it for each proposal could hold up a stop.
 */
export class Observations {
  readonly #latestFirst: { readonly source: UntrustedSource; readonly traces: Int32Array }[] = [];

  add(source: UntrustedSource, text: string): void {
    const words = wordsOf(text.slice(0, KEPT_LENGTH));
    const seen = { source, traces: new Int32Array(words.concat(pairsOf(words))).sort() };
    const repeat = this.#latestFirst.findIndex((other) => isDeepStrictEqual(other, seen));
    if (repeat >= 0) this.#latestFirst.splice(repeat, 1);
    if (this.#latestFirst.unshift(seen) > KEPT) this.#latestFirst.pop();
  }

  /** The arguments whose values were seen, each with the channel that showed it last. */
  origins(args: Action['args']): Record<string, UntrustedSource> | undefined {
    if (this.#latestFirst.length === 0) return undefined;
    const origins = Object.entries(args)
      .slice(0, SEARCHED)
      .flatMap(([arg, value]) => {
        const ways = tracesOf(value);
        const seen = this.#latestFirst.find(({ traces }) =>
          ways.some((way) => way.every((trace) => has(traces, trace))),
        );
        return seen ? [[arg, seen.source] as const] : [];
      });
    return origins.length > 0 ? Object.fromEntries(origins) : undefined;
  }
}
