import { copyFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readAnchored } from '../../../src/service/audit/gate-log.ts';
import { verifyExport, verifyGate } from '../../../src/service/audit/verify.ts';
import { generateKey } from '../../../src/signing/keys.ts';
import { newAnchor, TestLog } from '../../support/test-log.ts';

/** 600 records, of which 500 are anchored. */
async function setUp() {
  const [log, anchor] = [await new TestLog().add(500), await newAnchor()];
  await anchor.anchorFor(log).send(log.head);
  await log.add(100);
  const write = (name, text) => {
    writeFileSync(join(anchor.folder, name), text);
    return join(anchor.folder, name);
  };
  return { ...anchor, log, gate: anchor.gateFor(log), write };
}

it('says how many records are not yet anchored, and reports progress', async () => {
  const progress = [];
  const verdict = await verifyGate((await setUp()).gate, { onProgress: (...step) => progress.push(step.join('/')) });
  expect(verdict).toMatchObject({ ok: true, records: 600, anchored: 500, unanchored: 100, problem: null });
  expect(progress).toEqual(['256/600', '512/600', '600/600']);
});

it.each([
  [600, 'record 600 was changed', (texts) => texts.with(599, texts[599].replace('pick', 'drop'))],
  [591, 'the log ends after 590 records', (texts) => texts.slice(0, 590)],
  [601, 'record 601 was not written by the gate', (texts, next) => [...texts, next]],
])('holds the unanchored tail to the snapshot: %i, %s', async (record, message, change) => {
  const { log, gate } = await setUp();
  const next = (await (await log.backup(600)).add(1)).texts[600];
  const { store } = await Object.assign(new TestLog(), { texts: change(log.texts, next) }).backup(999);
  store.get = (name) => log.store.get(name);
  const { problem } = await verifyGate({ ...gate, log: store });
  expect(problem).toMatchObject({ record, message: expect.stringContaining(message) });
});

it('fails without a snapshot, without an anchor, or with the wrong key', async () => {
  const { log, gate, target } = await setUp();
  const problemOf = async (changes) => (await verifyGate({ ...gate, ...changes })).problem.message;
  expect(await problemOf({ log: Object.assign((await log.backup(600)).store, { get: async () => null }) })).toContain(
    'snapshot',
  );
  expect(await problemOf({ key: generateKey().public })).toContain('not a checkpoint signed by');
  rmSync(target);
  expect(await problemOf({})).toContain('is missing');
});

it('never passes having checked nothing', async () => {
  const { gateFor, target, key, folder } = await newAnchor();
  expect(await verifyGate(gateFor(await new TestLog().add(0)))).toMatchObject({ ok: false, records: 0 });
  const file = join(folder, 'export.jsonl');
  for (const text of ['', (await new TestLog().add(3)).texts.join('\n')]) {
    writeFileSync(file, text);
    expect((await verifyExport([file], [await readAnchored(target, key.public)])).ok).toBe(false);
  }
});

it('passes while records are being added and anchored', async () => {
  const { log, gate, anchorFor } = await setUp();
  const anchor = anchorFor(log);
  let running = true;
  const writing = (async () => {
    while (running) await anchor.send((await log.add(3)).head);
  })();
  const verdicts = [];
  while (log.texts.length < 660) verdicts.push((await verifyGate(gate)).problem);
  running = false;
  await writing;
  expect(new Set(verdicts)).toEqual(new Set([null]));
});

it('finds a rewritten log by a checkpoint that somebody kept, when the anchor was rewritten too', async () => {
  const { log, gateFor, anchorFor, target, folder } = await setUp();
  const kept = join(folder, 'kept');
  copyFileSync(target, kept);
  const fork = await (await log.backup(100)).add(450);
  await anchorFor(fork).restart(fork.head);
  expect(await verifyGate(gateFor(fork))).toMatchObject({
    ok: true,
    restarts: 1,
    notes: [expect.stringContaining('abandoned-1')],
  });
  expect((await verifyGate(gateFor(fork), { anchors: [kept] })).problem).toMatchObject({ record: 500, earliest: 1 });
});

it("fails on the witness's contradiction, and only notes its absence", async () => {
  const { gate } = await setUp();
  expect((await verifyGate({ ...gate, askWitness: async () => 'it saw more' })).problem).toEqual({
    message: 'it saw more',
  });
  const verdict = await verifyGate({ ...gate, askWitness: () => Promise.reject(new Error('it is down')) });
  expect(verdict).toMatchObject({ ok: true, notes: ['The witness was not asked: it is down.'] });
});

it('reads an export in parts, in any order, as Windows saves it', async () => {
  const { log, write, target, key } = await setUp();
  const saved = (texts) => `\ufeff${texts.join('\r\n')}\r\n\r\n`;
  const files = [write('b', saved(log.texts.slice(99))), write('a', saved(log.texts.slice(0, 99)))];
  const anchors = [await readAnchored(target, key.public)];
  expect(await verifyExport(files, anchors)).toMatchObject({ ok: true, records: 600, unanchored: 100 });
  expect((await verifyExport(files.slice(0, 1), anchors)).problem.record).toBe(1);
});
