import { InputError } from '../../world/input-error.ts';
import { quote } from '../../world/names.ts';
import type { Site } from '../../world/site.ts';
import { itemsOf } from './grounding.ts';
import type { Template } from './templates.ts';
import { cuesOf, FILLERS, wordsOf } from './words.ts';

/** The words of a request, against which a model's values are checked. Each word can stand behind one value. */
export class Evidence {
  readonly #words: readonly string[];
  readonly #spent = new Set<number>();

  constructor(request: string) {
    this.#words = wordsOf(request);
  }

  /** What is left of a field's value once only the operator's words count. */
  quote(value: string, key: string, template: Template): string {
    const { fields = {} } = template;
    const type = fields[key]?.type;
    const mine = cuesOf(template, key);
    const rivals = Object.keys(fields).filter((other) => other !== key && fields[other]?.type === type);
    // "From the store" cannot be a destination, whatever the model says.
    const foreign = rivals.flatMap((other) => cuesOf(template, other)).filter((cue) => !mine.includes(cue));
    const items = type === 'places' ? itemsOf(value) : [value];
    const quoted = items.map((item) =>
      this.#spend(
        wordsOf(item).filter((word) => !FILLERS.has(word)),
        foreign,
      ),
    );
    return quoted.filter(Boolean).join(', ');
  }

  /** A name or a number that the model passed over means that the draft would not be what was asked for. */
  checkNothingIsLeftOut({ places, regions, objects = [] }: Site): void {
    const numbers = this.#words.filter((word) => /^\d/.test(word));
    const isLost = (name: string): boolean => {
      const words = wordsOf(name);
      const mentions = this.#find(words);
      return mentions.length > 0 && !mentions.some((at) => this.#spent.has(at + words.length - 1));
    };
    const lost = [...Object.keys({ ...places, ...regions }), ...objects, ...numbers].find(isLost);
    if (lost === undefined) return;
    throw new InputError(
      `The request mentions ${quote(lost)}, but the model found no use for it. Say what it is for, in other words.`,
    );
  }

  #find(run: readonly string[]): number[] {
    return [...this.#words.keys()].filter((at) => run.every((word, offset) => this.#words[at + offset] === word));
  }

  /** The longest stretch of the words that stands in the request; nothing if it is spent, or follows a foreign cue. */
  #spend(words: readonly string[], foreign: readonly string[]): string {
    const cueAt = (at: number): string => this.#words.slice(0, at).findLast((word) => !FILLERS.has(word)) ?? '';
    for (let length = Math.min(words.length, this.#words.length); length > 0; length--) {
      for (let start = 0; start + length <= words.length; start++) {
        const run = words.slice(start, start + length);
        // An "a" by itself is the article, not the end of "medicine-a".
        const places = run.join() === 'a' ? [] : this.#find(run);
        if (places.length === 0) continue;
        const at = places.find(
          (at) => !foreign.includes(cueAt(at)) && run.every((_, offset) => !this.#spent.has(at + offset)),
        );
        if (at === undefined) return '';
        for (const offset of run.keys()) this.#spent.add(at + offset);
        return run.join(' ');
      }
    }
    return '';
  }
}
