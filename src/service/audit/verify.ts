import { existsSync } from 'node:fs';
import { headAt, MissingRecords } from '../../audit/stored-tree.ts';
import { EMPTY_HEAD, type Head, isHash, rootOf } from '../../audit/tree.ts';
import { type Claim, type Fault, Verifier } from '../../audit/verifier.ts';
import { reachOf, type Snapshot } from '../../gate/snapshot.ts';
import type { LogReader } from '../../gate/store.ts';
import { abandonedPath, restartsOf } from '../anchors/anchor-file.ts';
import { type Anchored, AuditFailure, anchorsOf, type GateLog, readAnchored } from './gate-log.ts';
import { archivesOf, describeMissing, findArchives, type Pages, pagesOfFiles, pagesOfLog } from './pages.ts';

export interface Verdict {
  readonly ok: boolean;
  /** How many records were checked and found in order. */
  readonly records: number;
  /** Archived records that were left unchecked on request. */
  readonly skipped: number;
  /** How many of the log's records a signed checkpoint covers, how many of them a witness saw, and the rest. */
  readonly anchored: number;
  readonly witnessed: number;
  readonly unanchored: number;
  /** How often an operator has accepted a rollback. */
  readonly restarts: number;
  readonly problem: (Partial<Fault> & { readonly message: string }) | null;
  readonly notes: readonly string[];
}

export type Progress = (done: number, total: number) => void;

export interface VerifyOptions {
  /** Checkpoint files to check besides the gate's own. */
  readonly anchors?: readonly string[];
  /** Archives that are no longer where they were written. */
  readonly archives?: readonly string[];
  readonly skipArchived?: boolean;
  readonly onProgress?: Progress;
}

/** A running gate may anchor a newer head between two of our reads. A real contradiction stays. */
const WITNESS_TRIES = 3;

/** Checks a gate's records against each other, its anchors and its snapshot. The gate may be running. */
export async function verifyGate(gate: GateLog, options: VerifyOptions = {}): Promise<Verdict> {
  const { log } = gate;
  const notes: string[] = [];
  // The log only grows, so each thing is read before those that must cover it.
  const { anchors, problem } = await gatherAnchors(gate, options.anchors ?? []);
  const span = await log.span();
  const { snapshot, contradiction } = await witnessedSnapshot(gate, notes);
  const head = snapshot?.head;
  const claims = head
    ? [{ size: head.size, root: rootOf(head.frontier), by: "the gate's snapshot", unsigned: true }]
    : [];

  const { found, missing } = await findArchives(log, options.archives);
  if (missing[0] && !options.skipArchived) return failed(`${describeMissing(missing[0])}, or give --skip-archived`);
  let start = EMPTY_HEAD;
  try {
    if (options.skipArchived) start = await headAt(log, (await archivesOf(log)).at(-1)?.last ?? 0);
  } catch (error) {
    if (error instanceof MissingRecords) return failed(error.message);
    throw error;
  }
  const behind = anchors.find(({ size }) => size > 0 && size < start.size);
  if (behind) return failed(`${behind.file} ends among the archived records, so it cannot be checked without them`);

  const last = Math.max(span.last, head?.size ?? 0);
  const pages = pagesOfLog(log, found, start.size + 1, last);
  const verdict = await verifyPages(pages, start, anchors, claims, (done) => options.onProgress?.(done, last));
  for (let restart = 1; restart <= verdict.restarts; restart++) {
    const kept = abandonedPath(gate.anchor, restart);
    if (existsSync(kept)) notes.push(`The last checkpoint of an abandoned history is ${kept}.`);
  }
  const message = problem ?? contradiction;
  const fault = verdict.problem ?? beyondSnapshot(snapshot, span.last) ?? (message ? { message } : null);
  return { ...verdict, ok: !fault, problem: fault, notes };
}

/** Checks exported records with nothing but checkpoints whose signatures have been verified. */
export async function verifyExport(
  files: readonly string[],
  anchors: readonly Anchored[],
  onProgress?: Progress,
): Promise<Verdict> {
  const total = Math.max(0, ...anchors.map(({ size }) => size));
  const verdict = await verifyPages(pagesOfFiles(files), EMPTY_HEAD, anchors, [], (done) => onProgress?.(done, total));
  // Anyone can write a chain whose links hold.
  return verdict.ok && total === 0
    ? failed('the anchor covers no record, so nothing vouches for this export')
    : verdict;
}

export function failed(message: string): Verdict {
  const counts = { records: 0, skipped: 0, anchored: 0, witnessed: 0, unanchored: 0, restarts: 0 };
  return { ok: false, ...counts, problem: { message }, notes: [] };
}

async function verifyPages(
  pages: Pages,
  start: Head,
  anchors: readonly Anchored[],
  others: readonly Claim[],
  onProgress: (done: number) => void,
): Promise<Verdict> {
  const claims = anchors.map(({ size, root, file }) => ({ size, root, by: `the anchor ${file}` }));
  const verifier = new Verifier(start, [...claims, ...others]);
  let read = start.size;
  for await (const page of pages) {
    if (!page.every((text) => verifier.add(text))) break;
    read += page.length;
    onProgress(read);
  }
  const fault = verifier.finish();
  const sound = fault ? Math.max(start.size, fault.record - 1) : read;
  const covered = (by: readonly Anchored[]): number => Math.max(0, ...by.map(({ size }) => (size <= sound ? size : 0)));
  const problem = fault ?? (read === start.size ? { message: 'there are no records to check' } : null);
  return {
    ok: !problem,
    records: sound - start.size,
    skipped: start.size,
    anchored: covered(anchors),
    witnessed: covered(anchors.filter(({ cosigned }) => cosigned !== undefined)),
    unanchored: sound - covered(anchors),
    restarts: Math.max(0, ...anchors.map(({ origin }) => restartsOf(origin))),
    problem,
    notes: [],
  };
}

/** A bad anchor fails the check, but the records are still read: a fault among them says more. */
async function gatherAnchors(
  gate: GateLog,
  files: readonly string[],
): Promise<{ anchors: Anchored[]; problem?: string }> {
  const anchors: Anchored[] = [];
  try {
    for (const file of files) anchors.push(await readAnchored(file, gate.key, gate.witness));
    // An auditor may have a copy of the folder, and the anchor from somewhere else.
    if (anchors.some(({ size }) => size > 0) && !existsSync(gate.anchor)) return { anchors };
    const { latest, witnessed } = await anchorsOf(gate);
    return { anchors: [...anchors, latest, ...(witnessed ? [witnessed] : [])] };
  } catch (error) {
    if (error instanceof AuditFailure) return { anchors, problem: error.message };
    throw error;
  }
}

type Stored = Pick<Snapshot, 'head' | 'open'>;

async function witnessedSnapshot(
  gate: GateLog,
  notes: string[],
): Promise<{ snapshot?: Stored; contradiction?: string }> {
  const { log, askWitness } = gate;
  for (let tries = 1; ; tries++) {
    const snapshot = await storedSnapshot(log);
    let contradiction: string | undefined;
    try {
      const head = askWitness && snapshot?.open ? await headAt(log, (await log.span()).last) : snapshot?.head;
      contradiction = await askWitness?.(head ?? EMPTY_HEAD);
    } catch (error) {
      notes.push(`The witness was not asked: ${(error as Error).message}.`);
    }
    if (!contradiction || tries === WITNESS_TRIES) return { snapshot, contradiction };
  }
}

async function storedSnapshot(log: LogReader): Promise<Stored | undefined> {
  const { head, open } = ((await log.get('snapshot')) ?? {}) as Partial<Stored>;
  return Number.isSafeInteger(head?.size) && Array.isArray(head?.frontier) && head.frontier.every(isHash)
    ? { head, open }
    : undefined;
}

/** Records and the snapshot are written together, so a record that the snapshot does not allow for was added by another. */
function beyondSnapshot(snapshot: Stored | undefined, last: number): Verdict['problem'] {
  if (!snapshot) return { message: "the gate's snapshot is missing or damaged" };
  const record = reachOf(snapshot) + 1;
  return last < record ? null : { record, earliest: record, message: `record ${record} was not written by the gate` };
}
