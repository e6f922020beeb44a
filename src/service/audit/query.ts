import { type LogRecord, readRecord } from '../../audit/chain.ts';
import { seqOf } from '../../audit/verifier.ts';
import type { LogReader } from '../../gate/store.ts';
import { PAGE_SIZE, type Pages, readPage } from './pages.ts';

export const FILTER_FIELDS = ['kind', 'decision', 'reason', 'action', 'mission'] as const;

/** A record must meet every part. For a field, any one of the listed values will do. Bounds are inclusive. */
export type Filter = { readonly [Field in (typeof FILTER_FIELDS)[number]]?: readonly string[] } & {
  readonly from?: number;
  readonly to?: number;
  readonly since?: number;
  readonly until?: number;
};

export interface Query {
  readonly filter?: Filter;
  readonly limit: number;
  /** Opens the private fields. */
  readonly sealKey?: Buffer;
  /** How many records to look at before answering with what there is. */
  readonly budget?: number;
}

export interface Found {
  /** Newest first. */
  readonly records: LogRecord[];
  /** The `to` of the filter that continues the search, or null when the oldest record in the store has been seen. */
  readonly next: number | null;
}

const DEFAULT_BUDGET = 50_000;

/** A page of matches from the store, in a time that does not depend on the log's length. It verifies nothing. */
export async function findNewest(log: LogReader, query: Query): Promise<Found> {
  const { filter = {}, limit, sealKey, budget = DEFAULT_BUDGET } = query;
  const span = await log.span();
  const oldest = Math.max(span.first, filter.from ?? 1);
  const newest = Math.min(span.last, filter.to ?? Infinity);
  const matches = matcherOf(filter);
  const records: LogRecord[] = [];
  let next = newest;
  while (next >= oldest && records.length < limit && newest - next < budget) {
    const start = Math.max(oldest, next - PAGE_SIZE + 1);
    const [page, end] = [await readPage(log, start, next - start + 1), next];
    next = start - 1;
    for (const text of page.reverse()) {
      if (!matches(text) || (seqOf(text) ?? 0) > end) continue;
      const record = readLeniently(text, sealKey);
      if (records.push(record) < limit) continue;
      next = Math.max(start, record.seq) - 1;
      break;
    }
  }
  return { records, next: next >= oldest ? next : null };
}

export async function* filterPages(pages: Pages, filter: Filter): Pages {
  const matches = matcherOf(filter);
  for await (const page of pages) yield page.filter(matches);
}

/** A damaged log must still be open to inspection, so what cannot be read is shown as such. */
export function readLeniently(text: string, sealKey?: Buffer): LogRecord {
  try {
    const record = readRecord(text, sealKey);
    if (typeof record.kind === 'string' && !Number.isNaN(new Date(record.time).getTime())) return record;
    throw new Error('it has no kind or no time');
  } catch (error) {
    return { seq: seqOf(text) ?? 0, time: 0, kind: 'unreadable', problem: (error as Error).message };
  }
}

/** Parsing is the slow part, so a record is parsed only if its text could match. */
function matcherOf(filter: Filter): (text: string) => boolean {
  const { from = 0, to = Infinity, since = -Infinity, until = Infinity } = filter;
  const fields = FILTER_FIELDS.flatMap((field) => {
    const values = filter[field];
    return values ? [{ field, values, marks: values.map((value) => `"${field}":${JSON.stringify(value)}`) }] : [];
  });
  const bounded = from > 0 || [to, since, until].some(Number.isFinite);
  return (text) => {
    if (!fields.every(({ marks }) => marks.some((mark) => text.includes(mark)))) return false;
    if (bounded) {
      const [seq, time] = [seqOf(text) ?? from, Number(/"time":([^,]+)/.exec(text)?.[1])];
      if (seq < from || seq > to || time < since || time > until) return false;
    }
    if (fields.length === 0) return true;
    const record = readLeniently(text);
    return fields.every(({ field, values }) => values.includes(record[field] as string));
  };
}
