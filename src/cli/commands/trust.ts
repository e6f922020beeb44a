import { type Command, Option } from 'commander';
import type { Role, Trust } from '../../signing/trust.ts';
import { InputError } from '../../world/input-error.ts';
import { folderOf, type GateOption, gateOption, jsonOption, reportReceipt, useGate } from '../gate-option.ts';
import { report } from '../output.ts';
import { type StatementOptions, sendStatement, withStatementOptions } from '../statement-options.ts';

interface AddOptions extends GateOption {
  readonly role: Role[];
  readonly name?: string;
  readonly robots?: string[];
}

export default function trust(program: Command): void {
  const command = program
    .command('trust')
    .description('say whose signatures a gate accepts')
    .addHelpText('after', '\nExample:\n  authguard trust add supervisor-a.pub --role supervisor --gate gate');
  const atGate = (name: string, description: string): Command =>
    command.command(name).description(description).addOption(gateOption()).addOption(jsonOption());

  atGate('list', 'list people, their roles and their keys').action(list);
  atGate('add', "trust a key, or set its owner's roles; needs access to the gate folder")
    .argument('<public-key>', 'a .pub file')
    .addOption(
      new Option('--role <roles...>', 'what they may sign').choices(['operator', 'supervisor']).makeOptionMandatory(),
    )
    .option('--name <name>', "the person (default: the file's name); one person may have several keys")
    .option('--robots <names...>', "the robots that they may sign for, or '*' (default: this gate's)")
    .action(add);
  atGate('remove', "revoke a key, or all of a person's; needs access to the gate folder")
    .argument('<who>', 'a name, a key id or a .pub file')
    .action(remove);
  withStatementOptions(command.command('revoke'))
    .description('sign the revocation of a key, which ends its missions and approvals')
    .argument('<key>', 'a key id or a .pub file')
    .action(async (key: string, options: StatementOptions) =>
      sendStatement(options, 'key-revocation', { key: await keyIdOf(key) }),
    );
  withStatementOptions(command.command('rotate'))
    .description('sign over to a new key; what the old one signed stands')
    .argument('<public-key>', 'the new .pub file')
    .action(async (file: string, options: StatementOptions) => {
      const { loadPublicKey } = await import('../signing-key.ts');
      await sendStatement(options, 'key-rotation', { next: loadPublicKey(file).spki });
    });
}

async function list(options: GateOption): Promise<void> {
  const { trust: known } = await useGate(options, 'record', (gate) => gate.status());
  const lines = known.people.flatMap(({ name, roles, robots }) => [
    `${name}: ${roles.join(' and ')} for ${robots.join(', ')}`,
    ...known.keys.filter(({ person }) => person === name).map(({ id, status }) => `  ${id}  ${status}`),
  ]);
  report(options, known, lines.join('\n'));
}

async function add(file: string, options: AddOptions): Promise<void> {
  const { enrolmentOf, nameOf } = await import('../people.ts');
  const robots = options.robots?.map((robot) => (robot === '*' ? robot : nameOf('--robots', robot)));
  const enrolment = enrolmentOf(file, options.role, robots ?? [(await folderOf(options)).config.robot], options.name);
  const receipt = await useGate(options, 'record', async (gate) => {
    const { people, keys } = (await gate.status()).trust;
    const { person, key } = enrolment;
    const isNamesake = people.some(({ name }) => name === person.name) && !keys.some(({ id }) => id === key.id);
    if (isNamesake && options.name === undefined) {
      throw new InputError(`${person.name} is already trusted with another key. Say with --name whose this one is.`);
    }
    return gate.trust({ change: 'add', ...enrolment });
  });
  reportReceipt(options, receipt);
}

async function remove(who: string, options: GateOption): Promise<void> {
  const keysOf = async ({ keys }: Trust): Promise<string[]> => {
    const owned = keys.filter(({ person }) => person === who).map(({ id }) => id);
    return owned.length > 0 ? owned : [await keyIdOf(who)];
  };
  const receipt = await useGate(options, 'record', async (gate) =>
    gate.trust({ change: 'revoke', keys: await keysOf((await gate.status()).trust) }),
  );
  reportReceipt(options, receipt);
}

const keyIdOf = async (key: string): Promise<string> => (await import('../signing-key.ts')).keyIdOf(key);
