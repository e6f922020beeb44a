import type { LogRecord } from '../../audit/chain.ts';
import { counted } from '../../authoring/reader/quantities.ts';
import type { Progress, Verdict } from '../../service/audit/verify.ts';
import { printable } from '../../world/names.ts';

/** Of use to a program, and only noise to a person. `--json` has them. */
const UNSHOWN = new Set(['spends', 'setting', 'token', 'key', 'violated']);
const BAR_WIDTH = 30;

function valueText(value: unknown): string {
  if (typeof value === 'string' && /^[\w./:[\]-]+$/.test(value)) return value;
  return JSON.stringify(value);
}

function pairs(fields: object): string[] {
  return Object.entries(fields)
    .filter(([name, value]) => !UNSHOWN.has(name) && value !== undefined)
    .map(([name, value]) => `${name}=${valueText(value)}`);
}

/** One line, then one more for each private field that a person would want. */
export function recordText({ seq, time, kind, secret = {}, decision, action, outcome, ...fields }: LogRecord): string {
  const lead = [decision ?? kind, action, outcome].filter(Boolean).join(' ');
  const line = `${String(seq).padStart(6)}  ${new Date(time).toISOString()}  ${[lead, ...pairs(fields)].join('  ')}`;
  const input = (secret.cause as { input?: { action?: { args?: object }; evidence?: { text?: string } } } | undefined)
    ?.input;
  const args = secret.args ?? (decision ? input?.action?.args : undefined);
  const details = [pairs({ args, text: input?.evidence?.text }).join('  '), secret.message].filter(Boolean);
  // A planner's line break must not pass for the start of another record.
  return [line, ...details.map((detail) => `        ${detail}`)].map(printable).join('\n');
}

export function verdictText(verdict: Verdict): string {
  const { records, skipped, anchored, witnessed, unanchored, restarts, problem, notes } = verdict;
  const lines = problem
    ? [`FAILED: ${problem.message}.`]
    : [
        `OK: ${counted(records, 'record')} verified.`,
        `${anchored} anchored${witnessed > 0 ? ` (${witnessed} seen by the witness)` : ''}, ${unanchored} not yet anchored.`,
      ];
  if (skipped > 0) lines.push(`${counted(skipped, 'archived record')} left unchecked.`);
  if (restarts > 0)
    lines.push(`An operator has accepted ${counted(restarts, 'rollback')}, so earlier records may have been lost.`);
  return [...lines, ...notes].join('\n');
}

/** Draws a bar on a terminal while the work runs, and takes it away afterwards. */
export async function withProgress<T>(work: (onProgress: Progress) => Promise<T>): Promise<T> {
  const { stderr } = process;
  let drawnAt = performance.now();
  try {
    return await work((done, total) => {
      if (!stderr.isTTY || performance.now() - drawnAt < 100) return;
      drawnAt = performance.now();
      const share = Math.min(1, done / total);
      stderr.write(
        `\r[${'#'.repeat(share * BAR_WIDTH).padEnd(BAR_WIDTH)}] ${Math.floor(share * 100)}%  ${done} records`,
      );
    });
  } finally {
    if (stderr.isTTY) stderr.write('\r\u001b[K');
  }
}
