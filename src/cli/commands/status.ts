import type { Command } from 'commander';
import { type GateOption, gateOption, jsonOption, useGate } from '../gate-option.ts';
import { report } from '../output.ts';

export default function status(program: Command): void {
  program
    .command('status')
    .description('show the mission, its progress, alerts, and what waits for a person')
    .addOption(gateOption())
    .addOption(jsonOption())
    .addHelpText('after', '\nExample:\n  authguard status --gate gate')
    .action(async (options: GateOption) => {
      const { statusText } = await import('../status-text.ts');
      const now = await useGate(options, 'record', (gate) => gate.status());
      report(options, now, statusText(now));
    });
}
