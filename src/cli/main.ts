import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { InputError, messageOf } from '../world/input-error.ts';
import { EXIT, warn } from './output.ts';

const here = (path: string): URL => new URL(path, import.meta.url);

/** Each file in `commands/` adds the command of its name. Only help and a misspelt name need them all. */
function addCommands(program: Command, wanted: string | undefined): void {
  const require = createRequire(import.meta.url);
  const files = readdirSync(here('commands/')).sort();
  for (const file of files.includes(`${wanted}.cjs`) ? [`${wanted}.cjs`] : files) {
    const command: { default: (program: Command) => void } = require(`./commands/${file}`);
    command.default(program);
  }
}

function exitStatusOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  warn(`authguard: ${process.env.AUTHGUARD_DEBUG && error instanceof Error ? error.stack : messageOf(error)}`);
  // A path that cannot be read or written is the user's input too.
  const badPath = error instanceof Error && 'syscall' in error && 'path' in error;
  return error instanceof InputError || badPath ? EXIT.usage : EXIT.refused;
}

// A reader that has seen enough, such as `head`, closes the pipe.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

const { version } = JSON.parse(readFileSync(here('../package.json'), 'utf8')) as { version: string };
const program = new Command('authguard')
  .description('Lets an action reach a robot only if a signed mission grants it and a safety check accepts it.')
  .version(version)
  .addHelpText('after', '\nExit status: 0 for success, 1 for a denial or failed check, 2 for bad usage or input.')
  .exitOverride();

const [first] = process.argv.slice(2);
if (first !== '--version') addCommands(program, first);

function fail(error: unknown): void {
  process.exitCode = exitStatusOf(error);
}

// Node exits with 0 once nothing is left to wait for, even if the command is only half done.
const abandoned = (): void => fail(new Error('the command ended before it was finished'));
process.once('beforeExit', abandoned);
program
  .parseAsync()
  .catch(fail)
  .finally(() => process.off('beforeExit', abandoned));
