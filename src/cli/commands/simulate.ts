import type { Command } from 'commander';
import { jsonOption } from '../gate-option.ts';
import { signalled } from '../interrupt.ts';
import { portNumber } from '../option-values.ts';
import { type JsonOption, report } from '../output.ts';

interface Options extends JsonOption {
  readonly port: number;
  readonly site?: string;
  readonly world?: string;
  readonly mappings?: string;
}

export default function simulate(program: Command): void {
  program
    .command('simulate')
    .description('serve a simulated robot as rosbridge would, to try the gate without ROS')
    .option('--port <number>', 'the port, on loopback; 0 picks a free one', portNumber, 9091)
    .option('--site <file>', 'the site that the robot is in (default: an open floor)')
    .option('--world <file>', 'where things start (default: world.yaml beside the site file)')
    .option('--mappings <file>', "the robot's own names, topics, services and actions")
    .addOption(jsonOption())
    .addHelpText(
      'after',
      `
Example:
  authguard simulate &
  authguard quickstart --driver ws://127.0.0.1:9091`,
    )
    .action(run);
}

async function run(options: Options): Promise<void> {
  const { simulateRobot } = await import('../../service/rosbridge-simulation.ts');
  const interrupted = signalled();
  const { url, port, close } = await simulateRobot(options);
  const next = options.site
    ? `give \`authguard init\` the same site and --driver ${url}`
    : `authguard quickstart --driver ${url}`;
  const text = `A simulated robot is at ${url}. It obeys whoever connects. Ctrl-C ends it.
Next, in another terminal: ${next}`;
  report(options, { url, port }, text);
  await interrupted;
  await close();
}
