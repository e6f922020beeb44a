import { type Command, Option } from 'commander';
import type { Role } from '../../signing/trust.ts';
import { consoleOriginOption } from '../console-origin.ts';
import { folderOf, type GateOption, gateOption, jsonOption } from '../gate-option.ts';
import { durationOption } from '../option-values.ts';
import { report } from '../output.ts';

interface Options extends GateOption {
  readonly key: string;
  readonly role: Role[];
  readonly robot?: string[];
  readonly validFor: number;
  readonly consoleOrigin: string;
}

export default function invite(program: Command): void {
  program
    .command('invite')
    .description('sign a link with which one person enrols a passkey in the console')
    .argument('<person>', "their name, as the site's `approvals` spell it")
    .requiredOption('--key <file>', "an operator's signing key")
    .addOption(
      new Option('--role <roles...>', 'what they may sign')
        .choices(['operator', 'supervisor'])
        .default(['supervisor'], 'supervisor'),
    )
    .addOption(durationOption('--valid-for <duration>', 'how long the link works', 24 * 3_600_000))
    .addOption(consoleOriginOption('where their browser finds the console').default('http://localhost:7410'))
    .addOption(gateOption())
    .option('--robot <names...>', "away from the gate, or for a fleet: the robots (default: this gate's)")
    .addOption(jsonOption())
    .addHelpText(
      'after',
      '\nExample:\n  authguard invite supervisor-a --key operator.key --console-origin https://gate.example',
    )
    .action(run);
}

async function run(written: string, options: Options): Promise<void> {
  const [{ timeText }, { signStatement }, { nameOf }, { loadSigningKey }] = await Promise.all([
    import('../../authoring/summary.ts'),
    import('../../gate/statements.ts'),
    import('../people.ts'),
    import('../signing-key.ts'),
  ]);
  const person = nameOf('the person', written);
  const robots = options.robot?.map((name) => nameOf('--robot', name)) ?? [(await folderOf(options)).config.robot];
  const key = await loadSigningKey(options.key);
  const body = { person, roles: [...new Set(options.role)], expires: Date.now() + options.validFor };
  const signed = [...new Set(robots)].map((robot) => signStatement('invitation', { ...body, robot }, key));
  const link = `${options.consoleOrigin}/#invitation=${signed.map((text) => Buffer.from(text).toString('base64url')).join('.')}`;
  const warning = `Whoever opens this link first can sign as ${person} (${body.roles.join(', ')}) for ${robots.join(', ')}, so send it privately.`;
  report(options, { ...body, robots, link }, `${warning}\nIt works once, until ${timeText(body.expires)}.\n\n${link}`);
}
