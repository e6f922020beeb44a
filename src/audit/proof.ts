import { type Hash, isHash, nodeHash } from './tree.ts';

/** The leaves from `start` up to, but not including, `end`. Leaves count from 0, so record 1 is leaf 0. */
export interface Range {
  readonly start: number;
  readonly end: number;
}

/** A signed or otherwise trusted statement of a tree. */
export interface TreeHead {
  readonly size: number;
  readonly root: Hash;
}

/** The largest power of two that is less than `width`: where RFC 6962 splits a tree. */
export function splitOf(width: number): number {
  let split = 1;
  while (split * 2 < width) split *= 2;
  return split;
}

/** Walks down from the root towards a leaf until `arrived`. Gives the node reached, and the siblings from there up. */
function descend(leaf: number, size: number, arrived: (node: Range) => boolean): { node: Range; siblings: Range[] } {
  const siblings: Range[] = [];
  let node: Range = { start: 0, end: size };
  while (!arrived(node)) {
    const middle = node.start + splitOf(node.end - node.start);
    const [left, right] = [
      { start: node.start, end: middle },
      { start: middle, end: node.end },
    ];
    siblings.unshift(leaf < middle ? right : left);
    node = leaf < middle ? left : right;
  }
  return { node, siblings };
}

const isBetween = (low: number, value: number, high: number): boolean =>
  Number.isSafeInteger(value) && Number.isSafeInteger(high) && low <= value && value <= high;

/** RFC 6962, section 2.1.1: the subtrees whose hashes prove that a leaf is in a tree. */
export function inclusionPath(leaf: number, size: number): Range[] {
  if (!isBetween(0, leaf, size - 1)) throw new RangeError(`a tree of ${size} leaves has no leaf ${leaf}`);
  return descend(leaf, size, ({ start, end }) => end - start === 1).siblings;
}

/** RFC 6962, section 2.1.2: the subtrees whose hashes prove that a tree begins with an older one. */
export function consistencyPath(older: number, size: number): Range[] {
  if (!isBetween(0, older, size)) throw new RangeError(`a tree of ${size} leaves cannot follow one of ${older}`);
  if (older === 0) return [];
  const { node, siblings } = descend(older - 1, size, ({ end }) => end === older);
  // When the older tree is one whole subtree, the checker has its hash already.
  return node.start === 0 ? siblings : [node, ...siblings];
}

export function checkInclusion(index: number, leaf: Hash, proof: readonly Hash[], tree: TreeHead): boolean {
  if (!isBetween(0, index, tree.size - 1)) return false;
  const path = inclusionPath(index, tree.size);
  if (proof.length !== path.length || ![leaf, ...proof].every(isHash)) return false;
  const root = path.reduce((node, sibling, at) => {
    const other = proof[at] as Hash;
    return sibling.start < index ? nodeHash(other, node) : nodeHash(node, other);
  }, leaf);
  return root === tree.root;
}

/** Every tree begins with the empty one, so a proof of that says nothing, and is refused. */
export function checkConsistency(older: TreeHead, proof: readonly Hash[], newer: TreeHead): boolean {
  if (!isBetween(1, older.size, newer.size)) return false;
  const path = consistencyPath(older.size, newer.size);
  if (proof.length !== path.length || !proof.every(isHash)) return false;
  let [oldRoot, newRoot] = [older.root, older.root];
  for (const [at, { start, end }] of path.entries()) {
    const other = proof[at] as Hash;
    if (end === older.size) [oldRoot, newRoot] = [other, other];
    else if (start < older.size) [oldRoot, newRoot] = [nodeHash(other, oldRoot), nodeHash(other, newRoot)];
    else newRoot = nodeHash(newRoot, other);
  }
  return oldRoot === older.root && newRoot === newer.root;
}
