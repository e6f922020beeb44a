import type { Command } from 'commander';
import { type GateOption, gateOption, jsonOption, reportReceipt } from '../gate-option.ts';

export default function halt(program: Command): void {
  program
    .command('halt')
    .description('stop the robot, and keep it stopped until a signed resume; needs no key')
    .option('--why <text>', 'a reason for the log')
    .addOption(gateOption())
    .addOption(jsonOption())
    .addHelpText('after', '\nExample:\n  authguard halt --gate gate --why "spill in the corridor"')
    .action(async (options: GateOption & { why?: string }) => {
      const { haltGate } = await import('../../service/halt.ts');
      reportReceipt(options, await haltGate(options.gate, options.why));
    });
}
