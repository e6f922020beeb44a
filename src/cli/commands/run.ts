import type { Command } from 'commander';
import type { Decision } from '../../gate/decision.ts';
import type { Controls } from '../../service/controls.ts';
import type { Where } from '../../service/reach.ts';
import type { PlanResult } from '../../service/run-plan.ts';
import type { Refused } from '../../service/run-plot.ts';
import type { Site } from '../../world/site.ts';
import { drawingFile } from '../drawing-file.ts';
import { type GateOption, gateOption } from '../gate-option.ts';
import { stoppingOnSignal } from '../interrupt.ts';
import { EXIT, say, sayJson, warn } from '../output.ts';

interface Options extends GateOption {
  readonly dryRun?: boolean;
  readonly wait?: boolean;
  readonly plot?: string;
}

const MAX_PLAN_BYTES = 64 * 2 ** 20;

const LAST_WORDS: Partial<Record<PlanResult, string>> = {
  pending: 'The plan stops here. `authguard approve` starts that action; `run --wait` would stay for it.',
  stranded: 'The robot did not arrive, so the rest of the plan was not proposed.',
  interrupted: 'The robot was stopped, so the rest of the plan was not proposed.',
};

export default function run(program: Command): void {
  program
    .command('run')
    .description('put a plan through the gate, one action at a time, up to the first denial')
    .argument('<plan>', 'JSON Lines, a JSON array, OpenAI or Anthropic tool calls, or Python; - for standard input')
    .addOption(gateOption())
    .option('--dry-run', 'decide the whole plan, and record, spend and send nothing')
    .option('--wait', 'stay for an action that needs approval')
    .option('--plot <file>', 'draw the map, the route and any refusal as SVG')
    .option('--json', 'print one decision a line')
    .addHelpText('after', '\nExample:\n  authguard run plan.jsonl --gate gate')
    .action(runFile);
}

async function runFile(file: string, options: Options): Promise<void> {
  const { readPlan } = await import('../../authoring/plan.ts');
  const { readStandardInput, readText } = await import('../../authoring/reader/text-file.ts');
  const { folderAt, withGate } = await import('../../service/reach.ts');
  const { looksLikePython, readAnyPlan } = await import('../../service/read-plan.ts');
  const { runPlan } = await import('../../service/run-plan.ts');
  const { proposalText } = await import('../status-text.ts');
  // A served gate rehearses JSON with no help from its folder, so that is read only when the site is needed.
  let where: Where = options.gate;
  async function site(): Promise<Site> {
    where = await folderAt(where);
    return where.site();
  }
  if (!options.dryRun) await site();
  const text = file === '-' ? await readStandardInput(MAX_PLAN_BYTES) : readText(file, MAX_PLAN_BYTES);
  const isPython = looksLikePython(text, file);
  const lines = isPython ? (await readAnyPlan(text, await site(), { file, isPython })).lines : readPlan(text, file);
  const plan = lines.map(({ proposal }) => proposal);
  const writePlot = options.plot === undefined ? undefined : drawingFile(options.plot);
  const refused: Refused[] = [];
  const decided = (index: number, decision: Decision): void => {
    if (decision.decision === 'deny') refused.push({ proposal: plan[index] as string, decision });
    if (options.json) sayJson(decision);
    else say(`${decision.decision.padEnd(7)} ${proposalText(plan[index] as string)}`);
    if (!options.json && decision.decision !== 'allow')
      say(`        line ${lines[index]?.line}, ${decision.reason}: ${decision.message}`);
  };

  async function follow(gate: Controls): Promise<boolean> {
    if (options.dryRun) {
      const decisions = await gate.rehearse(plan);
      for (const [index, decision] of decisions.entries()) decided(index, decision);
      return decisions.every(({ decision }) => decision !== 'deny');
    }
    const rehearsed = isPython ? await gate.rehearse(plan) : [];
    const last = rehearsed.at(-1);
    if (last?.decision === 'deny') {
      decided(rehearsed.length - 1, last);
      warn('A Python plan is checked whole before its first action, so none of it was run.');
      return false;
    }
    const result = await stoppingOnSignal(gate, async (signal) =>
      runPlan(
        gate,
        plan,
        { site: await site(), waitForApproval: options.wait === true, signal },
        {
          decided,
          ended(index, { outcome, cause, message = cause }) {
            if (outcome !== 'succeeded') warn(`${outcome.padEnd(7)} line ${lines[index]?.line}: ${message}`);
          },
        },
      ),
    );
    const { mission } = await gate.status();
    if (LAST_WORDS[result]) warn(LAST_WORDS[result]);
    if (!options.json && mission) say(`The mission is ${mission.status}.`);
    return result === 'done' || (result === 'done_with_failures' && mission?.status === 'completed');
  }

  const isGood = await withGate(where, 'plan', async (gate) => {
    const draw = writePlot && (await (await import('../../service/run-plot.ts')).startPlot(gate, await site()));
    const went = await follow(gate);
    if (draw) writePlot(await draw(refused));
    return went;
  });
  if (!isGood) process.exitCode = EXIT.refused;
}
