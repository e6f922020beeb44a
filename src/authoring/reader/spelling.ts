import { quote } from '../../world/names.ts';

/** The name that a person means by some text: one Unicode form, and `Station 101` is `station-101`. */
export function toName(text: string): string {
  const name = text.trim().normalize('NFC');
  return /\s/.test(name) ? name.toLowerCase().replace(/[\s-]+/g, '-') : name;
}

/** What is left of a name when case, Unicode form and the kind of separator are set aside. */
export function fold(text: string): string {
  return text
    .trim()
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s_\p{Pd}]+/gu, '-');
}

/** Edits between two words, a swap of neighbours counting as one. */
export function editsBetween(a: string, b: string): number {
  let before: number[] = [];
  let last = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let row = 1; row <= a.length; row++) {
    const next = [row];
    for (let column = 1; column <= b.length; column++) {
      const swapped = a[row - 1] === b[column - 2] && a[row - 2] === b[column - 1];
      next[column] = Math.min(
        (last[column] as number) + 1,
        (next[column - 1] as number) + 1,
        (last[column - 1] as number) + (a[row - 1] === b[column - 1] ? 0 : 1),
        swapped ? (before[column - 2] ?? Infinity) + 1 : Infinity,
      );
    }
    [before, last] = [last, next];
  }
  return last[b.length] as number;
}

/** The end of a message about an unknown word: the nearest known ones, or else a short list of them. */
export function suggest(word: string, known: Iterable<string>): string {
  const all = [...known];
  const wanted = fold(word).slice(0, 128);
  let fewest = Math.min(3, Math.max(1, Math.floor(wanted.length / 3)));
  let nearest: string[] = [];
  for (const name of all) {
    if (Math.abs(name.length - wanted.length) > fewest) continue;
    const edits = editsBetween(wanted, fold(name));
    if (edits < fewest) [fewest, nearest] = [edits, []];
    if (edits === fewest) nearest.push(name);
  }
  if (nearest.length > 0) return `; did you mean ${nearest.slice(0, 3).map(quote).join(' or ')}?`;
  if (all.length === 0) return '';
  return `; expected one of ${all.slice(0, 20).join(', ')}${all.length > 20 ? ', …' : ''}`;
}

/** Known names, found by any spelling that fits exactly one of them. */
export class Names {
  readonly #exact: ReadonlySet<string>;
  #folded: Map<string, string | undefined> | undefined;

  constructor(names: Iterable<string>) {
    this.#exact = new Set(names);
  }

  find(text: string): string | undefined {
    if (this.#exact.has(text)) return text;
    if (this.#exact.has(text.normalize('NFC'))) return text.normalize('NFC');
    if (!this.#folded) {
      this.#folded = new Map();
      for (const name of this.#exact) this.#folded.set(fold(name), this.#folded.has(fold(name)) ? undefined : name);
    }
    return this.#folded.get(fold(text));
  }

  /** The known spelling. An unknown name is noted as a fault at `where`, and given back as it is. */
  read(what: string, text: string, where: { fault(message: string): void }): string {
    const found = this.find(text);
    if (found === undefined) where.fault(this.unknown(what, text));
    return found ?? text;
  }

  unknown(what: string, text: string): string {
    return `unknown ${what} ${quote(text)}${suggest(text, this.#exact)}`;
  }
}
