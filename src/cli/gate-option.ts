import { Option } from 'commander';
import type { Receipt } from '../gate/decision.ts';
import type { Controls } from '../service/controls.ts';
import type { GateFolder } from '../service/folder.ts';
import type { Need } from '../service/reach.ts';
import { EXIT, type JsonOption, say, sayJson, warn } from './output.ts';

export interface GateOption extends JsonOption {
  readonly gate: string;
}

export function gateOption(): Option {
  return new Option('--gate <folder>', 'the gate folder').env('AUTHGUARD_GATE').default('gate');
}

export function jsonOption(): Option {
  return new Option('--json', 'print JSON');
}

export async function folderOf({ gate }: GateOption): Promise<GateFolder> {
  const { GateFolder } = await import('../service/folder.ts');
  return new GateFolder(gate);
}

export async function useGate<Result>(
  options: GateOption,
  need: Need,
  use: (gate: Controls, isOwner: boolean) => Promise<Result>,
): Promise<Result> {
  const { withGate } = await import('../service/reach.ts');
  return withGate(options.gate, need, use);
}

/** Prints what the gate said, and exits 1 if it refused. */
export function reportReceipt({ json }: JsonOption, receipt: Receipt): void {
  const { accepted, reason, message, decided } = receipt;
  if (!accepted || decided?.decision === 'deny') process.exitCode = EXIT.refused;
  if (json) sayJson(receipt);
  else if (!accepted) warn(`Refused (${reason}): ${message}`);
  else
    say(
      decided
        ? `${message}\nThe action is ${decided.decision === 'allow' ? 'allowed' : 'denied'}: ${decided.message}`
        : message,
    );
}
