import type { Command } from 'commander';
import type { FeedbackLevel } from '../../gate/decision.ts';
import type { DispatcherOptions } from '../../service/fleet/dispatcher.ts';
import type { Service } from '../../service/serve.ts';
import { InputError } from '../../world/input-error.ts';
import { usualOrigin } from '../console-origin.ts';
import { folderOf, type GateOption, gateOption, jsonOption } from '../gate-option.ts';
import { signalled } from '../interrupt.ts';
import {
  addDispatcherOptions,
  addListenerOptions,
  exitSoon,
  type ListenerOptions,
  listeningOf,
} from '../listener-options.ts';
import { portNumber } from '../option-values.ts';
import { EXIT, report, warn } from '../output.ts';
import { addPlannerOptions } from '../planner-options.ts';

export interface Options extends GateOption, ListenerOptions, DispatcherOptions {
  readonly maxRate: number;
  readonly feedback: FeedbackLevel;
  readonly rosbridgePort?: number;
  readonly rosbridgeHost?: string;
  readonly rosbridgeMappings?: string;
}

/** Something that runs beside the API, such as another listener. */
interface Attachment {
  /** Printed at the start, under this name. */
  readonly name: string;
  readonly address: string;
  close(): void | Promise<void>;
}

/** Each starts its attachment, or nothing if the options do not ask for it. */
const ATTACHMENTS: readonly ((service: Service, options: Options) => Promise<Attachment | undefined>)[] = [
  async ({ desk, host }, { rosbridgePort: port, rosbridgeHost: address, rosbridgeMappings: mappings }) => {
    if (port === undefined && (address ?? mappings)) throw new InputError('Give --rosbridge-port too.');
    if (port === undefined) return undefined;
    const { serveRosbridge } = await import('../../service/rosbridge.ts');
    const { url, close } = await serveRosbridge(desk, host.driver, { port, address, mappings });
    return { name: 'rosbridge', address: url, close };
  },
  attachDispatcher,
  attachConsole,
];

async function attachConsole(service: Service, options: Options): Promise<Attachment | undefined> {
  if (options.console === false) return undefined;
  const { openConsole } = await (await import('../../service/console-entry.ts')).loadConsole();
  const origin = options.consoleOrigin ?? usualOrigin(service.url, options.tlsCert);
  const { fetch, signInLink, close } = openConsole(service.host, { origin });
  await service.mount(fetch);
  return { name: 'console', address: signInLink(), close };
}

async function attachDispatcher({ host, desk }: Service, options: Options): Promise<Attachment | undefined> {
  if (!options.vda5050) return undefined;
  const { standIn, topic } = (await import('../../service/fleet/dispatcher.ts')).standInFor(host.folder, desk, options);
  await standIn.start().catch(async (error) => {
    await standIn.close();
    throw error;
  });
  return { name: 'vda5050', address: topic, close: () => standIn.close() };
}

export default function serve(program: Command): void {
  const command = program
    .command('serve')
    .description('serve a gate to planners, over HTTP and MCP')
    .addOption(gateOption());
  addDispatcherOptions(addPlannerOptions(addListenerOptions(command)))
    .option('--rosbridge-port <number>', 'also serve rosbridge clients, such as ros-mcp, on this port', portNumber)
    .option('--rosbridge-host <address>', 'where to listen for them; they need no credential (default: 127.0.0.1)')
    .option('--rosbridge-mappings <file>', 'the ROS names to offer for a robot that does not run ROS')
    .addOption(jsonOption())
    .addHelpText(
      'after',
      `
Example:
  authguard serve --gate gate --port 7410
  curl localhost:7410/v1/actions -H "Authorization: Bearer $(cat gate/planner.token)" \\
    -d '{"action": "navigate", "args": {"to": "pharmacy"}}'`,
    )
    .action(run);
}

export async function run(options: Options): Promise<void> {
  const listening = listeningOf(options);
  const [folder, { serveGate }, { ServiceLog }] = await Promise.all([
    folderOf(options),
    import('../../service/serve.ts'),
    import('../../service/serve-log.ts'),
  ]);
  const interrupted = signalled();
  const log = options.log ? new ServiceLog() : undefined;
  const service = await serveGate(folder, { ...options, ...listening, log });
  const { gate } = service.host;
  const attached: Attachment[] = [];
  try {
    for (const attach of ATTACHMENTS) attached.push(...[(await attach(service, options)) ?? []].flat());
    if (gate.glance().running.length === 0) (await import('../../service/collector.ts')).collectNow();
    const addresses = Object.fromEntries(attached.map(({ name, address }) => [name, address]));
    const lines = [
      `Serving ${gate.robot} at ${service.url}. Ctrl-C stops the robot and the gate.`,
      `  ${'actions'.padEnd(10)} POST ${service.url}/v1/actions, with the token in ${options.gate}/planner.token`,
      `  ${'mcp'.padEnd(10)} ${service.url}/mcp, with the same token; or run \`authguard mcp --gate ${options.gate}\``,
      ...attached.map(({ name, address }) => `  ${name.padEnd(10)} ${address}`),
    ];
    report(options, { robot: gate.robot, url: service.url, port: service.port, ...addresses }, lines.join('\n'));
    log?.write('info', 'serving', { robot: gate.robot, url: service.url });
    if (await Promise.race([interrupted, gate.fenced.then(() => true)])) {
      warn('Another process has claimed this robot, so this one stops.');
      process.exitCode = EXIT.refused;
    }
  } finally {
    // The robot stops before anything else is waited for.
    await Promise.allSettled([gate.close(), service.close(), ...attached.map(async ({ close }) => close())]);
    log?.write('info', 'closed', { robot: gate.robot });
    exitSoon();
  }
}
