import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { headAt, nodesFor } from '../../audit/stored-tree.ts';
import { rootOf } from '../../audit/tree.ts';
import { Verifier } from '../../audit/verifier.ts';
import { readHead } from '../../gate/snapshot.ts';
import type { LogReader, Store } from '../../gate/store.ts';
import { InputError } from '../../world/input-error.ts';
import { writeDurably } from '../anchors/durable-file.ts';
import { exportRecords } from './export.ts';
import { AuditFailure, anchorsOf, type GateLog } from './gate-log.ts';
import { ARCHIVES_KEY, type Archive, archivesOf, pagesOfFile, pagesOfStore } from './pages.ts';
import { type Progress, verifyGate } from './verify.ts';

export interface ArchiveOptions {
  /** The path for the archive of these records. */
  readonly fileFor: (first: number, last: number) => string;
  /** The last record to move, if fewer than all the anchored ones. */
  readonly to?: number;
  readonly onProgress?: Progress;
}

/** Few enough records that a running gate's commit waits only some milliseconds behind their removal. */
const BATCH = 2048;

/**
 * Moves anchored records out of the store. It needs no claim, so the gate may be running. Nothing is removed until
 * the log has verified, and the archive is durable and has been read back. Gives nothing if there is nothing to move.
 */
export async function archiveRecords(
  gate: GateLog,
  store: Pick<Store, 'drop'>,
  options: ArchiveOptions,
): Promise<Archive | undefined> {
  const { log } = gate;
  const earlier = await archivesOf(log);
  const { latest, witnessed } = await anchorsOf(gate);
  // The next proof for the witness starts from what it last saw, so that point must stay in the store.
  const anchored = gate.witness ? (witnessed?.size ?? 0) : latest.size;
  const first = (earlier.at(-1)?.last ?? 0) + 1;
  // A restart reads the records that follow the snapshot.
  const last = Math.min(anchored, (await readHead(log)).size, options.to ?? Infinity);
  if (last < first) {
    await dropRecords(log, store, first - 1, earlier);
    return undefined;
  }

  const archive = { file: resolve(options.fileFor(first, last)), first, last };
  if (existsSync(archive.file)) throw new InputError({ file: archive.file, message: 'it exists: name a new file' });
  const { problem } = await verifyGate(gate, { skipArchived: true, onProgress: options.onProgress });
  if (problem) throw new AuditFailure(`nothing was archived, because ${problem.message}`);

  await writeDurably(archive.file, exportRecords(pagesOfStore(log, first, last), 'jsonl'), 0o600);
  await readBack(log, archive);
  await dropRecords(log, store, last, [...earlier, archive]);
  return archive;
}

async function readBack(log: LogReader, { file, first, last }: Archive): Promise<void> {
  const root = rootOf((await headAt(log, last)).frontier);
  const verifier = new Verifier(await headAt(log, first - 1), [{ size: last, root, by: 'the store' }]);
  for await (const page of pagesOfFile(file)) for (const text of page) verifier.add(text);
  const fault = verifier.finish();
  if (!fault) return;
  await rm(file);
  throw new AuditFailure(`nothing was archived, because in the copy ${fault.message}`);
}

/** Each batch leaves the hashes that stand for its records, so the log is whole wherever this is interrupted. */
async function dropRecords(
  log: LogReader,
  store: Pick<Store, 'drop'>,
  last: number,
  archives: readonly Archive[],
): Promise<void> {
  for (let dropped = (await log.span()).first - 1; dropped < last;) {
    dropped = Math.min(last, dropped - (dropped % BATCH) + BATCH);
    const started = performance.now();
    await store.drop(dropped, [...nodesFor(await headAt(log, dropped)), [ARCHIVES_KEY, archives]]);
    // Leaves a running gate most of the disk's time.
    await setTimeout(2 * (performance.now() - started));
  }
}
