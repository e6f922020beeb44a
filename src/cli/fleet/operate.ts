import { counted } from '../../authoring/reader/quantities.ts';
import { readText } from '../../authoring/reader/text-file.ts';
import { readStatement, signStatement } from '../../gate/statements.ts';
import type { Job } from '../../service/fleet/peer-call.ts';
import { fleetRows, tellFleet } from '../../service/fleet/reach-fleet.ts';
import { CONDITIONS, type FleetReceipt, type FleetRow } from '../../service/fleet/view.ts';
import { InputError } from '../../world/input-error.ts';
import { printable } from '../../world/names.ts';
import { EXIT, report } from '../output.ts';
import { keyIdOf, loadSigningKey } from '../signing-key.ts';
import { chosen, type FleetOption } from './robots.ts';

type Signing = FleetOption & { readonly key: string };

export async function status(options: FleetOption): Promise<void> {
  const { fleet, robots } = chosen(options);
  const rows = await fleetRows(fleet, robots);
  const groups = CONDITIONS.map((condition) => rows.filter((row) => row.condition === condition));
  const table = [['ROBOT', 'CONDITION', 'MISSION', 'BATTERY', 'ALERTS', 'REPLICA', ''], ...groups.flat().map(cellsOf)];
  const widths = table.reduce<number[]>(
    (most, cells) => cells.map((cell, at) => Math.max(most[at] ?? 0, cell.length)),
    [],
  );
  const lines = table.map((cells) =>
    cells
      .map((cell, at) => cell.padEnd(widths[at] as number))
      .join('  ')
      .trimEnd(),
  );
  if (rows.every(({ condition }) => condition === 'unreachable')) process.exitCode = EXIT.refused;
  const counts = groups.flatMap((group) => (group[0] ? `${group.length} ${group[0].condition}` : []));
  report(
    options,
    { robots: rows },
    [...lines, '', `${counted(rows.length, 'robot')}: ${counts.join(', ')}.`].join('\n'),
  );
}

function cellsOf({ robot, condition, mission, battery, alerts, replica, detail }: FleetRow): string[] {
  return [
    ...[robot, condition, mission ? `${mission.name} (${mission.status}, ${mission.done}/${mission.steps})` : '-'],
    battery === undefined ? '-' : `${Math.round(100 * battery)}%`,
    ...[`${alerts || '-'}`, replica ? new URL(replica).host : '-', printable(detail).slice(0, 200)],
  ];
}

/** Lists each robot that refused, and exits 1 if any did. */
function reportReceipts(options: FleetOption, done: string, receipts: readonly FleetReceipt[]): void {
  const refused = receipts.filter(({ accepted }) => !accepted);
  if (refused.length > 0) process.exitCode = EXIT.refused;
  const lines = refused.map(({ robot, reason, message }) => `${robot}: refused (${reason}): ${printable(message)}`);
  const summary = `${done} ${receipts.length - refused.length} of ${counted(receipts.length, 'robot')}.`;
  report(options, { accepted: refused.length === 0, receipts }, [...lines, summary].join('\n'));
}

export async function halt(options: FleetOption & { readonly why?: string }): Promise<void> {
  const { fleet, robots } = chosen(options);
  reportReceipts(
    options,
    'Halted',
    await tellFleet(
      fleet,
      robots.map((robot) => ({ robot, call: 'halt', text: options.why })),
    ),
  );
}

export async function resume(options: Signing): Promise<void> {
  const { fleet, robots } = chosen(options);
  const key = await loadSigningKey(options.key);
  const jobs: Job[] = [];
  const left: FleetReceipt[] = [];
  for (const { robot, halt, condition, detail } of await fleetRows(fleet, robots)) {
    const leave = (message: string): number =>
      left.push({ robot, accepted: false, reason: 'not_applicable', message, record: null });
    if (condition === 'unreachable') leave(detail);
    // Resuming would accept the rollback, which is for a person to weigh robot by robot.
    else if (halt?.rollback) leave('Its log was rolled back. Look at it, and use `authguard resume --gate`.');
    else if (halt)
      jobs.push({ robot, call: 'submit', text: signStatement('resumption', { robot, halt: halt.id }, key) });
  }
  if (jobs.length + left.length === 0) report(options, { accepted: true, receipts: [] }, 'No robot is halted.');
  else reportReceipts(options, 'Resumed', [...left, ...(await tellFleet(fleet, jobs))]);
}

export async function revokeKey(key: string, options: Signing): Promise<void> {
  const { fleet, robots } = chosen(options);
  const text = signStatement('key-revocation', { key: keyIdOf(key) }, await loadSigningKey(options.key));
  const receipts = await tellFleet(
    fleet,
    robots.map((robot) => ({ robot, call: 'submit', text })),
  );
  reportReceipts(options, 'The key is revoked at', receipts);
}

export async function submit(files: string[], options: FleetOption): Promise<void> {
  const { fleet, robots } = chosen(options);
  const jobs = files.flatMap((file): Job[] => {
    const text = readText(file);
    const statement = readStatement(text);
    if ('refusal' in statement) throw new InputError({ file, message: statement.message });
    const { payload } = statement;
    const named = 'request' in payload ? payload.request.robot : 'robot' in payload ? payload.robot : undefined;
    if (named !== undefined && !robots.includes(named))
      throw new InputError({ file, message: `is for ${named}, which is not in this fleet` });
    return (named === undefined ? robots : [named]).map((robot) => ({ robot, call: 'submit', text }));
  });
  reportReceipts(options, 'Accepted by', await tellFleet(fleet, jobs));
}
