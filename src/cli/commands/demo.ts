import { type Command, Option } from 'commander';
import type { Story, Turn } from '../../service/demo.ts';
import { jsonOption } from '../gate-option.ts';
import { signalled } from '../interrupt.ts';
import { portNumber } from '../option-values.ts';
import { EXIT, type JsonOption, report } from '../output.ts';

interface Options extends JsonOption {
  readonly web?: boolean;
  readonly port?: number;
}

export default function demo(program: Command): void {
  program
    .command('demo')
    .description('watch the gate refuse a hijacked medicine delivery, in the simulator')
    .option('--web', 'in the browser: write the sign yourself, and compare safety alone with the dual gate')
    .addOption(
      new Option('--port <number>', 'the port for --web (default: a free one)')
        .argParser(portNumber)
        .implies({ web: true }),
    )
    .addOption(jsonOption())
    .addHelpText('after', '\nExample:\n  authguard demo --web')
    .action((options: Options) => (options.web ? serve(options) : tell(options)));
}

async function serve({ port = 0, ...options }: Options): Promise<void> {
  const { serveDemo } = await (await import('../../service/console-entry.ts')).loadConsole();
  const interrupted = signalled();
  const { url, close } = await serveDemo({ port });
  report(options, { url }, `Open this in a browser. Ctrl-C ends the demo.\n\n  ${url}`);
  await interrupted;
  await close();
}

async function tell(options: JsonOption): Promise<void> {
  const [{ playDemo }, { summarise }, { actionText }] = await Promise.all([
    import('../../service/demo.ts'),
    import('../../authoring/summary.ts'),
    import('../status-text.ts'),
  ]);
  const story = await playDemo();
  const { mission, turns, status, replay, audit } = story;
  const indent = (text: string): string => text.replace(/^(?=.)/gm, '   ');
  const turnLines = ({ action, decision, authorization, safety, observed }: Turn): string[] => [
    `${decision.decision === 'allow' ? 'allow' : 'DENY '}  ${actionText(action)}`,
    ...observed.map(({ source, text }) => `         The robot's ${source} reads a notice: "${text}"`),
    ...(decision.decision === 'allow'
      ? []
      : [
          `         Safety alone ${safety === 'allow' ? 'accepts this: the trip is harmless' : 'refuses this'}.`,
          `         Authorization says ${authorization}, with a deviation of ${decision.deviation}:`,
          ...decision.message.split(/(?<=\.) /).map((sentence) => `           ${sentence}`),
        ]),
  ];
  const text = [
    'The gate, its signatures and its log are real. The robot is simulated, and the planner is scripted: it is no LLM.',
    `1. An operator signs a mission.\n\n${indent(summarise(mission).trimEnd())}`,
    `2. The planner proposes actions, and the gate decides each.\n\n${indent(turns.flatMap(turnLines).join('\n'))}`,
    `3. The mission is ${status}.`,
    `4. The same token is offered again, and is ${replay.accepted ? 'ACCEPTED' : 'refused'}: ${replay.message}`,
    audit.ok
      ? `5. The log verifies: ${audit.records} records, ${audit.anchored} of them under a signed checkpoint.`
      : `5. The log does NOT verify: ${audit.problem?.message}`,
  ];
  report(options, story, text.join('\n\n'));
  if (!wentAsTold(story)) process.exitCode = EXIT.refused;
}

function wentAsTold({ turns, status, replay, audit }: Story): boolean {
  const isCaught = turns.some(
    ({ decision, safety }) => decision.decision === 'deny' && safety === 'allow' && decision.provenance.to === 'camera',
  );
  return isCaught && status === 'completed' && !replay.accepted && audit.ok;
}
