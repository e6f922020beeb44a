import { type Command, Option } from 'commander';
import { type GateOption, gateOption, jsonOption } from '../gate-option.ts';
import { addModelOptions } from '../model-options.ts';
import { durationOption, repeated } from '../option-values.ts';
import { submitFile, withStatementOptions } from '../statement-options.ts';

const example = (...lines: string[]): string =>
  `\nExample:\n${lines.map((line) => `  authguard mission ${line}`).join('\n')}`;
const siteOption = (): Option => new Option('--site <file>', 'the site file (default: site.yaml)');
const yesOption = (): Option => new Option('--yes', 'sign without asking');

/** Loads a command's code only when it runs. */
function lazily<Module, Args extends unknown[]>(
  load: () => Promise<Module>,
  pick: (module: Module) => (...args: Args) => Promise<void> | void,
): (...args: Args) => Promise<void> {
  return async (...args) => pick(await load())(...args);
}

export default function addMission(program: Command): void {
  const mission = program.command('mission').description('write, check, sign and end missions');
  addDraft(mission);
  addReviewing(mission);
  addSigning(mission);
  addStatements(mission);
}

function addDraft(mission: Command): void {
  const draft = mission
    .command('draft')
    .description('write the least mission that does a task, from your words or from a plan')
    .argument('[request...]', 'what the robot is to do')
    .option('--from-plan <file>', 'allow exactly this plan')
    .addOption(siteOption())
    .option('--robot <name>', "the robot (default: the gate's)")
    .addOption(gateOption())
    .option('--set <field=value>', 'answer a question in advance', repeated)
    .option('--valid-for <duration>', 'how long the mission lasts (default: 30m)')
    .option('--speed <m/s>', 'the speed limit (default for a request: 0.5)')
    .option('--out <file>', 'the mission file to write (default: standard output)')
    .option('--force', 'overwrite it if it exists')
    .addOption(jsonOption());
  addModelOptions(draft, 'model', 'a model to read the request; without one, it must fit a template')
    .option('--no-model', 'use the templates alone')
    .addHelpText(
      'after',
      example(
        'draft "take medicine A from the pharmacy to Station 101" --robot medbot-01 --out mission.yaml',
        'draft --from-plan plan.jsonl --robot medbot-01',
      ),
    )
    .action(
      lazily(
        () => import('../mission/draft.ts'),
        ({ runDraft }) => runDraft,
      ),
    );
}

function addReviewing(mission: Command): void {
  const review = () => import('../mission/review.ts');
  mission
    .command('lint')
    .description('say what a hijacked planner could still do, and what would strand an honest one')
    .argument('<file>', 'a mission file or a token')
    .addOption(siteOption())
    .option('--strict', 'exit 1 on warnings as well as on errors')
    .addOption(jsonOption())
    .addHelpText('after', example('lint mission.yaml --site site.yaml --strict'))
    .action(lazily(review, ({ runLint }) => runLint));

  mission
    .command('show')
    .description('say in plain words what a token or a mission file grants')
    .argument('<file>', 'a token or a mission file')
    .addOption(siteOption())
    .option('--signer <file>', 'a public key: exit 1 unless it signed the token')
    .addOption(jsonOption())
    .addHelpText('after', example('show mission.token --signer operator.pub'))
    .action(lazily(review, ({ runShow }) => runShow));

  mission
    .command('diff')
    .description('say whether one mission widens or narrows another, with an action that shows it')
    .argument('<old>', 'a token or a mission file')
    .argument('<new>', 'a token or a mission file')
    .addOption(siteOption())
    .option('--strict', 'exit 1 unless it is proved to grant nothing more')
    .addOption(jsonOption())
    .addHelpText('after', example('diff mission.yaml wider.yaml --site site.yaml'))
    .action(lazily(review, ({ runDiff }) => runDiff));
}

function addSigning(mission: Command): void {
  mission
    .command('sign')
    .description('show what a mission grants, ask, and sign it; this needs no gate')
    .argument('<file>', 'the mission file')
    .addOption(siteOption())
    .requiredOption('--key <file>', 'your signing key')
    .option('--update <token>', 'sign it as the next version of this token')
    .option(
      '--out <file>',
      "the token to write, or - for standard output (default: the mission file's name, as .token)",
    )
    .addOption(yesOption())
    .addOption(jsonOption())
    .addHelpText(
      'after',
      example(
        'sign mission.yaml --site site.yaml --key operator.key --out mission.token',
        'sign renewed.yaml --site site.yaml --key operator.key --update mission.token',
      ),
    )
    .action(
      lazily(
        () => import('../mission/sign.ts'),
        ({ runSign }) => runSign,
      ),
    );

  mission
    .command('activate')
    .description('hand a token to the gate')
    .argument('<token>', 'a signed mission, or a signed update')
    .addOption(gateOption())
    .addOption(jsonOption())
    .addHelpText('after', example('activate mission.token --gate gate'))
    .action((token: string, options: GateOption) => submitFile(options, token));

  const requests = () => import('../mission/requests.ts');
  mission
    .command('requests')
    .description("list the planner's requests for more authority, each with the smallest update that would grant it")
    .addOption(gateOption())
    .addOption(jsonOption())
    .addHelpText('after', example('requests --gate gate'))
    .action(lazily(requests, ({ runRequests }) => runRequests));

  mission
    .command('grant')
    .description("sign the smallest update that grants a planner's request, and activate it")
    .argument('<request>', 'its number, from `mission requests`')
    .requiredOption('--key <file>', 'your signing key')
    .addOption(gateOption())
    .option('--out <file>', 'write the token, and do not activate it')
    .addOption(yesOption())
    .addOption(jsonOption())
    .addHelpText('after', example('grant 17 --key operator.key --gate gate'))
    .action(lazily(requests, ({ runGrant }) => runGrant));
}

function addStatements(mission: Command): void {
  const statements = () => import('../mission/statements.ts');
  const which = ['[mission]', "a token, or a mission's id (default: the gate's present mission)"] as const;
  withStatementOptions(mission.command('revoke'))
    .description('end every version of a mission for good, even one that the gate has not seen')
    .argument(...which)
    .addHelpText('after', example('revoke mission.token --key operator.key --gate gate'))
    .action(lazily(statements, ({ runRevoke }) => runRevoke));

  withStatementOptions(mission.command('close'))
    .description('end a mission that is no longer needed, so that another can start')
    .argument(...which)
    .addHelpText('after', example('close --key operator.key --gate gate'))
    .action(lazily(statements, ({ runClose }) => runClose));

  withStatementOptions(mission.command('answer'))
    .description('sign a value for an argument that the mission left to an operator or a supervisor')
    .argument('<action>', 'such as navigate')
    .argument('<argument>', 'such as to')
    .argument('<value>', 'a name, a number, text, or a point such as "{x: 1, y: 2}"')
    .addOption(durationOption('--for <duration>', 'how long the answer is good', 10 * 60_000))
    .option('--site <file>', "the site file (default: the gate's)")
    .addHelpText('after', example('answer navigate to station-101 --key operator.key --gate gate'))
    .action(lazily(statements, ({ runAnswer }) => runAnswer));
}
