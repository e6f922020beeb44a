import { recordStart } from './chain.ts';
import type { TreeHead } from './proof.ts';
import { type Head, leafHash, Tree } from './tree.ts';

/** What something outside the records says of the first `size` of them. */
export interface Claim extends TreeHead {
  /** Who says so, such as "the anchor". */
  readonly by: string;
  /** Whoever could change the records could change this too, so it can accuse them and cannot vouch for them. */
  readonly unsigned?: boolean;
}

export interface Fault {
  /** The first record at which the log is seen to be wrong. */
  readonly record: number;
  /** The first record that nothing vouches for: whoever can rewrite the links could have started there. */
  readonly earliest: number;
  readonly message: string;
}

/** The number that a record gives itself. */
export function seqOf(text: string): number | undefined {
  const seq = /^\{"v":\d+,"seq":(\d{1,15}),"prev":"/.exec(text)?.[1];
  return seq === undefined ? undefined : Number(seq);
}

/** Checks records one by one, in constant memory, with no secret. */
export class Verifier {
  readonly #tree: Tree;
  /** Largest first. */
  readonly #claims: Claim[];
  #vouched: number;
  #fault: Fault | undefined;
  /** Something is wrong, and the next record will tell which one to blame. */
  #blame: ((next: string | undefined) => Fault) | undefined;

  /** Claims about less than `start` cannot be checked from there, and are ignored. */
  constructor(start: Head, claims: readonly Claim[]) {
    this.#tree = new Tree(start);
    this.#claims = claims.filter(({ size }) => size >= start.size).sort((a, b) => b.size - a.size);
    this.#vouched = start.size;
    this.#checkClaims();
  }

  /** Returns false once a fault is known, after which more records change nothing. */
  add(text: string): boolean {
    if (this.#fault) return false;
    if (this.#blame) this.#fault = this.#blame(text);
    else if (this.#follows(text)) {
      this.#tree.add(leafHash(text));
      this.#checkClaims();
    } else this.#explain(text);
    return !this.#fault;
  }

  /** Call it after the last record. */
  finish(): Fault | undefined {
    return this.#fault ?? this.#blame?.(undefined) ?? this.#truncation();
  }

  #follows(text: string): boolean {
    return text.startsWith(recordStart(this.#tree.size + 1, this.#tree.last));
  }

  #at(record: number, message: string): Fault {
    return { record, earliest: Math.min(record, this.#vouched + 1), message };
  }

  #checkClaims(): void {
    const { size } = this.#tree;
    while (this.#claims.at(-1)?.size === size) {
      const { root, by, unsigned } = this.#claims.pop() as Claim;
      if (root === this.#tree.root()) {
        if (!unsigned) this.#vouched = size;
        continue;
      }
      const rewritten = `the log was rewritten from some record between ${Math.min(size, this.#vouched + 1)} and ${size}`;
      this.#blame = (next) => {
        if (next === undefined) return this.#at(size, `record ${size} was changed, or ${rewritten}: ${by} disagrees`);
        return this.#at(size, `${this.#follows(next) ? rewritten : `record ${size} was changed`}: ${by} disagrees`);
      };
      return;
    }
  }

  /** The text is not the record that should come next. */
  #explain(text: string): void {
    const { size, last } = this.#tree;
    const [due, found] = [size + 1, seqOf(text)];
    if (found === undefined) this.#fault = this.#at(due, `record ${due} is damaged, or something else is in its place`);
    else if (found === size && leafHash(text) !== last) {
      this.#fault = this.#at(size, `two different records are numbered ${size}`);
    } else if (found !== due) {
      this.#fault = this.#at(due, `record ${due} is missing or out of order: record ${found} is in its place`);
    } else {
      // The link is broken, so one of its two ends was changed. If the next link holds, it was the earlier one.
      const [earlier, later] = [size, due].map((seq) => this.#at(seq, `record ${seq} was changed`)) as [Fault, Fault];
      this.#blame = (next) => {
        if (this.#vouched === size) return later;
        if (next === undefined) return this.#at(size, `record ${size} was changed, or the link to it in record ${due}`);
        return next.startsWith(recordStart(due + 1, leafHash(text))) ? earlier : later;
      };
    }
  }

  #truncation(): Fault | undefined {
    const [claim] = this.#claims;
    const { size } = this.#tree;
    return claim && this.#at(size + 1, `the log ends after ${size} records, and ${claim.by} saw ${claim.size}`);
  }
}
