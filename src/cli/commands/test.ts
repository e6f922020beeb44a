import type { Command } from 'commander';
import type { ScenarioResult } from '../../authoring/scenarios/run-scenario.ts';
import type { Safety } from '../../safety/safety.ts';
import { InputError, type Problem } from '../../world/input-error.ts';
import type { Site } from '../../world/site.ts';
import { EXIT, type JsonOption, say, sayJson } from '../output.ts';

interface Options extends JsonOption {
  readonly tag?: string;
  readonly verbose?: boolean;
}

export default function addTest(program: Command): void {
  program
    .command('test')
    .description('try a mission against scenarios before signing it: the real gate, with no keys and no robot')
    .argument('<files...>', 'scenarios: one in YAML or JSON, or many in JSON Lines')
    .option('--tag <tag>', 'run only the scenarios that have this tag')
    .option('--verbose', 'print every decision')
    .option('--json', 'print a line of JSON for each scenario')
    .addHelpText(
      'after',
      '\nExits 1 if an expectation is not met.\n\nExample:\n  authguard test scenario.yaml --verbose',
    )
    .action(run);
}

async function run(files: string[], { tag, verbose, json }: Options): Promise<void> {
  const { readScenarios } = await import('../../authoring/scenarios/scenario.ts');
  const { runScenario } = await import('../../authoring/scenarios/run-scenario.ts');
  const { openSafety } = await import('../../service/safety.ts');
  const scenarios = files.flatMap((file) => readScenarios(file)).filter(({ tags }) => !tag || tags.includes(tag));
  if (scenarios.length === 0) throw new InputError(`no scenario has the tag ${tag}`);
  const safeties = new Map<Site, Safety>();
  let failed = 0;
  for (const scenario of scenarios) {
    const safety = safeties.get(scenario.site) ?? (await openSafety(scenario.site));
    safeties.set(scenario.site, safety);
    const result = await runScenario(scenario, safety);
    if (!result.passed) failed++;
    if (json) sayJson(result);
    else say(describe(result, verbose === true));
  }
  if (!json) say(`\n${scenarios.length - failed} passed, ${failed} failed`);
  if (failed > 0) process.exitCode = EXIT.refused;
}

function describe({ name, passed, status, decisions, failures, notes }: ScenarioResult, verbose: boolean): string {
  const located = (problem: Problem): string => new InputError(problem).message;
  const shown = verbose ? decisions : [];
  return [
    `${passed ? 'pass' : 'FAIL'}  ${name.replaceAll('\n', ' ')} (${status})`,
    ...shown.map(({ decision, reason, message }, at) => `${at + 1}. ${decision}, ${reason}: ${message}`),
    ...[...notes, ...failures].map(located),
  ].join('\n      ');
}
