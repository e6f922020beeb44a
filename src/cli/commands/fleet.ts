import { type Command, InvalidArgumentError, Option } from 'commander';
import { jsonOption } from '../gate-option.ts';
import { addPeopleOptions, storeOption } from '../init-options.ts';
import { addDispatcherOptions, addListenerOptions } from '../listener-options.ts';
import { durationOption } from '../option-values.ts';
import { addPlannerOptions } from '../planner-options.ts';

const making = (): Promise<typeof import('../fleet/make.ts')> => import('../fleet/make.ts');
const operating = (): Promise<typeof import('../fleet/operate.ts')> => import('../fleet/operate.ts');

const ROBOTS = 'their names; agv-[1-20] stands for twenty';
/** Milliseconds: four renewals. */
const SHORTEST_LEASE = 1000;

function originOf(written: string): string {
  if (/^https?:\/\//i.test(written) && URL.canParse(written)) return new URL(written).origin;
  throw new InvalidArgumentError('It is a URL such as https://gate-1.example:7410.');
}

export default function fleet(program: Command): void {
  const parent = program
    .command('fleet')
    .description('guard many robots with one service')
    .addHelpText(
      'after',
      '\nEach robot has a gate folder, so every other command works on one:\n  authguard status --gate fleet/robots/agv-1',
    );
  const command = (name: string, description: string, example: string): Command =>
    parent
      .command(name)
      .description(description)
      .addOption(jsonOption())
      .addHelpText('after', `\nExample:\n  authguard fleet ${name} ${example}`);
  const atFleet = (...args: Parameters<typeof command>): Command =>
    command(...args).addOption(
      new Option('--fleet <folder>', 'the fleet folder').env('AUTHGUARD_FLEET').default('fleet'),
    );
  const forSome = (...args: Parameters<typeof command>): Command =>
    atFleet(...args).option('--robots <names...>', 'only these robots');

  addPeopleOptions(
    command('init', 'make a fleet folder', 'fleet --robots agv-1 agv-2 --site site.yaml --operator operator.pub'),
  )
    .argument('<folder>', 'where to make it')
    .requiredOption('--robots <names...>', ROBOTS)
    .requiredOption('--site <file>', 'the site file; the fleet keeps one copy')
    .option('--driver <url>', 'how to reach them, such as mqtt://HOST/MANUFACTURER (default: the simulator)')
    .option('--driver-settings <file>', "the driver's settings; the fleet keeps one copy")
    .addOption(storeOption())
    .option('--anchors <folder>', 'where to keep checkpoints, out of reach of backups (default: beside the folder)')
    .option('--webhook <url>', 'where to post alerts')
    .action(async (path, options) => (await making()).init(path, options));
  addPeopleOptions(atFleet('add', 'add robots, even while the fleet is served', 'agv-3 --operator operator.pub'))
    .argument('<robots...>', ROBOTS)
    .option('--driver <url>', "how to reach them, if not by the fleet's driver; {robot} stands for the name")
    .action(async (robots, options) => (await making()).add(robots, options));
  addDispatcherOptions(
    addPlannerOptions(
      addListenerOptions(
        atFleet('serve', 'serve every robot; on PostgreSQL, run it once for each replica', '--port 7410'),
      ),
    ),
  )
    .option('--advertise <url>', 'where other replicas reach this one (default: where it listens)', originOf)
    .addOption(
      durationOption(
        '--lease <duration>',
        'how long a replica may be silent before another takes over',
        2500,
        SHORTEST_LEASE,
      ),
    )
    .action(async (options) => (await import('../fleet/serve.ts')).serve(options));
  forSome('status', 'list the robots, those that need a person first', '--fleet fleet').action(async (options) =>
    (await operating()).status(options),
  );
  forSome('halt', 'stop every robot, and keep it stopped until a signed resume; needs no key', '--why "fire alarm"')
    .option('--why <text>', 'a reason for the logs')
    .action(async (options) => (await operating()).halt(options));
  forSome('resume', 'sign the end of each halt', '--key operator.key')
    .requiredOption('--key <file>', 'your signing key')
    .action(async (options) => (await operating()).resume(options));
  atFleet('revoke-key', 'revoke a key at every robot, which ends all that it signed', 'lost.pub --key operator.key')
    .argument('<key>', 'a key id or a .pub file')
    .requiredOption('--key <file>', "an operator's signing key, or the key itself")
    .action(async (key, options) => (await operating()).revokeKey(key, options));
  atFleet('submit', 'carry tokens or signed statements, each to the robot that it names, or else to all', '*.token')
    .alias('activate')
    .argument('<files...>', 'tokens or statements')
    .action(async (files, options) => (await operating()).submit(files, options));
}
