import { writeFileSync } from 'node:fs';
import type { Command } from 'commander';
import type { Body, StatementKind } from '../gate/statements.ts';
import type { Status } from '../gate/status.ts';
import { InputError } from '../world/input-error.ts';
import { type GateOption, gateOption, jsonOption, reportReceipt, useGate } from './gate-option.ts';
import { stoppingOnSignal } from './interrupt.ts';
import { report } from './output.ts';

export interface StatementOptions extends GateOption {
  readonly key: string;
  readonly status?: string;
  readonly out?: string;
}

/** The options of a command that signs a statement, at the gate or away from it. */
export function withStatementOptions(command: Command): Command {
  return command
    .requiredOption('--key <file>', 'your signing key')
    .addOption(gateOption())
    .option('--status <file>', 'away from the gate: what `authguard status --json` printed there')
    .option('--out <file>', 'write the signed statement for `authguard submit`, and do not send it')
    .addOption(jsonOption());
}

/** The gate's status, from the gate or from the file that was carried from it. */
export async function statusFor(options: StatementOptions): Promise<Status> {
  if (options.status === undefined) return useGate(options, 'record', (gate) => gate.status());
  const { Document } = await import('../authoring/reader/document.ts');
  const status = Document.read(options.status).value as Partial<Status>;
  const lists = [status.pending, status.unsettled, status.trust?.keys];
  if (typeof status.robot === 'string' && typeof status.gate === 'string' && lists.every(Array.isArray))
    return status as Status;
  throw new InputError({ file: options.status, message: 'is not what `authguard status --json` prints' });
}

/** Signs the statement, then sends it to the gate or writes it to `--out`. */
export async function sendStatement<Kind extends Exclude<StatementKind, 'mission'>>(
  options: StatementOptions,
  kind: Kind,
  body: Body<Kind>,
): Promise<void> {
  const [{ signStatement }, { loadSigningKey }] = await Promise.all([
    import('../gate/statements.ts'),
    import('./signing-key.ts'),
  ]);
  const text = signStatement(kind, body, await loadSigningKey(options.key));
  if (options.out === undefined) return submitStatement(options, text);
  writeFileSync(options.out, `${text}\n`, { flag: 'wx' });
  report(
    options,
    { statement: kind, file: options.out },
    `Signed ${options.out}. At the gate, run: authguard submit ${options.out}`,
  );
}

/** The last approval starts its action, so a command that holds the gate stays until that action ends. */
export async function submitStatement(options: GateOption, text: string): Promise<void> {
  const { readStatement } = await import('../gate/statements.ts');
  const statement = readStatement(text);
  const mayStart = 'kind' in statement && statement.kind === 'approval';
  await useGate(options, mayStart ? 'robot' : 'record', async (gate, isOwner) => {
    const receipt = await gate.submit(text);
    reportReceipt(options, receipt);
    const id = receipt.decided?.id;
    if (isOwner && id !== undefined) await stoppingOnSignal(gate, () => gate.outcome(id));
  });
}

export async function submitFile(options: GateOption, file: string): Promise<void> {
  const [{ readText }, { readStatement }] = await Promise.all([
    import('../authoring/reader/text-file.ts'),
    import('../gate/statements.ts'),
  ]);
  const text = readText(file);
  // What is no envelope at all is a slip of the hand. A forged one goes to the gate, to be refused on the record.
  const statement = readStatement(text);
  if ('refusal' in statement && !text.includes('"signatures"'))
    throw new InputError({ file, message: 'is not signed. Give the file that `mission sign`, or `--out`, wrote.' });
  await submitStatement(options, text);
}
