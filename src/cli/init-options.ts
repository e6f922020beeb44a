import { type Command, Option } from 'commander';
import { repeated } from './option-values.ts';

export interface PeopleOptions {
  readonly operator: string[];
  readonly supervisor?: string[];
}

export function addPeopleOptions(command: Command): Command {
  return command
    .requiredOption('--operator <file>', 'the public key of someone who may sign missions (repeatable)', repeated)
    .option('--supervisor <file>', 'the public key of someone who may approve actions (repeatable)', repeated);
}

export function storeOption(): Option {
  return new Option(
    '--store <url>',
    'keep the log in PostgreSQL: postgres://USER@HOST/DATABASE (default: a SQLite file)',
  );
}
