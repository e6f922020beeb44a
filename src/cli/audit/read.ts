import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { LogRecord } from '../../audit/chain.ts';
import { counted, toDuration, toTime } from '../../authoring/reader/quantities.ts';
import { REASONS, REFUSALS } from '../../gate/decision.ts';
import type { Entry } from '../../gate/records.ts';
import type { LogReader } from '../../gate/store.ts';
import { readNote, witnessedPath } from '../../service/anchors/anchor-file.ts';
import { writeDurably } from '../../service/anchors/durable-file.ts';
import { type ExportFormat, exportRecords } from '../../service/audit/export.ts';
import { describeMissing, findArchives, type Pages, pagesOfFiles, pagesOfLog } from '../../service/audit/pages.ts';
import { FILTER_FIELDS, type Filter, filterPages, findNewest, readLeniently } from '../../service/audit/query.ts';
import { FILES, GateFiles } from '../../service/gate-files.ts';
import { InputError } from '../../world/input-error.ts';
import { quote } from '../../world/names.ts';
import { report, say, sayJson, warn } from '../output.ts';
import { type AuditOptions, refuseToOverwrite, withLog } from './gate.ts';
import { recordText } from './text.ts';

interface ReadOptions extends AuditOptions, Omit<Filter, 'since' | 'until'> {
  readonly since?: string;
  readonly until?: string;
  readonly private?: boolean;
  readonly last?: number;
  readonly format?: ExportFormat;
}

type Records = AsyncIterable<readonly LogRecord[]> | Iterable<readonly LogRecord[]>;

export async function show(files: readonly string[], options: ReadOptions): Promise<void> {
  const filter = filterOf(options);
  const sealKey = options.private ? new GateFiles(options.gate).sealKey() : undefined;
  const { last: limit } = options;
  async function matching(pages: Pages): Promise<Records> {
    const matches = filterPages(pages, filter);
    return readPages(limit ? [await lastOf(matches, limit)] : matches, sealKey);
  }
  if (files.length > 0) return print(await matching(pagesOfFiles(files)), options);

  await withLog(options, async (_, log) => {
    if (limit) {
      const { records } = await findNewest(log, { filter, limit, sealKey, budget: Infinity });
      if (records.length === limit || (await log.span()).first === 1) return print([records.reverse()], options);
    }
    await print(await matching(await wholeLog(log, filter, options, warn)), options);
  });
}

export async function exportLog(options: ReadOptions): Promise<void> {
  const { out, format = /\.csv$/i.test(out ?? '') ? 'csv' : 'jsonl' } = options;
  const filter = filterOf(options);
  const isVerifiable =
    format === 'jsonl' && !options.private && Object.values(filter).every((part) => part === undefined);
  if (out) for (const file of [out, `${out}.anchor`]) refuseToOverwrite(file);

  await withLog(options, async (folder, log) => {
    // Read first, so that the export holds every record that they cover.
    const target = folder.locate(folder.config.anchor.file);
    const [witnessed, latest] = [await readNote(witnessedPath(target)), await readNote(target)];
    const note = latest && witnessed?.startsWith(latest) ? witnessed : latest;
    const pages = await wholeLog(log, filter, options, (problem) => {
      throw new InputError(`${problem}, or leave them out with --from`);
    });
    let records = 0;
    async function* tallied(): Pages {
      for await (const page of filterPages(pages, filter)) {
        records += page.length;
        yield page;
      }
    }
    const text = exportRecords(tallied(), format, options.private ? folder.sealKey() : undefined);
    if (!out) return toStandardOutput(text);

    await writeDurably(out, text, 0o600);
    const anchor = isVerifiable && note ? `${out}.anchor` : null;
    if (anchor) await writeDurably(anchor, note as string);
    const key = folder.locate(FILES.logPublicKey);
    const how = anchor ? `\nAnyone can check it: authguard audit verify ${out} --anchor ${anchor} --key ${key}` : '';
    report(
      options,
      { file: out, format, records, anchor, key },
      `Wrote ${counted(records, 'record')} to ${out}.${how}`,
    );
  });
}

const KINDS: Record<Entry['kind'], 0> = {
  alert: 0,
  answer: 0,
  approval: 0,
  cleared: 0,
  closure: 0,
  counted: 0,
  decision: 0,
  end: 0,
  halt: 0,
  meter: 0,
  mission: 0,
  observation: 0,
  outcome: 0,
  petition: 0,
  refusal: 0,
  resumption: 0,
  revocation: 0,
  settlement: 0,
  start: 0,
  stop: 0,
  trust: 0,
};

/** A misspelt word would match no record, and an auditor would read that as "it never happened". */
function checkWords(option: string, given: readonly string[] | undefined, known: readonly string[]): void {
  const unknown = given?.find((word) => !known.includes(word));
  if (unknown !== undefined) throw new InputError(`${option} takes ${known.join(', ')}; not ${quote(unknown)}`);
}

function filterOf(options: ReadOptions): Filter {
  checkWords('--decision', options.decision, ['allow', 'deny', 'pending']);
  checkWords('--kind', options.kind, Object.keys(KINDS));
  checkWords('--reason', options.reason, [...new Set([...REASONS, ...REFUSALS])]);
  const fields = Object.fromEntries(FILTER_FIELDS.map((field) => [field, options[field]]));
  const { from, to } = options;
  return { ...fields, from, to, since: timeOf('--since', options.since), until: timeOf('--until', options.until) };
}

function timeOf(option: string, written: string | undefined): number | undefined {
  if (written === undefined) return undefined;
  const [ago, time] = [toDuration(written.replace(/\s+ago$/i, '')), toTime(written)];
  if (ago.ok) return Date.now() - ago.value;
  if (time.ok) return time.value;
  throw new InputError(`${option}: ${time.problem}`);
}

async function wholeLog(
  log: LogReader,
  filter: Filter,
  options: ReadOptions,
  onMissing: (problem: string) => void,
): Promise<Pages> {
  const { found, missing } = await findArchives(log, options.archive);
  const [first, last] = [filter.from ?? 1, Math.min(filter.to ?? Infinity, (await log.span()).last)];
  for (const archive of missing)
    if (archive.last >= first && archive.first <= last) onMissing(describeMissing(archive));
  return pagesOfLog(log, found, first, last);
}

async function lastOf(pages: Pages, limit: number): Promise<string[]> {
  let kept: string[] = [];
  for await (const page of pages) if (kept.push(...page) > 2 * limit) kept = kept.slice(-limit);
  return kept.slice(-limit);
}

async function* readPages(pages: Pages | string[][], sealKey: Buffer | undefined): AsyncIterable<LogRecord[]> {
  for await (const page of pages) yield page.map((text) => readLeniently(text, sealKey));
}

async function print(pages: Records, { json }: ReadOptions): Promise<void> {
  let printed = 0;
  for await (const page of pages) {
    // A reader such as `head` has seen enough.
    if (!process.stdout.writable) return;
    if (json) page.forEach(sayJson);
    else if (page.length > 0) say(page.map(recordText).join('\n'));
    printed += page.length;
  }
  if (printed === 0) warn('No record matches.');
}

async function toStandardOutput(text: AsyncIterable<string>): Promise<void> {
  try {
    await pipeline(Readable.from(text), process.stdout, { end: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPIPE') throw error;
  }
}
