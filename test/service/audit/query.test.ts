import { expect, it } from 'vitest';
import { Chain, EMPTY_HEAD } from '../../../src/audit/chain.ts';
import { exportRecords } from '../../../src/service/audit/export.ts';
import { findNewest } from '../../../src/service/audit/query.ts';
import { SEAL_KEY, START, TestLog } from '../../support/test-log.ts';

const log = await new TestLog().add(1000, 'for Zoë');
const seqs = async (filter, limit = 5) =>
  (await findNewest(log.store, { filter, limit })).records.map(({ seq }) => seq);

async function exported(texts, format, sealKey?) {
  let whole = '';
  for await (const piece of exportRecords([[], texts], format, sealKey)) whole += piece;
  return whole;
}

it('finds the newest records that meet every part of a filter', async () => {
  expect(await seqs({}, 2)).toEqual([1000, 999]);
  expect(await seqs({ decision: ['deny'], action: ['pick', 'place'], from: 3, to: 9 })).toEqual([9, 6, 3]);
  expect(await seqs({ since: START + 2000, until: START + 4000 })).toEqual([4, 3, 2]);
  expect(await seqs({ decision: ['deny'], kind: ['halt'] })).toEqual([]);
});

it('pages through every match once, looking at a bounded number of records each time', async () => {
  const found = [];
  for (let to = Infinity; to !== null;) {
    const { records, next } = await findNewest(log.store, { filter: { decision: ['deny'], to }, limit: 50 });
    found.push(...records.map(({ seq }) => seq));
    to = next;
  }
  expect(found).toEqual(Array.from({ length: 333 }, (_, at) => 999 - 3 * at));
  expect(await findNewest(log.store, { filter: { kind: ['halt'] }, limit: 5, budget: 300 })).toEqual({
    records: [],
    next: 488,
  });
});

it('matches a field, not the same words deeper in a record, and shows what it cannot read', async () => {
  const texts = [new Chain(EMPTY_HEAD, SEAL_KEY).append(1, { kind: 'trust', trust: { kind: 'halt' } }), 'junk'];
  const { store } = await Object.assign(new TestLog(), { texts }).backup(2);
  expect((await findNewest(store, { filter: { kind: ['halt'] }, limit: 5 })).records).toEqual([]);
  expect((await findNewest(store, { limit: 5 })).records.map(({ kind }) => kind)).toEqual(['unreadable', 'trust']);
});

it.each(['jsonl', 'csv'])('puts private fields in %s only when it is given the key', async (format) => {
  expect(await exported(log.texts, format)).not.toContain('Zoë');
  expect(await exported(log.texts, format, SEAL_KEY)).toContain('for Zoë');
});

it("keeps a planner's text as text in a spreadsheet and a terminal", async () => {
  const text = new Chain(EMPTY_HEAD, SEAL_KEY).append(
    START,
    { kind: 'decision', reason: '@a', action: ' +1', field: 'a;=1\n"\u001b', deviation: 0.5, id: 4 },
    { message: '=HYPERLINK("x")', args: { to: 'dock' } },
  );
  expect((await exported([text], 'csv', SEAL_KEY)).split('\r\n')).toEqual([
    '"seq","time","kind","decision","reason","action","field","mission","grant","outcome","by","deviation","other","message","private"',
    `1,"2030-01-01T00:00:00.000Z","decision",,"'@a","'+1","a;=1\\u{a}""\\u{1b}",,,,,0.5,"{""id"":4}","'=HYPERLINK(""x"")","{""args"":{""to"":""dock""}}"`,
    '',
  ]);
});
