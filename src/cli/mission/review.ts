import { type Diff, diff } from '../../authoring/analysis/diff.ts';
import type { Finding } from '../../authoring/analysis/finding.ts';
import { lint } from '../../authoring/analysis/lint.ts';
import type { Witness } from '../../authoring/analysis/witness.ts';
import { counted } from '../../authoring/reader/quantities.ts';
import { summarise } from '../../authoring/summary.ts';
import { isSignedBy, readEnvelope } from '../../signing/envelope.ts';
import { InputError } from '../../world/input-error.ts';
import { EXIT, report } from '../output.ts';
import { loadPublicKey } from '../signing-key.ts';
import { type Opened, openMission, type SiteOption } from './files.ts';

type Strict = SiteOption & { readonly strict?: boolean };

export interface LintReport {
  readonly findings: readonly (Finding & { readonly line?: number })[];
  readonly errors: number;
  readonly warnings: number;
  readonly truncated: boolean;
  /** Empty if nothing was found. */
  readonly text: string;
}

const DECIDED = { allow: 'allowed', pending: 'held for approval', deny: 'denied' } as const;

export function lintReport({ file, mission, site, lineOf }: Opened): LintReport {
  const { findings: found, truncated } = lint(mission, site);
  const findings = found.map((finding) => ({ ...finding, line: lineOf(finding.grant ?? finding.key) }));
  const lines = findings.flatMap(({ rule, severity, message, line, example }) => [
    `${file ? `${file}${line ? `:${line}` : ''}: ` : ''}${severity}: ${message} [${rule}]`,
    ...(example ? [`  ${DECIDED[example.decision]}: ${example.text}`] : []),
  ]);
  if (truncated) lines.push('There are more like these.');
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  return { findings, errors, warnings: findings.length - errors, truncated, text: lines.join('\n') };
}

export function runLint(file: string, options: Strict): void {
  const { text, ...result } = lintReport(openMission(file, options));
  const { errors, warnings } = result;
  if (errors > 0 || (options.strict && warnings > 0)) process.exitCode = EXIT.refused;
  report(
    options,
    result,
    text ? `${text}\n\n${counted(errors, 'error')}, ${counted(warnings, 'warning')}` : `${file}: nothing found`,
  );
}

export function runShow(file: string, options: SiteOption & { readonly signer?: string }): void {
  const { mission, token } = openMission(file, options);
  const read = token === undefined ? undefined : readEnvelope(token);
  if (options.signer !== undefined && !read?.ok)
    throw new InputError({ file, message: 'is not a token, so nobody signed it' });
  const key = options.signer === undefined ? undefined : loadPublicKey(options.signer);
  const verified = key && read?.ok ? isSignedBy(read.envelope, key) && mission.issuer === key.id : null;
  if (verified === false) process.exitCode = EXIT.refused;
  const signature =
    verified === null
      ? `It names the key ${JSON.stringify(mission.issuer)} as its issuer. The signature was not checked: the gate or --signer does that.`
      : `It was ${verified ? '' : 'NOT '}signed by ${options.signer}.`;
  const summary = summarise(mission);
  report(
    options,
    { mission, summary, verified },
    `${summary}\n${token ? signature : 'It is not signed. Its times count from now.'}`,
  );
}

const VERDICTS: Record<Diff['verdict'], string> = {
  same: 'The new mission grants the same as the old one.',
  narrows: 'The new mission narrows the old one.',
  widens: 'The new mission WIDENS the old one.',
  unproven: 'The new mission MAY WIDEN the old one: no example was found, and no proof that there is none.',
};

function verdictText({ verdict, apartFromTime, onlyNarrows, reasons }: Diff): string {
  if (onlyNarrows) return 'The new mission only narrows the old one.';
  if (verdict !== 'widens' || apartFromTime === 'widens') return VERDICTS[verdict];
  return `The new mission WIDENS the old one in time: ${reasons[0]}. ${VERDICTS[apartFromTime].replace('The new mission', 'Otherwise it')}`;
}

export function diffText(result: Diff): string {
  const { apartFromTime, removed, added, gained, lost, reasons, restarts } = result;
  const block = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [[title, ...lines].join('\n  ')] : [];
  const now = ({ text, decision, otherwise }: Witness): string =>
    `${text}: was ${DECIDED[otherwise]}, is ${DECIDED[decision]}`;
  const before = (witness: Witness): string =>
    now({ ...witness, decision: witness.otherwise, otherwise: witness.decision });
  return [
    verdictText(result),
    ...block('Changes:', [...removed.map((line) => `- ${line}`), ...added.map((line) => `+ ${line}`)]),
    ...block('Gained, for example:', gained.map(now)),
    ...block('Because:', gained.length === 0 || apartFromTime === 'unproven' ? reasons : []),
    ...block('Lost, for example:', lost.map(before)),
    ...block('As an update, these start afresh, even if they are done or used up:', restarts),
  ].join('\n');
}

export function runDiff(oldFile: string, newFile: string, options: Strict): void {
  const now = Date.now();
  const before = openMission(oldFile, options, now);
  const after = openMission(newFile, options, now, before.site);
  const result = diff(before.mission, after.mission, { site: after.site ?? before.site, now });
  const grantsNoMore = result.reasons.length + result.restarts.length === 0;
  if (options.strict && !grantsNoMore) process.exitCode = EXIT.refused;
  report(options, result, diffText(result));
}
