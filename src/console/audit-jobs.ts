import { pipeline } from 'node:stream/promises';
import type { LogReader } from '../gate/store.ts';
import { type ExportFormat, exportRecords } from '../service/audit/export.ts';
import { gateLogOf } from '../service/audit/open.ts';
import { findArchives, pagesOfLog } from '../service/audit/pages.ts';
import { type Filter, filterPages, findNewest } from '../service/audit/query.ts';
import { verifyGate } from '../service/audit/verify.ts';
import { GateFiles } from '../service/gate-files.ts';
import { lineOf } from './lines.ts';
import type { Found, Verification } from './wire.ts';

/** Work that may read the whole log. It has a thread of its own, so that it never holds up a decision or a stop. */
export type Job =
  | { readonly job: 'verify' }
  | { readonly job: 'find'; readonly filter: Filter; readonly limit: number; readonly withPrivate: boolean }
  | { readonly job: 'export'; readonly filter: Filter; readonly format: ExportFormat; readonly withPrivate: boolean };

/** Records that one search looks at. The page then offers to go on. */
const SEARCHED = 250_000;
const PROGRESS_STEP = 20_000;

const say = (value: Found | Verification): void => void process.stdout.write(`${JSON.stringify(value)}\n`);

async function verify(folder: GateFiles, log: LogReader): Promise<void> {
  let told = 0;
  const onProgress = (done: number, total: number): void => {
    if (done - told < PROGRESS_STEP) return;
    told = done;
    say({ state: 'checking', done, total });
  };
  // Archives are often moved away. The verdict then says how many records it left out.
  const skipArchived = (await findArchives(log)).missing.length > 0;
  const verdict = await verifyGate(gateLogOf(folder, log), { onProgress, skipArchived });
  const { ok, records, skipped, anchored, witnessed, problem } = verdict;
  const unchecked = skipped > 0 ? [`${skipped} archived records are not on this machine, and were not checked.`] : [];
  const notes = [...verdict.notes, ...unchecked];
  say({
    state: ok ? 'ok' : 'failed',
    done: records,
    total: records + skipped,
    anchored,
    witnessed,
    problem: problem?.message,
    notes,
  });
}

/** Writes the job's output to this thread's standard output. */
export async function runJob(path: string, job: Job): Promise<void> {
  const folder = new GateFiles(path);
  const log = await folder.openReader();
  try {
    if (job.job === 'verify') return await verify(folder, log);
    const sealKey = job.withPrivate ? folder.sealKey() : undefined;
    if (job.job === 'find') {
      const { records, next } = await findNewest(log, { ...job, sealKey, budget: SEARCHED });
      return say({ lines: records.map((record) => lineOf(record, job.withPrivate)), next });
    }
    const pages = pagesOfLog(log, (await findArchives(log)).found, 1, (await log.span()).last);
    await pipeline(exportRecords(filterPages(pages, job.filter), job.format, sealKey), process.stdout, { end: false });
  } finally {
    await log.close();
  }
}
