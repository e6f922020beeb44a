import type { Command } from 'commander';
import { refusal } from '../../gate/decision.ts';
import { reportReceipt } from '../gate-option.ts';
import { warn } from '../output.ts';
import { type StatementOptions, sendStatement, statusFor, withStatementOptions } from '../statement-options.ts';

export default function resume(program: Command): void {
  withStatementOptions(program.command('resume'))
    .description('sign the end of the present halt')
    .addHelpText('after', '\nExample:\n  authguard resume --key operator.key --gate gate')
    .action(run);
}

async function run(options: StatementOptions): Promise<void> {
  const { robot, halt } = await statusFor(options);
  if (!halt) return reportReceipt(options, refusal('not_applicable', 'The robot is not halted.'));
  if (halt.rollback) {
    warn(
      `${halt.message}\nResuming closes the mission and refuses all that was signed before now. Repeat any change of trust made since the backup.`,
    );
  }
  await sendStatement(options, 'resumption', { robot, halt: halt.id });
}
