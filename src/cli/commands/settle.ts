import { Argument, type Command } from 'commander';
import { InputError } from '../../world/input-error.ts';
import { type StatementOptions, sendStatement, statusFor, withStatementOptions } from '../statement-options.ts';

export default function settle(program: Command): void {
  withStatementOptions(program.command('settle'))
    .description('sign what became of an action whose outcome is unknown, after looking at the robot')
    .argument('<id>', 'the action, as `authguard status` lists it')
    .addArgument(new Argument('<outcome>').choices(['succeeded', 'failed']))
    .addHelpText('after', '\nExample:\n  authguard settle 12 failed --key operator.key --gate gate')
    .action(run);
}

async function run(written: string, outcome: 'succeeded' | 'failed', options: StatementOptions): Promise<void> {
  const { robot, gate, unsettled } = await statusFor(options);
  const action = unsettled.find(({ id }) => `${id}` === written);
  if (!action) {
    throw new InputError(
      `No action ${written} is unsettled. Unsettled: ${unsettled.map(({ id }) => id).join(', ') || 'none'}.`,
    );
  }
  await sendStatement(options, 'settlement', { robot, gate, id: action.id, outcome });
}
