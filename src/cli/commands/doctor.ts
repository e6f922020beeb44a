import type { Command } from 'commander';
import { folderOf, type GateOption, gateOption, jsonOption } from '../gate-option.ts';
import { EXIT, report } from '../output.ts';

export default function doctor(program: Command): void {
  program
    .command('doctor')
    .description('check a deployment: private keys, fresh state, a working stop, and no exposed rosbridge')
    .addOption(gateOption())
    .addOption(jsonOption())
    .addHelpText(
      'after',
      `
It tells the robot to stop, unless an action is running. It exits with 1 if a check fails.

Example:
  authguard doctor --gate gate`,
    )
    .action(run);
}

async function run(options: GateOption): Promise<void> {
  const [folder, { examine }] = await Promise.all([folderOf(options), import('../../service/doctor.ts')]);
  const findings = await examine(folder);
  const healthy = findings.every(({ verdict }) => verdict !== 'fail');
  if (!healthy) process.exitCode = EXIT.refused;
  const lines = findings.map(({ check, verdict, message }) => `${verdict.padEnd(5)} ${check.padEnd(9)} ${message}`);
  report(options, { healthy, findings }, lines.join('\n'));
}
