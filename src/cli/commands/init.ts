import { type Command, Option } from 'commander';
import { InputError } from '../../world/input-error.ts';
import { jsonOption } from '../gate-option.ts';
import { addPeopleOptions, type PeopleOptions, storeOption } from '../init-options.ts';
import { type JsonOption, report } from '../output.ts';

interface Options extends JsonOption, PeopleOptions {
  readonly robot: string;
  readonly site?: string;
  readonly fromMcp?: string;
  readonly store?: string;
  readonly driver?: string;
  readonly driverSettings?: string;
  readonly anchor?: string;
  readonly witness?: string;
  readonly witnessKey?: string;
  readonly webhook?: string;
}

export default function init(program: Command): void {
  const command = program
    .command('init')
    .description('make a gate folder for one robot')
    .argument('<folder>', 'where to make it')
    .requiredOption('--robot <name>', "the robot's identity, which missions must name")
    .option('--site <file>', 'the site file; the gate keeps its own copy (required, unless --from-mcp drafts one)');
  addPeopleOptions(command)
    .option('--driver <url>', 'how to reach the robot (default: the simulator)')
    .option('--driver-settings <file>', "the driver's settings and mappings; the gate keeps its own copy")
    .addOption(
      new Option(
        '--from-mcp <server>',
        "wrap a robot's MCP server, given as a command or a URL, and draft action types from its tools",
      ).conflicts(['driver', 'driverSettings']),
    )
    .addOption(storeOption())
    .option('--anchor <file>', 'where to keep checkpoints, out of reach of backups (default: beside the folder)')
    .option('--witness <url>', 'a C2SP witness that cosigns checkpoints')
    .option('--witness-key <key>', "the witness's verifier key")
    .option('--webhook <url>', 'where to post alerts')
    .addOption(jsonOption())
    .addHelpText(
      'after',
      '\nExamples:\n  authguard init gate --robot medbot-01 --site site.yaml --operator operator.pub\n' +
        '  authguard init gate --robot rover --from-mcp "python3 rover_server.py" --operator operator.pub',
    )
    .action(run);
}

async function run(path: string, options: Options): Promise<void> {
  const [{ initGate }, { peopleOf, nameOf }] = await Promise.all([
    import('../../service/init.ts'),
    import('../people.ts'),
  ]);
  const { witness: url, witnessKey: key } = options;
  if ((url === undefined) !== (key === undefined)) throw new InputError('Give --witness and --witness-key together.');
  if (!options.site && !options.fromMcp) throw new InputError("required option '--site <file>' not specified");
  const robot = nameOf('--robot', options.robot);
  const people = peopleOf(options, [robot]);
  const names = people.map(({ person }) => person.name);
  const common = { ...options, robot, people, witness: url && key ? { url, key } : undefined };
  const drafted =
    options.fromMcp && (await (await import('../../service/init-mcp.ts')).initFromMcp(path, options.fromMcp, common));
  const folder = drafted ? drafted.folder : await initGate(path, { ...common, site: options.site as string });
  const { id, site, anchor } = folder.config;
  const made = {
    gate: folder.path,
    id,
    robot,
    site: folder.locate(site),
    anchor: folder.locate(anchor.file),
    people: names,
    ...(drafted && { actions: drafted.actions, notes: drafted.notes }),
  };
  const lines = [
    `Made the gate ${path} for ${robot}. It trusts ${names.join(', ')}.`,
    `  Its copy of the site: ${made.site}`,
    `  Its anchor:           ${made.anchor} (keep it out of the folder's backups)`,
    ...(drafted
      ? [
          `Actions from the server's tools: ${drafted.actions.join(', ') || 'none'}.`,
          ...drafted.notes.map((note) => `  ${note}`),
        ]
      : []),
    `Next: sign a mission with \`authguard mission sign\`, then: authguard mission activate TOKEN --gate ${path}`,
  ];
  report(options, made, lines.join('\n'));
}
