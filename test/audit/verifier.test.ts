import { expect, it } from 'vitest';
import { EMPTY_HEAD } from '../../src/audit/tree.ts';
import { seqOf, Verifier } from '../../src/audit/verifier.ts';
import { plainRoot, TestLog } from '../support/test-log.ts';

const log = await new TestLog().add(10);
const { texts } = log;
const fork = (await (await log.backup(4)).add(6)).texts;
const claim = (size) => ({ size, root: plainRoot(texts.slice(0, size)), by: `claim ${size}` });
const edited = (seq) => texts.with(seq - 1, texts[seq - 1].replace('pick', 'drop'));
const relinked = (seq) => texts.with(seq - 1, texts[seq - 1].replace('"prev":"', '"prev":"x'));

function faultIn(records, sizes, start = EMPTY_HEAD) {
  const verifier = new Verifier(start, sizes.map(claim));
  for (const text of records) verifier.add(text);
  const fault = verifier.finish();
  return fault && [fault.record, fault.earliest, fault.message];
}

it('passes a sound log, with claims in any order and a tail after them', () => {
  expect(faultIn(texts, [7, 0, 2, 7])).toBeUndefined();
});

it.each([
  [edited(5), [2, 10], [5, 3, 'record 5 was changed']],
  [relinked(5), [2, 10], [5, 3, 'record 5 was changed']],
  [relinked(1), [10], [1, 1, 'record 1 was changed']],
  [relinked(10), [9], [10, 10, 'record 10 was changed']],
  [edited(9), [10], [9, 1, 'record 9 was changed, or the link to it in record 10']],
  [edited(5), [5, 5], [5, 1, 'record 5 was changed: claim 5 disagrees']],
  [
    edited(10),
    [3, 10],
    [10, 4, 'record 10 was changed, or the log was rewritten from some record between 4 and 10: claim 10 disagrees'],
  ],
  [fork, [8, 3, 10], [8, 4, 'the log was rewritten from some record between 4 and 8: claim 8 disagrees']],
  [texts.toSpliced(4, 1), [10], [5, 1, 'record 5 is missing or out of order: record 6 is in its place']],
  [texts.toSpliced(4, 0, texts[3]), [10], [5, 1, 'record 5 is missing or out of order: record 4 is in its place']],
  [texts.toSpliced(4, 0, fork[4]), [10], [5, 1, 'two different records are numbered 5']],
  [texts.toSpliced(5, 0, fork[4]), [5], [5, 5, 'two different records are numbered 5']],
  [texts.with(4, 'junk'), [10], [5, 1, 'record 5 is damaged, or something else is in its place']],
  [texts.slice(0, 6), [8, 10, 6], [7, 7, 'the log ends after 6 records, and claim 10 saw 10']],
  [[], [10], [1, 1, 'the log ends after 0 records, and claim 10 saw 10']],
])('names the first bad record (%#)', (records, sizes, fault) => {
  expect(faultIn(records, sizes)).toEqual(fault);
});

it('starts from a head, and checks that head against a claim about it', async () => {
  expect(faultIn(texts.slice(6), [2, 6, 10], (await log.backup(6)).head)).toBeUndefined();
  const forked = await (await log.backup(4)).add(2);
  expect(faultIn([], [6], forked.head)).toEqual([6, 6, expect.stringContaining('between 6 and 6')]);
});

it('says when more records would change nothing', () => {
  const verifier = new Verifier(EMPTY_HEAD, []);
  expect([texts[0], texts[2], texts[1]].map((text) => verifier.add(text))).toEqual([true, false, false]);
});

it("reads a record's number only from its start", () => {
  expect([texts[9], ` ${texts[9]}`, texts[9].replace('"v":1', '"v":12')].map(seqOf)).toEqual([10, undefined, 10]);
});

it('lets no unsigned claim vouch for records', () => {
  const verifier = new Verifier(EMPTY_HEAD, [{ ...claim(1), unsigned: true }, claim(10)]);
  verifier.add(texts[0]);
  expect(verifier.finish()).toMatchObject({ record: 2, earliest: 1 });
});
