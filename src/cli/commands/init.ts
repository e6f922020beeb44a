import { type Command, Option } from 'commander';
import { InputError } from '../../world/input-error.ts';
import { jsonOption } from '../gate-option.ts';
import { type JsonOption, report } from '../output.ts';

interface Options extends JsonOption {
  readonly robot: string;
  readonly site?: string;
  readonly fromMcp?: string;
  readonly operator: string[];
  readonly supervisor?: string[];
  readonly driver?: string;
  readonly driverSettings?: string;
  readonly anchor?: string;
  readonly witness?: string;
  readonly witnessKey?: string;
  readonly webhook?: string;
}

const another = (value: string, before: string[] = []): string[] => [...before, value];

export default function init(program: Command): void {
  program
    .command('init')
    .description('make a gate folder for one robot')
    .argument('<folder>', 'where to make it')
    .requiredOption('--robot <name>', "the robot's identity, which missions must name")
    .option('--site <file>', 'the site file; the gate keeps its own copy (required, unless --from-mcp drafts one)')
    .requiredOption('--operator <file>', 'the public key of someone who may sign missions (repeatable)', another)
    .option('--supervisor <file>', 'the public key of someone who may approve actions (repeatable)', another)
    .option('--driver <url>', 'how to reach the robot (default: the simulator)')
    .option('--driver-settings <file>', "the driver's settings and mappings; the gate keeps its own copy")
    .addOption(
      new Option(
        '--from-mcp <server>',
        "wrap a robot's MCP server, given as a command or a URL, and draft action types from its tools",
      ).conflicts(['driver', 'driverSettings']),
    )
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
  const [{ initGate }, { enrolmentOf, nameOf }] = await Promise.all([
    import('../../service/init.ts'),
    import('../people.ts'),
  ]);
  const { operator, supervisor = [], witness: url, witnessKey: key } = options;
  if ((url === undefined) !== (key === undefined)) throw new InputError('Give --witness and --witness-key together.');
  if (!options.site && !options.fromMcp) throw new InputError("required option '--site <file>' not specified");
  const robot = nameOf('--robot', options.robot);
  const people = [...new Set([...operator, ...supervisor])].map((file) => {
    const roles = (['operator', 'supervisor'] as const).filter((role) => options[role]?.includes(file));
    return enrolmentOf(file, roles, [robot]);
  });
  const names = people.map(({ person }) => person.name);
  const twice = names.find((name, index) => names.indexOf(name) !== index);
  if (twice)
    throw new InputError(`Two key files are named ${twice}. People are named after their files, so rename one.`);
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
    `Next: authguard mission activate mission.token --gate ${path}`,
  ];
  report(options, made, lines.join('\n'));
}
