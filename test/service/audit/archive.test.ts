import { existsSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { checkProof } from '../../../src/audit/proof-file.ts';
import { archiveRecords } from '../../../src/service/audit/archive.ts';
import { proveRecord } from '../../../src/service/audit/prove.ts';
import { verifyGate } from '../../../src/service/audit/verify.ts';
import { newAnchor, TestLog } from '../../support/test-log.ts';

async function setUp(anchored = 150) {
  const [log, { anchorFor, gateFor, folder }] = [await new TestLog().add(anchored), await newAnchor()];
  await anchorFor(log).send(log.head);
  await log.add(10);
  const gate = gateFor(log);
  const fileFor = (first, last) => join(folder, `${first}-${last}.jsonl`);
  return { log, gate, anchorFor, fileFor, archive: (to?) => archiveRecords(gate, log.store, { fileFor, to }) };
}

it('moves only anchored records, and the whole still verifies and anchors', async () => {
  const { log, gate, anchorFor, archive, fileFor } = await setUp();
  expect(await archive(77)).toEqual({ file: fileFor(1, 77), first: 1, last: 77 });
  expect(await archive()).toMatchObject({ first: 78, last: 150 });
  expect(await archive()).toBeUndefined();
  expect(await log.store.span()).toEqual({ first: 151, last: 160 });
  expect(readFileSync(fileFor(78, 150), 'utf8')).toBe(`${log.texts.slice(77, 150).join('\n')}\n`);
  expect(statSync(fileFor(1, 77)).mode & 0o077).toBe(0);

  expect(await anchorFor(log).send((await log.add(100)).head)).toBeUndefined();
  expect(await verifyGate(gate)).toMatchObject({ ok: true, records: 260, anchored: 260 });
  expect(await verifyGate(gate, { skipArchived: true })).toMatchObject({ ok: true, records: 110, skipped: 150 });
});

it('fails to verify while an archive is lost or changed', async () => {
  const { gate, archive } = await setUp();
  const { file } = await archive();
  renameSync(file, `${file}.moved`);
  expect((await verifyGate(gate)).problem.message).toContain('records 1 to 150 were archived');
  await expect(proveRecord(gate, 3)).rejects.toThrow('--archive');
  expect((await verifyGate(gate, { archives: [`${file}.moved`] })).ok).toBe(true);
  writeFileSync(file, readFileSync(`${file}.moved`, 'utf8').replace('deny', 'allow'));
  expect((await verifyGate(gate)).problem.record).toBe(3);
});

it('proves each anchored record, archived or not, and no other', async () => {
  const { log, gate, archive } = await setUp();
  await archive(70);
  await archive(77);
  for (let seq = 1; seq <= 150; seq++) {
    const proof = await proveRecord(gate, seq);
    expect([proof.text, checkProof(proof, gate.key).size]).toEqual([log.texts[seq - 1], 150]);
  }
  await expect(proveRecord(gate, 151)).rejects.toThrow('not anchored yet');
  await expect(proveRecord(gate, 161)).rejects.toThrow('there is no record 161');
});

it('archives and proves nothing from a log that does not verify', async () => {
  const { log, gate, fileFor } = await setUp();
  const { store } = await (await log.backup(10)).add(150);
  await expect(archiveRecords({ ...gate, log: store }, store, { fileFor })).rejects.toThrow('nothing was archived');
  await expect(proveRecord({ ...gate, log: store }, 3)).rejects.toThrow('does not match its anchor');
  expect([existsSync(fileFor(1, 150)), (await store.span()).first]).toEqual([false, 1]);
});

it('overwrites no file', async () => {
  const { archive, fileFor } = await setUp();
  writeFileSync(fileFor(1, 150), 'mine');
  await expect(archive()).rejects.toThrow('it exists');
});

it('keeps what a witness has not seen', async () => {
  const { log, gate, fileFor } = await setUp();
  expect(
    await archiveRecords({ ...gate, witness: { name: 'w', key: gate.key } }, log.store, { fileFor }),
  ).toBeUndefined();
});

it('leaves a whole log when it is interrupted, and finishes next time', async () => {
  const { log, gate, archive } = await setUp(2100);
  const drop = log.store.drop.bind(log.store);
  vi.spyOn(log.store, 'drop').mockImplementationOnce(drop).mockRejectedValueOnce(new Error('disk'));
  await expect(archive()).rejects.toThrow('disk');
  expect((await log.store.span()).first).toBe(2049);
  expect(await verifyGate(gate)).toMatchObject({ ok: true, records: 2110 });
  await archive();
  expect((await log.store.span()).first).toBe(2101);
});
