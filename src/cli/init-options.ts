import { type Command, Option } from 'commander';

export interface PeopleOptions {
  readonly operator: string[];
  readonly supervisor?: string[];
}

const another = (value: string, before: string[] = []): string[] => [...before, value];

export function addPeopleOptions(command: Command): Command {
  return command
    .requiredOption('--operator <file>', 'the public key of someone who may sign missions (repeatable)', another)
    .option('--supervisor <file>', 'the public key of someone who may approve actions (repeatable)', another);
}

export function storeOption(): Option {
  return new Option(
    '--store <url>',
    'keep the log in PostgreSQL: postgres://USER@HOST/DATABASE (default: a SQLite file)',
  );
}
