import { stringify } from 'csv-stringify/sync';
import type { LogRecord } from '../../audit/chain.ts';
import { printable } from '../../world/names.ts';
import type { Pages } from './pages.ts';
import { readLeniently } from './query.ts';

export const EXPORT_FORMATS = ['jsonl', 'csv'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

const COLUMNS = ['kind', 'decision', 'reason', 'action', 'field', 'mission', 'grant', 'outcome', 'by', 'deviation'];

/**
 * The text of an export, piece by piece. JSON Lines holds the records exactly as stored, so that a stranger can verify
 * it; private fields stay encrypted there, and are left out of CSV. Only `sealKey` puts them in the clear.
 */
export async function* exportRecords(pages: Pages, format: ExportFormat, sealKey?: Buffer): AsyncIterable<string> {
  if (format === 'csv') yield toCsv([['seq', 'time', ...COLUMNS, 'other', ...(sealKey ? ['message', 'private'] : [])]]);
  for await (const page of pages) {
    if (page.length === 0) continue;
    if (format === 'csv') yield toCsv(page.map((text) => rowOf(readLeniently(text, sealKey), sealKey !== undefined)));
    else yield `${(sealKey ? page.map((text) => JSON.stringify(readLeniently(text, sealKey))) : page).join('\n')}\n`;
  }
}

function rowOf({ seq, time, secret, ...fields }: LogRecord, withPrivate: boolean): unknown[] {
  const other = Object.fromEntries(Object.entries(fields).filter(([name]) => !COLUMNS.includes(name)));
  const { message, ...rest } = secret ?? {};
  const cells = [...COLUMNS.map((name) => fields[name]), other, ...(withPrivate ? [message, rest] : [])];
  return [seq, new Date(time).toISOString(), ...cells.map(cellOf)];
}

function cellOf(value: unknown): string | number | undefined {
  if (value === undefined || typeof value === 'number') return value;
  if (typeof value === 'string') return printable(value.trimStart());
  const json = JSON.stringify(value);
  return json === '{}' ? undefined : printable(json);
}

/** A spreadsheet runs a cell that starts like a formula, and planners write some of this text. */
function toCsv(rows: unknown[][]): string {
  return stringify(rows, { escape_formulas: true, quoted_string: true, record_delimiter: 'windows' });
}
