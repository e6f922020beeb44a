import type { Command } from 'commander';
import { InputError } from '../../world/input-error.ts';
import { confirm } from '../confirm.ts';
import { EXIT, warn } from '../output.ts';
import { type StatementOptions, sendStatement, statusFor, withStatementOptions } from '../statement-options.ts';

interface Options extends StatementOptions {
  readonly reject?: boolean;
  readonly yes?: boolean;
}

export default function approve(program: Command): void {
  withStatementOptions(program.command('approve'))
    .description('sign for, or against, an action that waits for approval')
    .argument('[request]', 'its number, as `authguard status` lists it')
    .option('--reject', 'refuse it')
    .option('-y, --yes', 'do not ask; needs the number, so that a planner cannot swap the request')
    .addHelpText('after', '\nExample:\n  authguard approve 12 --key supervisor-a.key --gate gate')
    .action(run);
}

async function run(written: string | undefined, options: Options): Promise<void> {
  const [{ pending }, { requestText }] = await Promise.all([statusFor(options), import('../status-text.ts')]);
  const isOnlyOne = written === undefined && !options.yes && pending.length === 1;
  const chosen = pending.find(({ request }) => isOnlyOne || `${request.counter}` === written);
  if (!chosen) {
    const waiting = pending.map(requestText).join('\n');
    throw new InputError(
      waiting ? `Give the number of a request that is waiting:\n${waiting}` : 'No request is waiting for approval.',
    );
  }
  warn(requestText(chosen));
  if (options.yes || (await confirm(options.reject ? 'Reject it?' : 'Approve it?'))) {
    await sendStatement(options, 'approval', {
      request: chosen.request,
      verdict: options.reject ? 'reject' : 'approve',
    });
  } else {
    warn('Nothing was signed.');
    process.exitCode = EXIT.refused;
  }
}
