import { type Command, InvalidArgumentError } from 'commander';
import { InputError } from '../../world/input-error.ts';
import { jsonOption } from '../gate-option.ts';
import { durationOption, portNumber, positiveNumber } from '../option-values.ts';
import { type JsonOption, report } from '../output.ts';
import { run as serve } from './serve.ts';

interface Options extends JsonOption {
  readonly driver: string;
  readonly driverSettings?: string;
  readonly folder: string;
  readonly robot: string;
  readonly radius: number;
  readonly speed: number;
  readonly turnRate: number;
  readonly for: number;
  readonly sensor?: string[];
  readonly key?: string;
  readonly passphrase: boolean;
  readonly port: number;
  readonly rosbridgePort?: number;
}

/** Where ros-mcp connects unless it is told otherwise. */
const USUAL_PORT = 9090;

function amount(text: string): number {
  if (positiveNumber(text) > 10_000) throw new InvalidArgumentError('It must be at most 10000.');
  return positiveNumber(text);
}

export default function quickstart(program: Command): void {
  program
    .command('quickstart')
    .description('fence a ROS 2 robot in around where it stands, and serve it to rosbridge clients')
    .requiredOption('--driver <url>', "the robot's rosbridge")
    .option('--radius <metres>', 'how far from here it may go', amount, 2)
    .option('--speed <m/s>', 'how fast it may go', amount, 0.15)
    .option('--turn-rate <rad/s>', 'how fast it may turn', amount, 1)
    .addOption(durationOption('--for <duration>', 'how long the mission lasts', 3_600_000))
    .option('--sensor <name...>', 'sensors that the planner may read, such as camera and scan')
    .option('--folder <path>', 'where to write the files', 'quickstart')
    .option('--robot <name>', "the robot's identity", 'robot')
    .option('--driver-settings <file>', 'a mappings file, for a namespace or other names')
    .option('--key <file>', "an operator's key to sign with (default: a new one)")
    .option('--no-passphrase', 'leave the new key unencrypted')
    .option('--rosbridge-port <number>', 'the port for rosbridge clients (default: 9090)', portNumber)
    .option('--port <number>', 'the port of the HTTP API', portNumber, 7410)
    .addOption(jsonOption())
    .addHelpText(
      'after',
      '\nExample:\n  authguard quickstart --driver ws://127.0.0.1:9091 --radius 2 --speed 0.15 --for 1h',
    )
    .action(run);
}

async function run(options: Options): Promise<void> {
  const [{ prepareQuickstart }, { summarise }, { nameOf }, { loadSigningKey, newPassphrase }] = await Promise.all([
    import('../../service/quickstart.ts'),
    import('../../authoring/summary.ts'),
    import('../people.ts'),
    import('../signing-key.ts'),
  ]);
  const { rosbridgePort, isExposed } = await choosePorts(options);
  const { folder } = options;
  // The planner's client may be able to read files, and this key signs wider missions.
  const passphrase = options.passphrase && options.key === undefined ? await newPassphrase() : undefined;
  const { gate, mission, pose, frame } = await prepareQuickstart({
    ...options,
    robot: nameOf('--robot', options.robot),
    validFor: options.for,
    sensors: options.sensor ?? [],
    key: options.key === undefined ? undefined : await loadSigningKey(options.key),
    passphrase,
  });
  const client = { mcpServers: { ros: { command: 'uvx', args: ['ros-mcp', '--transport=stdio'] } } };
  const lines = [
    `The robot is at (${pose.x.toFixed(2)}, ${pose.y.toFixed(2)}) in the frame ${frame}. This mission is signed and active:`,
    `\n${summarise(mission)}\n`,
    `Its files are in ${folder}: site.yaml (with the safety rules), mission.yaml and ros.yaml.`,
    !options.key && !passphrase && `${folder}/operator.key has no passphrase. Keep it from the planner.`,
    `\nYour MCP client's configuration:\n  ${JSON.stringify(client)}`,
    rosbridgePort !== USUAL_PORT && `Then tell the model: "Connect to the robot at 127.0.0.1, port ${rosbridgePort}."`,
    isExposed && `Warning: ros-mcp starts out on port ${USUAL_PORT}, which is the robot's own. Move rosbridge off it.`,
    `The model can dial any port. To keep it from the robot's own, see the package's docs/ros-deployment.md.\n`,
  ];
  const made = { folder, gate, pose, frame, mission: mission.id, expires: mission.expires, rosbridgePort, client };
  report(options, made, lines.filter(Boolean).join('\n'));
  const { json, port } = options;
  await serve({ gate, json, port, rosbridgePort, host: '127.0.0.1', maxRate: 1000, feedback: 'message' });
}

/** If the robot's own rosbridge is where ros-mcp starts out, the planner goes around the gate without even trying. */
export function clientPortFor(isExposed: boolean, asked: number | undefined): number {
  if (!isExposed || asked !== undefined) return asked ?? USUAL_PORT;
  throw new InputError(
    `ros-mcp starts out on port ${USUAL_PORT}, so it would reach the robot and not the gate. Move rosbridge:\n` +
      '  ros2 launch rosbridge_server rosbridge_websocket_launch.xml address:=127.0.0.1 port:=9091\n' +
      'For a client that you point at the gate yourself, give --rosbridge-port.',
  );
}

/** A port that is taken is found out before any file is written. */
async function choosePorts({ driver, ...asked }: Options): Promise<{ rosbridgePort: number; isExposed: boolean }> {
  const [{ openPort }, { checkRosbridgeUrl }, { isLocal }] = await Promise.all([
    import('../../service/rosbridge-port.ts'),
    import('../../service/drivers/rosbridge.ts'),
    import('../../protocols/loopback.ts'),
  ]);
  const robot = checkRosbridgeUrl(driver);
  const isExposed = isLocal(robot) && Number(robot.port) === USUAL_PORT;
  const wanted = clientPortFor(isExposed, asked.rosbridgePort);
  const tried = async (port: number, option: string): Promise<number> => {
    const listener = await openPort({ port }, (socket) => socket.terminate()).catch(() => {
      throw new InputError(`Cannot listen on port ${port}. Choose another with ${option}.`);
    });
    await listener.close();
    return listener.port;
  };
  await tried(asked.port, '--port');
  return { rosbridgePort: await tried(wanted, '--rosbridge-port'), isExposed };
}
