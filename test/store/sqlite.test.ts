import { copyFileSync, mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';

import { afterAll, expect, it } from 'vitest';
import { openSqliteReader, openSqliteStore } from '../../src/store/sqlite.ts';
import { storeContract } from '../support/store-contract.ts';

const root = mkdtempSync(join(tmpdir(), 'authguard-'));
afterAll(() => rmSync(root, { recursive: true }));
const newPath = () => join(mkdtempSync(join(root, 'a ?#%20é-')), 'log.db');

async function owned(path = newPath()) {
  const store = await openSqliteStore(path);
  const epoch = await store.claim();
  return { path, store, commit: (first, records, values = []) => store.commit({ epoch, first, records, values }) };
}

storeContract('SQLite', async () => {
  const path = newPath();
  return () => openSqliteStore(path);
});

it('keeps its files private', async () => {
  const { path, store } = await owned();
  const modes = readdirSync(dirname(path)).map((file) => statSync(join(dirname(path), file)).mode & 0o777);
  expect(modes).toEqual([0o600, 0o600, 0o600]);
  await store.close();
});

it('lets a reader follow a live owner', async () => {
  const { path, store, commit } = await owned();
  const reader = await openSqliteReader(path);
  expect(await reader.get('k')).toBeUndefined();
  await commit(1, ['a'], [['k', 1]]);
  expect([await reader.read(1, 5), await reader.get('k')]).toEqual([['a'], 1]);
  await commit(2, ['b']);
  expect(await reader.span()).toEqual({ first: 1, last: 2 });
  await Promise.all([reader.close(), store.close()]);
});

it('is whole in one file once closed, and takes no more calls', async () => {
  const { path, store, commit } = await owned();
  await commit(1, ['a']);
  await store.close();
  await expect(commit(2, ['b'])).rejects.toThrow('closed');
  const copy = newPath();
  copyFileSync(path, copy);
  expect(await (await openSqliteReader(copy)).read(1, 5)).toEqual(['a']);
});

it('writes none of a commit that fails half way, and goes on', async () => {
  const { store, commit } = await owned();
  await expect(commit(1, ['a', null], [['k', 1]])).rejects.toThrow('NOT NULL');
  await commit(1, ['b']);
  expect([await store.read(1, 5), await store.get('k')]).toEqual([['b'], undefined]);
  await store.close();
});

it('answers for the key that was asked, after a read has failed', async () => {
  const { path, store, commit } = await owned();
  await commit(1, ['a'], Object.entries({ spent: 1 }));
  await store.get('unspent');
  const other = new DatabaseSync(path);
  other.exec('ALTER TABLE kept RENAME TO hidden');
  await expect(store.get('unspent')).rejects.toThrow('no such table');
  other.exec('ALTER TABLE hidden RENAME TO kept');
  expect(await store.get('spent')).toBe(1);
  await store.close();
});

it('gives two owners that create one log at once different epochs', async () => {
  const path = newPath();
  const stores = await Promise.all([openSqliteStore(path), openSqliteStore(path)]);
  expect((await Promise.all(stores.map((store) => store.claim()))).sort()).toEqual([1, 2]);
  await Promise.all(stores.map((store) => store.close()));
});

it('reads a record that was overwritten with bytes that are not text', async () => {
  const { path, store, commit } = await owned();
  await commit(1, ['a', 'b']);
  new DatabaseSync(path).exec("UPDATE records SET text = CAST(x'61ff0062' AS TEXT) WHERE seq = 1");
  expect(await store.read(1, 5)).toEqual(['a\ufffd\0b', 'b']);
  await store.close();
});

it.each([openSqliteStore, openSqliteReader])('refuses a file that is not its own: %o', async (open) => {
  const [junk, foreign] = [newPath(), newPath()];
  writeFileSync(junk, 'not a database, though long enough to be taken for the start of one'.repeat(9));
  new DatabaseSync(foreign).exec('CREATE TABLE other (a)');
  const { path: newer, store } = await owned();
  await store.close();
  new DatabaseSync(newer).exec('PRAGMA user_version = 2');

  await expect(open(junk)).rejects.toThrow(`${junk}: file is not a database`);
  await expect(open(foreign)).rejects.toThrow('not an AuthGuard-R log');
  await expect(open(newer)).rejects.toThrow('format 2');
});

it('does not create a log that is only to be read', async () => {
  const path = newPath();
  await expect(openSqliteReader(path)).rejects.toThrow('ENOENT');
  expect(readdirSync(dirname(path))).toEqual([]);
});
