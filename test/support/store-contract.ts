import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { Fenced, type Store } from '../../src/gate/store.ts';

/** What every store promises. `newLog` makes an empty log, and returns a way to open it any number of times. */
export function storeContract(name: string, newLog: () => Promise<() => Promise<Store>>) {
  describe(`${name} keeps the store contract`, () => {
    let opened: Store[];
    let open: () => Promise<Store>;
    let store: Store;
    let epoch: number;
    const commit = (first, records, values = []) => store.commit({ epoch, first, records, values });

    beforeEach(async () => {
      const openLog = await newLog();
      opened = [];
      open = async () => opened[opened.push(await openLog()) - 1];
      store = await open();
      epoch = await store.claim();
    });
    afterEach(() => Promise.all(opened.map((each) => each.close())));

    it('starts empty', async () => {
      expect(await store.span()).toEqual({ first: 1, last: 0 });
      expect(await store.read(1, 10)).toEqual([]);
      expect(await store.get('snapshot')).toBeUndefined();
    });

    it('returns records in order, page by page', async () => {
      await commit(1, ['a', 'b', 'c']);
      await commit(4, ['d']);
      expect(await store.span()).toEqual({ first: 1, last: 4 });
      expect(await store.read(1, 10)).toEqual(['a', 'b', 'c', 'd']);
      expect(await store.read(2, 2)).toEqual(['b', 'c']);
      expect(await store.read(2, 0)).toEqual([]);
      expect(await store.read(5, 2)).toEqual([]);
    });

    it('numbers each record of a large commit', async () => {
      const texts = Array.from({ length: 1003 }, (_, at) => `r${at + 1}`);
      await commit(1, texts);
      expect([await store.read(1, 2000), await store.read(999, 1)]).toEqual([texts, ['r999']]);
    });

    it('keeps text exactly as it was given', async () => {
      const texts = [
        '{"a": 1.0, "a":"\\u0000\\""}',
        "'); DROP TABLE records; --",
        'é😀\u2028',
        '007',
        'x'.repeat(300_000),
      ];
      await commit(1, texts);
      expect(await store.read(1, 10)).toEqual(texts);
    });

    it('keeps the last value under each key', async () => {
      const value = { list: [1.5, null, 'é\u0000'], big: 2 ** 53 - 1 };
      await commit(1, ['a'], Object.entries({ k: 1, K: false, nothing: null }));
      await commit(2, [], [...Object.entries({ k: 2 }), ...Object.entries({ k: value })]);
      expect(await Promise.all(['k', 'K', 'nothing'].map((key) => store.get(key)))).toEqual([value, false, null]);
    });

    it('does not let a reader change a value', async () => {
      await commit(1, ['a'], [['k', { n: 1 }]]);
      (await store.get('k')).n = 2;
      expect(await store.get('k')).toEqual({ n: 1 });
    });

    it('takes calls in the order in which they were made', async () => {
      const commits = Array.from({ length: 50 }, (_, at) => commit(at + 1, [`r${at}`], [['k', at]]));
      expect(await store.get('k')).toBe(49);
      await Promise.all(commits);
    });

    it('keeps everything, and raises the epoch, when it is opened again', async () => {
      const pending = commit(1, ['a'], [['k', 1]]);
      await store.close();
      await pending;
      const again = await open();
      expect([await again.read(1, 5), await again.get('k')]).toEqual([['a'], 1]);
      expect(await again.claim()).toBeGreaterThan(epoch);
    });

    it('fences an earlier owner, and writes nothing for it', async () => {
      const rival = await open();
      const later = await rival.claim();
      await expect(commit(1, ['stale'], [['k', 1]])).rejects.toBeInstanceOf(Fenced);
      for (const texts of [['stale'], ['a', 'b']]) await expect(commit(1, texts)).rejects.toBeInstanceOf(Fenced);
      await rival.commit({ epoch: later, first: 1, records: ['new'], values: [] });
      expect([await store.read(1, 5), await store.get('k')]).toEqual([['new'], undefined]);
    });

    it.each([1, 3])('fences a commit that starts at %i after one record, and goes on', async (first) => {
      await commit(1, ['a']);
      await expect(commit(first, ['x'], [['k', 1]])).rejects.toBeInstanceOf(Fenced);
      for (const texts of [['x'], ['x', 'y']]) await expect(commit(first, texts)).rejects.toBeInstanceOf(Fenced);
      await commit(2, ['b']);
      expect([await store.read(1, 5), await store.get('k')]).toEqual([['a', 'b'], undefined]);
    });

    it('drops archived records without renumbering the rest or fencing the owner', async () => {
      await commit(1, ['a', 'b', 'c']);
      await (await open()).drop(2, [['k', 'stands for a and b']]);
      await store.drop(1, []);
      expect(await store.span()).toEqual({ first: 3, last: 3 });
      expect([await store.read(1, 5), await store.get('k')]).toEqual([['c'], 'stands for a and b']);
      await store.drop(9, []);
      expect(await store.span()).toEqual({ first: 4, last: 3 });
      await commit(4, ['d']);
      expect(await store.read(4, 5)).toEqual(['d']);
    });
  });
}
