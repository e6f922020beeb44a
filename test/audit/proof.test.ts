import { expect, it, vi } from 'vitest';
import { checkConsistency, checkInclusion, consistencyPath, inclusionPath } from '../../src/audit/proof.ts';
import { beginsWith, headAt, nodesFor, proveConsistency, proveInclusion } from '../../src/audit/stored-tree.ts';
import { EMPTY_HEAD, leafHash } from '../../src/audit/tree.ts';
import { plainRoot, TestLog } from '../support/test-log.ts';

const log = await new TestLog().add(200);
const treeAt = (size, { texts } = log) => ({ size, root: plainRoot(texts.slice(0, size)) });
const WRONG = leafHash('wrong');
const pairs = Array.from({ length: 13 }, (_, size) => Array.from({ length: size }, (_, at) => [at, size])).flat();
const spans = (path) => path.map(({ start, end }) => `${start}-${end}`).join(' ');

/** Proofs that differ from this one in one place. */
const nearly = (proof) => [
  [...proof, WRONG],
  ...proof.flatMap((hash, at) => [proof.with(at, WRONG), proof.with(at, `${hash} `), proof.toSpliced(at, 1)]),
];

it("takes the paths of RFC 6962's example", () => {
  expect([0, 3, 4, 6].map((leaf) => spans(inclusionPath(leaf, 7)))).toEqual([
    '1-2 2-4 4-7',
    '2-3 0-2 4-7',
    '5-6 6-7 0-4',
    '4-6 0-4',
  ]);
  expect([0, 3, 4, 6, 7].map((older) => spans(consistencyPath(older, 7)))).toEqual([
    '',
    '2-3 3-4 0-2 4-7',
    '4-7',
    '4-6 6-7 0-4',
    '',
  ]);
});

it.each([
  [-1, 7],
  [8, 7],
  [0.5, 7],
  [1, 7.5],
  [1, Infinity],
])('has no proof for %d of %d', (part, size) => {
  expect(() => inclusionPath(part, size)).toThrow('has no leaf');
  expect(() => consistencyPath(part, size)).toThrow('cannot follow');
  expect(checkInclusion(part, WRONG, [], { size, root: WRONG })).toBe(false);
  expect(checkConsistency({ size: part, root: WRONG }, [], { size, root: WRONG })).toBe(false);
});

it('has no leaf at its own size, and takes no proof from the empty tree', () => {
  expect(() => inclusionPath(7, 7)).toThrow(RangeError);
  expect(checkInclusion(1, WRONG, [], { size: 1, root: WRONG })).toBe(false);
  expect(checkConsistency(treeAt(0), [], treeAt(0))).toBe(false);
});

it('accepts each proof of inclusion, and nothing near it', async () => {
  for (const [index, size] of [...pairs, [0, 200], [130, 199], [199, 200]]) {
    const [proof, leaf, tree] = [
      await proveInclusion(log.store, index, size),
      leafHash(log.texts[index]),
      treeAt(size),
    ];
    expect(checkInclusion(index, leaf, proof, tree)).toBe(true);
    expect(checkInclusion(index, WRONG, proof, tree) || checkInclusion(index + 1, leaf, proof, tree)).toBe(false);
    expect(nearly(proof).filter((other) => checkInclusion(index, leaf, other, tree))).toEqual([]);
  }
});

it('accepts each proof of consistency, and nothing near it', async () => {
  for (const [at, size] of [...pairs, [63, 200], [130, 199]]) {
    const [proof, older, newer] = [await proveConsistency(log.store, at + 1, size), treeAt(at + 1), treeAt(size)];
    expect(checkConsistency(older, proof, newer)).toBe(true);
    expect(checkConsistency({ ...older, root: WRONG }, proof, newer)).toBe(false);
    expect(checkConsistency(older, proof, { ...newer, root: WRONG })).toBe(false);
    expect(nearly(proof).filter((other) => checkConsistency(older, other, newer))).toEqual([]);
  }
});

it('knows which trees a log begins with', async () => {
  const begins = (tree) => beginsWith(log.store, log.head, tree);
  expect(await Promise.all([0, 1, 77, 200].map((size) => begins(treeAt(size))))).toEqual([true, true, true, true]);
  expect(await Promise.all([0, 77, 200, 201].map((size) => begins({ size, root: WRONG })))).toEqual([
    false,
    false,
    false,
    false,
  ]);
});

it('reads few records and values for a proof in a long log', async () => {
  const { store } = await new TestLog().add(5000);
  const [read, get] = [vi.spyOn(store, 'read'), vi.spyOn(store, 'get')];
  await proveInclusion(store, 1234, 5000);
  expect(read.mock.calls.reduce((sum, [, limit]) => sum + limit, 0)).toBe(63 + 8);
  expect(get).toHaveBeenCalledTimes(6 + 3);
});

it.each([1, 6, 64, 77, 128, 150])(
  'proves all that follows record %i once the records up to it are dropped',
  async (size) => {
    const cut = await new TestLog().add(size);
    const { head, store } = cut;
    await cut.add(150 - size);
    expect(await headAt(store, size)).toEqual(head);
    await store.drop(size, nodesFor(head));
    expect([await headAt(store, 0), await headAt(store, size)]).toEqual([EMPTY_HEAD, head]);
    for (let later = size; later <= 150; later += 7)
      expect(await beginsWith(store, cut.head, treeAt(later, cut))).toBe(true);
  },
);

it('says which record it lacks', async () => {
  const { store } = await new TestLog().add(10);
  await expect(proveInclusion(store, 0, 12)).rejects.toMatchObject({
    name: 'MissingRecords',
    message: 'record 11 is missing',
  });
  await store.drop(1, []);
  await expect(proveInclusion(store, 1, 10)).rejects.toThrow('record 1 has been archived');
});
