import { join } from 'node:path';
import { expect, it } from 'vitest';
import { reachOf, readHead, readSnapshot } from '../../src/gate/snapshot.ts';
import { openAnchor } from '../../src/service/anchors/anchor.ts';
import { archiveRecords } from '../../src/service/audit/archive.ts';
import { replayLog } from '../../src/service/audit/replay.ts';
import { verifyGate } from '../../src/service/audit/verify.ts';
import { act, rig, settle, TestStore } from '../support/rig.ts';
import { newAnchor, SEAL_KEY } from '../support/test-log.ts';

const DRIVING = { allow: [{ action: 'drive', args: { speed: { max: 1 } } }] };

/** A gate that has refreshed a velocity until its log has `size` records. */
async function driven(size, gap = 10, options = {}) {
  const r = await rig(DRIVING, options);
  r.store.commits = [];
  for (let record = 0; record < size;) {
    r.clock.advance(gap);
    ({ record } = await r.gate.propose(act('drive', { speed: (record + 1) / 1000 })));
  }
  return r;
}

/** The same log with other records. */
async function withRecords(store, change) {
  const copy = new TestStore();
  await copy.commit({ epoch: 0, first: 1, records: change(await store.read(1, Infinity)), values: [] });
  return Object.assign(copy, { get: (key) => store.get(key) });
}

const snapshotsOf = ({ commits }) =>
  commits.flatMap(({ values }) => values.filter(([key]) => key === 'snapshot').map(([, { head }]) => head.size));

it('writes a snapshot with every commit, but in a burst only for each 64 records', async () => {
  expect(snapshotsOf((await driven(10, 250)).store)).toEqual([7, 8, 9, 10]);
  expect(snapshotsOf((await driven(200)).store)).toEqual([64, 128, 192]);
});

it('adds up the records that follow the snapshot, after a crash in a burst', async () => {
  const r = await driven(127);
  const { head, ledger } = await readSnapshot(r.store, SEAL_KEY);
  expect([(await readHead(r.store)).size, head.size, ledger.running[0].args.speed]).toEqual([64, 127, 0.127]);
  const next = await r.restart();
  expect(await next.last('outcome')).toMatchObject({ outcome: 'unknown', cause: 'restart' });
  expect(await replayLog(next.store, SEAL_KEY)).toMatchObject({ ok: true, records: 129 });
});

it.each([
  ['goes quiet', (r) => [1000, 1000].forEach((time) => void r.clock.advance(time))],
  ['closes', (r) => r.gate.close()],
])('accounts for every record once the gate %s', async (_, end) => {
  const r = await driven(70);
  await end(r);
  await settle();
  const { head, open } = await r.store.get('snapshot');
  expect([head.size, open]).toEqual([(await r.store.span()).last, undefined]);
  const added = await withRecords(r.store, (texts) => [...texts, '{}']);
  await expect(readSnapshot(added, SEAL_KEY)).rejects.toThrow('the gate last wrote record 71');
});

it('closes a snapshot that a crash left open, even with nothing to record', async () => {
  const r = await rig(DRIVING);
  await r.gate.propose(act('pick', { object: 'pills' }));
  expect((await r.store.get('snapshot')).open).toBe(true);
  await (await r.restart()).gate.close();
  const { head, open } = await r.store.get('snapshot');
  expect([head.size, open]).toEqual([7, undefined]);
});

it('lets no record follow an open snapshot past the next 64th', () => {
  expect([6, 63, 64, 100].map((size) => reachOf({ head: { size }, open: true }))).toEqual([63, 63, 127, 127]);
});

it.each([
  ['record 66 does not follow', (texts) => texts.toSpliced(65, 1)],
  ['record 70 do not open', (texts) => texts.with(69, texts[69].replace('"allow"', '"deny"'))],
  ['it ends at record 63', (texts) => texts.slice(0, 63)],
  ['it ends at record 128', (texts) => [...texts, ...Array(58).fill('{}')]],
])('does not start from a damaged burst: %s', async (message, change) => {
  const log = await withRecords((await driven(70)).store, change);
  await expect(readSnapshot(log, SEAL_KEY)).rejects.toThrow(message);
});

it('verifies, replays and archives a log whose anchor is ahead of its snapshot', async () => {
  const { store } = await driven(100);
  const { gateFor, folder, ...options } = await newAnchor();
  const anchor = openAnchor({ ...options, log: store });
  await anchor.send((await readSnapshot(store, SEAL_KEY)).head);
  const gate = { ...gateFor({ store }), askWitness: (head) => anchor.contradicts(head) };
  expect(await verifyGate(gate)).toMatchObject({ ok: true, anchored: 100, notes: [] });
  expect(await replayLog(store, SEAL_KEY)).toMatchObject({ ok: true, records: 100 });
  expect(await archiveRecords(gate, store, { fileFor: () => join(folder, 'old.jsonl') })).toMatchObject({ last: 64 });
  expect((await readSnapshot(store, SEAL_KEY)).head.size).toBe(100);
});
