import { type Command, InvalidArgumentError, Option } from 'commander';
import { gateOption, jsonOption } from '../gate-option.ts';
import { repeated } from '../option-values.ts';

const read = () => import('../audit/read.ts');
const check = () => import('../audit/check.ts');
const examples = (...lines: string[]): string =>
  `\nExamples:\n${lines.map((line) => `  authguard audit ${line}`).join('\n')}`;

const list = (value: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...value.split(',').map((word) => word.trim()),
];
const words = (value: string, earlier?: string[]): string[] => list(value.toLowerCase(), earlier);

function whole(value: string): number {
  if (!/^[1-9]\d{0,14}$/.test(value)) throw new InvalidArgumentError('Expected a whole number from 1.');
  return Number(value);
}

function withFilters(command: Command): Command {
  return command
    .option('--kind <kinds>', 'only these kinds of record, such as decision,outcome,mission,halt', words)
    .option('--decision <decisions>', 'only allow, deny or pending', words)
    .option('--reason <reasons>', 'only these reasons', words)
    .option('--action <actions>', 'only these action types', list)
    .option('--mission <ids>', 'only records that name these missions', list)
    .option('--from <record>', 'from this record on', whole)
    .option('--to <record>', 'up to this record', whole)
    .option('--since <time>', 'from a time such as 2030-01-31T08:00Z, or this long ago, such as 2h')
    .option('--until <time>', 'up to a time, or this long ago')
    .option('--private', "decrypt the private fields with the gate's seal key");
}

function subcommand(audit: Command, name: string, description: string, readsArchives = true): Command {
  const command = audit.command(name).description(description).addOption(gateOption());
  if (readsArchives) command.option('--archive <file>', 'an archive that has been moved; may be repeated', repeated);
  return command.addOption(jsonOption());
}

export default function addAudit(program: Command): void {
  const audit = program.command('audit').description("read, export and check a gate's log; the gate may be running");

  withFilters(subcommand(audit, 'show', 'print records, oldest first'))
    .argument('[files...]', 'exports or archives to read instead of a gate')
    .option('--last <count>', 'only the newest matches', whole)
    .addHelpText(
      'after',
      examples('show --gate gate --last 20', 'show --gate gate --decision deny --since 2h --private'),
    )
    .action(async (files, options) => (await read()).show(files, options));

  withFilters(subcommand(audit, 'export', 'write records as JSON Lines, which anyone can verify, or as CSV'))
    .addOption(new Option('--format <format>', 'jsonl, unless --out ends in .csv').choices(['jsonl', 'csv']))
    .option('--out <file>', 'a new file to write instead of standard output')
    .addHelpText(
      'after',
      examples('export --gate gate --out log.jsonl', 'export --gate gate --decision deny --out denials.csv'),
    )
    .action(async (options) => (await read()).exportLog(options));

  subcommand(audit, 'verify', 'check that no record was changed, added, removed or reordered')
    .argument('[files...]', 'an export, in one or several files, or a proof, to check instead of a gate')
    .option('--key <file>', "the gate's public key, log.pub; needed with files")
    .option(
      '--anchor <file>',
      'a checkpoint that the log must agree with; needed with an export; may be repeated',
      repeated,
    )
    .option('--witness <key>', "with files: require a cosignature by this witness's verifier key")
    .option('--skip-archived', 'check only the records that have not been archived')
    .addHelpText(
      'after',
      examples(
        'verify --gate gate',
        'verify log.jsonl --key log.pub --anchor log.jsonl.anchor',
        'verify 7.tlog-proof --key log.pub',
      ),
    )
    .action(async (files, options) => (await check()).verify(files, options));

  subcommand(audit, 'prove', 'prove that one record is in the anchored log, without showing the others')
    .argument('<record>', 'its number', whole)
    .option('--out <file>', 'a new file to write instead of standard output')
    .addHelpText('after', examples('prove 7 --gate gate --out 7.tlog-proof'))
    .action(async (seq, options) => (await check()).prove(seq, options));

  subcommand(audit, 'replay', 'decide the whole log again, and compare')
    .addHelpText('after', examples('replay --gate gate'))
    .action(async (options) => (await check()).replay(options));

  subcommand(audit, 'archive', 'move anchored records out of the gate into a file', false)
    .option('--out <file>', 'a new file (default: ROBOT-FIRST-LAST.jsonl)')
    .option('--to <record>', 'move records only up to this one', whole)
    .addHelpText('after', examples('archive --gate gate --out 2030-01.jsonl'))
    .action(async (options) => (await check()).archive(options));

  subcommand(audit, 'key', "print the log's origin and verifier key, which a witness must be given", false)
    .addHelpText('after', examples('key --gate gate'))
    .action(async (options) => (await check()).showKey(options));
}
