import type { Report } from './report.ts';
import { cellText, KEY, sectionsOf, type Table } from './tables.ts';

export const FAILED = 'FAILED: the gate let through what it should have stopped, or refused what was signed.';

function tableText({ head, rows }: Table): string {
  const lines = [head, ...rows].map((row) => row.map(cellText));
  const widths = head.map((_, column) => Math.max(...lines.map((line) => line[column]?.length ?? 0)));
  return lines
    .map((line) => `  ${line.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join('  ')}`.trimEnd())
    .join('\n');
}

const wrapped = (text: string): string => text.trim().replace(/(?=.{101})(.{1,100}) /g, '$1\n');

export function textOf(report: Report): string {
  const sections = sectionsOf(report).flatMap(({ title, parts }) => [
    title,
    ...parts.map((part) => (typeof part === 'string' ? wrapped(part) : tableText(part))),
  ]);
  return [...sections, wrapped(KEY), ...(report.passed ? [] : [FAILED])].join('\n\n');
}
