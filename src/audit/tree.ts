import { hash } from 'node:crypto';

/** A SHA-256 hash in standard base64, as checkpoints and witnesses write it. */
export type Hash = string;

/** All that is needed to go on from a log of `size` records. */
export interface Head {
  readonly size: number;
  /** The leaf hash of the last record. */
  readonly last: Hash;
  /** The roots of the tree's complete subtrees, largest first: one for each bit that is set in `size`. */
  readonly frontier: readonly Hash[];
}

/** RFC 6962, section 2.1: the hash of an empty tree. It is also the first record's `prev`. */
export const EMPTY_ROOT: Hash = hash('sha256', '', 'base64');
export const EMPTY_HEAD: Head = Object.freeze({ size: 0, last: EMPTY_ROOT, frontier: Object.freeze([]) });

/** Strict, since `nodeHash` trusts the length of what it is given. */
export function isHash(value: unknown): value is Hash {
  return typeof value === 'string' && /^[A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]=$/.test(value);
}

export function leafHash(text: string): Hash {
  return hash('sha256', `\0${text}`, 'base64');
}

const pair = Buffer.alloc(65, 1);

export function nodeHash(left: Hash, right: Hash): Hash {
  pair.write(left, 1, 32, 'base64');
  pair.write(right, 33, 32, 'base64');
  return hash('sha256', pair, 'base64');
}

/** The root over complete subtrees that are given from left to right. */
export function rootOf(subtrees: readonly Hash[]): Hash {
  return subtrees.length === 0 ? EMPTY_ROOT : subtrees.reduceRight((right, left) => nodeHash(left, right));
}

/** An RFC 6962 tree that grows leaf by leaf, in memory that is logarithmic in its size. */
export class Tree {
  #size: number;
  #last: Hash;
  readonly #frontier: Hash[];
  readonly #onNode: ((level: number, index: number, node: Hash) => void) | undefined;

  /** `onNode` hears of each subtree as it becomes complete: the `index`th of those with 2^`level` leaves. */
  constructor(head: Head, onNode?: (level: number, index: number, node: Hash) => void) {
    this.#size = head.size;
    this.#last = head.last;
    this.#frontier = [...head.frontier];
    this.#onNode = onNode;
  }

  get size(): number {
    return this.#size;
  }

  get last(): Hash {
    return this.#last;
  }

  add(leaf: Hash): void {
    let node = leaf;
    // Sizes pass 2^32, so no bit operators.
    for (let index = this.#size, level = 1; index % 2 === 1; level++) {
      node = nodeHash(this.#frontier.pop() as Hash, node);
      index = (index - 1) / 2;
      this.#onNode?.(level, index, node);
    }
    this.#frontier.push(node);
    this.#last = leaf;
    this.#size++;
  }

  root(): Hash {
    return rootOf(this.#frontier);
  }

  head(): Head {
    return { size: this.#size, last: this.#last, frontier: this.#frontier.slice() };
  }
}
