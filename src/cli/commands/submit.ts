import type { Command } from 'commander';
import { type GateOption, gateOption, jsonOption } from '../gate-option.ts';
import { submitFile } from '../statement-options.ts';

export default function submit(program: Command): void {
  program
    .command('submit')
    .description('hand the gate a statement that was signed elsewhere with --out')
    .argument('<file>', 'the signed statement')
    .addOption(gateOption())
    .addOption(jsonOption())
    .addHelpText('after', '\nExample:\n  authguard submit approval.signed --gate gate')
    .action((file: string, options: GateOption) => submitFile(options, file));
}
