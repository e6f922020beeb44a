import { LOWEST_STORED_LEVEL, nodeKey } from './chain.ts';
import { checkConsistency, consistencyPath, inclusionPath, type Range, splitOf, type TreeHead } from './proof.ts';
import { EMPTY_HEAD, EMPTY_ROOT, type Hash, type Head, isHash, leafHash, nodeHash, rootOf, Tree } from './tree.ts';

/** The part of a store that proofs are read from. Nothing in it is trusted: a proof is checked against a root. */
export interface TreeSource {
  get(key: string): Promise<unknown>;
  read(first: number, limit: number): Promise<string[]>;
  span(): Promise<{ readonly first: number }>;
}

/** A hash depends on records that the store does not hold. */
export class MissingRecords extends Error {
  override readonly name = 'MissingRecords';
}

export function proveInclusion(source: TreeSource, leaf: number, size: number): Promise<Hash[]> {
  return hashesOf(source, inclusionPath(leaf, size));
}

export function proveConsistency(source: TreeSource, older: number, size: number): Promise<Hash[]> {
  return hashesOf(source, consistencyPath(older, size));
}

/** Whether the log that has this head begins with the older tree. It reads O(log n) values. */
export async function beginsWith(source: TreeSource, head: Head, older: TreeHead): Promise<boolean> {
  if (older.size === 0) return older.root === EMPTY_ROOT;
  if (older.size > head.size) return false;
  const proof = await proveConsistency(source, older.size, head.size);
  return checkConsistency(older, proof, { size: head.size, root: rootOf(head.frontier) });
}

/** The head that the log had at an earlier size. */
export async function headAt(source: TreeSource, size: number): Promise<Head> {
  if (size === 0) return EMPTY_HEAD;
  const [last, ...frontier] = await hashesOf(source, [lastLeafOf(size), ...frontierOf(size)]);
  return { size, last: last as Hash, frontier };
}

/** What a store must keep in place of the records up to a head, so that later proofs do not need them. */
export function nodesFor({ size, last, frontier }: Head): [string, Hash][] {
  const nodes = frontierOf(size).map((range, at): [string, Hash] => [keyOf(range), frontier[at] as Hash]);
  return [...nodes, [keyOf(lastLeafOf(size)), last]];
}

const lastLeafOf = (size: number): Range => ({ start: size - 1, end: size });
const keyOf = ({ start, end }: Range): string => nodeKey(Math.log2(end - start), start / (end - start));

function frontierOf(size: number): Range[] {
  const ranges: Range[] = [];
  for (let start = 0; start < size;) {
    const end = start + splitOf(size - start + 1);
    ranges.push({ start, end });
    start = end;
  }
  return ranges;
}

async function hashesOf(source: TreeSource, ranges: readonly Range[]): Promise<Hash[]> {
  const archived = (await source.span()).first - 1;

  async function hashOf({ start, end }: Range): Promise<Hash> {
    const width = end - start;
    if (start >= archived && width < 2 ** LOWEST_STORED_LEVEL) return hashRecords(source, { start, end });
    const stored = splitOf(width + 1) === width && (await source.get(keyOf({ start, end })));
    if (isHash(stored)) return stored;
    if (width === 1) throw new MissingRecords(`record ${end} has been archived`);
    const middle = start + splitOf(width);
    return nodeHash(await hashOf({ start, end: middle }), await hashOf({ start: middle, end }));
  }

  return Promise.all(ranges.map(hashOf));
}

async function hashRecords(source: TreeSource, { start, end }: Range): Promise<Hash> {
  const tree = new Tree(EMPTY_HEAD);
  for (const text of await source.read(start + 1, end - start)) tree.add(leafHash(text));
  if (tree.size !== end - start) throw new MissingRecords(`record ${start + tree.size + 1} is missing`);
  return tree.root();
}
