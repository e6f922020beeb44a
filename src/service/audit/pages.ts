import { createReadStream, existsSync, statSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { seqOf } from '../../audit/verifier.ts';
import type { LogReader } from '../../gate/store.ts';
import { InputError } from '../../world/input-error.ts';

/** Records' stored texts in order, a few at a time, so that a log of any length is read in constant memory. */
export type Pages = AsyncIterable<readonly string[]>;

/** A file that holds records `first` to `last`, which have left the store. */
export interface Archive {
  readonly file: string;
  readonly first: number;
  readonly last: number;
}

export const ARCHIVES_KEY = 'archives';
export const PAGE_SIZE = 256;
/** Several times the record of the largest token. */
const MAX_LINE = 64 * 1024 * 1024;

/** Reads one page, and first lets the event loop turn: a gate in this process may have a stop to send. */
export async function readPage(log: LogReader, first: number, limit: number): Promise<string[]> {
  await setImmediate();
  return log.read(first, limit);
}

export async function* pagesOfStore(log: LogReader, first: number, last: number): Pages {
  for (let next = first; next <= last;) {
    const page = await readPage(log, next, Math.min(PAGE_SIZE, last - next + 1));
    if (page.length === 0) return;
    yield page;
    // Past a gap in a damaged log, counting alone would read records twice.
    next = Math.max(next + page.length, (seqOf(page.at(-1) as string) ?? 0) + 1);
  }
}

/** A record holds no raw line end and never starts with a space, so a BOM, CRLF and blank lines are safe to drop. */
export async function* pagesOfFile(file: string): Pages {
  if (statSync(file).isDirectory()) throw new InputError({ file, message: 'it is a folder: name a gate with --gate' });
  const linesOf = (text: string): string[] =>
    text
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean);
  let rest = '';
  for await (const chunk of createReadStream(file, { encoding: 'utf8' }) as AsyncIterable<string>) {
    const end = chunk.lastIndexOf('\n') + 1;
    if (end > 0) yield linesOf(rest + chunk.slice(0, end));
    rest = end > 0 ? chunk.slice(end) : rest + chunk;
    if (rest.length > MAX_LINE) throw new InputError({ file, message: 'a line is too long to be a record' });
  }
  yield linesOf(rest);
}

export async function firstLineOf(file: string): Promise<string> {
  for await (const [line] of pagesOfFile(file)) if (line !== undefined) return line;
  return '';
}

/** The files may be given in any order. */
export async function* pagesOfFiles(files: readonly string[]): Pages {
  for (const [, file] of (await byFirstRecord(files)).sort(([a], [b]) => a - b)) yield* pagesOfFile(file);
}

async function byFirstRecord(files: readonly string[]): Promise<[number, string][]> {
  const found: [number, string][] = [];
  for (const file of files) found.push([seqOf(await firstLineOf(file)) ?? 0, file]);
  return found;
}

export async function archivesOf(log: LogReader): Promise<Archive[]> {
  return ((await log.get(ARCHIVES_KEY)) as Archive[] | undefined) ?? [];
}

/** The log's archives, where they were written or among the files that were `moved`; and those that are in neither. */
export async function findArchives(
  log: LogReader,
  moved: readonly string[] = [],
): Promise<{ found: Archive[]; missing: Archive[] }> {
  const given = new Map(await byFirstRecord(moved));
  const archives = (await archivesOf(log)).map((each) => ({ ...each, file: given.get(each.first) ?? each.file }));
  const unused = moved.find((file) => !archives.some((archive) => archive.file === file));
  if (unused)
    throw new InputError({ file: unused, message: "it does not start where any of this log's archives does" });
  return {
    found: archives.filter(({ file }) => existsSync(file)),
    missing: archives.filter(({ file }) => !existsSync(file)),
  };
}

export const describeMissing = ({ file, first, last }: Archive): string =>
  `records ${first} to ${last} were archived to ${file}, which is not there: name its new place with --archive`;

/** The archives, then the store up to `last`. Whole archives before `first` are left out. */
export async function* pagesOfLog(log: LogReader, archives: readonly Archive[], first: number, last: number): Pages {
  for (const archive of archives) if (archive.last >= first && archive.first <= last) yield* pagesOfFile(archive.file);
  // An interrupted `archive` leaves some records in both places.
  const held = Math.max(first, (await log.span()).first, (archives.at(-1)?.last ?? 0) + 1);
  yield* pagesOfStore(log, held, last);
}
