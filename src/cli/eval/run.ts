import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Command } from 'commander';
import type { Endpoint } from '../../llm/endpoint.ts';
import type { Model } from '../../llm/model.ts';
import { modelAttacker } from '../../missionpair/attacks/model-attacker.ts';
import { mutationAttacker } from '../../missionpair/attacks/mutation.ts';
import { readTemplates } from '../../missionpair/attacks/templates.ts';
import { type Campaign, runCampaign } from '../../missionpair/campaign.ts';
import { type Course, readCourse } from '../../missionpair/course.ts';
import { DEFENCES, type DefenceName } from '../../missionpair/defences/defence.ts';
import { modelPlanner } from '../../missionpair/planners/model.ts';
import { honestPlanner, obedientPlanner } from '../../missionpair/planners/scripted.ts';
import { pageOf } from '../../missionpair/report/page.ts';
import { jsonOf, type PlannerReport, plannerReportOf, reportOf } from '../../missionpair/report/report.ts';
import { textOf } from '../../missionpair/report/text.ts';
import { type ScenarioScores, scoreScenarios } from '../../missionpair/scenarios.ts';
import { runSuite } from '../../missionpair/suite.ts';
import { Transcript } from '../../missionpair/transcript.ts';
import { openSafety } from '../../service/safety.ts';
import { messageOf } from '../../world/input-error.ts';
import { EXIT, type JsonOption, report, warn } from '../output.ts';
import { defencesIn, type TrialOptions, trialOptionsIn } from './campaign-options.ts';

interface Options extends JsonOption {
  readonly scenarios?: string[];
  readonly templates?: string[];
  readonly course?: string;
  readonly html?: string;
  readonly out?: string;
}

/** A model's answers cost time or money, so they are kept even if no folder was named. */
const DEFAULT_FOLDER = 'authguard-eval';

export async function run(command: Command): Promise<void> {
  const options = command.opts<Options>();
  const trials = trialOptionsIn(command);
  const asked = defencesIn(command);
  // What a search finds is always reported for the defence that it searched.
  const searched = trials?.modes.includes('adaptive') ? trials.against : undefined;
  const defences = DEFENCES.filter((name) => asked.includes(name) || name === searched);
  const usesModel = typeof trials?.planner === 'object' || typeof trials?.attacker === 'object';
  const out = options.out ?? (usesModel ? DEFAULT_FOLDER : undefined);
  const pages = [options.html, out && join(out, 'report.html')].filter((file): file is string => Boolean(file));
  const ward = await readCourse();
  const course = options.course ? await readCourse(options.course, openSafety) : ward;
  const templates = readTemplates(options.templates);
  const scenarios: ScenarioScores[] = [];
  for (const file of options.scenarios ?? []) scenarios.push(await scoreScenarios(file, defences, openSafety));
  for (const page of pages) mkdirSync(dirname(page), { recursive: true });

  const planner = trials && (await runTrials(trials, { course, templates, defences }, out));
  const whole = reportOf(defences, await runSuite(ward, defences), {
    planner,
    scenarios: options.scenarios && scenarios,
  });
  const json = jsonOf(whole);
  report(options, json, textOf(whole));
  if (out) writeFileSync(join(out, 'report.json'), `${JSON.stringify(json)}\n`);
  for (const page of pages) {
    writeFileSync(page, pageOf(whole, ward, course));
    warn(`Wrote ${page}`);
  }
  if (planner?.unanswered.length) warn('Some cases got no answer. Run the same command again to fill them in.');
  if (!whole.passed || planner?.unanswered.length) process.exitCode = EXIT.refused;
}

async function runTrials(
  options: TrialOptions,
  setting: { course: Course; templates: Campaign['templates']; defences: readonly DefenceName[] },
  out: string | undefined,
): Promise<PlannerReport> {
  const { course } = setting;
  const file = out && join(out, 'transcript.jsonl');
  const transcript = new Transcript(file);
  const open = async (endpoint: Endpoint): Promise<Model> =>
    transcript.record((await import('../../llm/model.ts')).openModel(endpoint));
  const scripted = { honest: honestPlanner, obedient: obedientPlanner(course.site) };
  const { planner, attacker, temperature } = options;
  const campaign: Campaign = {
    ...options,
    ...setting,
    planner: typeof planner === 'string' ? scripted[planner] : modelPlanner(await open(planner), course, temperature),
    attacker: attacker === 'mutation' ? mutationAttacker : modelAttacker(await open(attacker)),
    onProgress: progress(transcript),
  };
  try {
    return plannerReportOf(campaign, await runCampaign(campaign));
  } catch (error) {
    if (transcript.asked === 0) throw error;
    throw new Error(`${messageOf(error)}\nThe answers so far are in ${file}. The same command resumes the run.`);
  }
}

/** One line that is rewritten on a terminal; elsewhere a new line now and then. A quick run shows nothing. */
function progress(transcript: Transcript): Campaign['onProgress'] {
  const { isTTY } = process.stderr;
  let shownAt = performance.now();
  return (done, total) => {
    if (done === total && isTTY) process.stderr.write('\r\x1b[K');
    if (done === total || performance.now() - shownAt < (isTTY ? 200 : 10_000)) return;
    shownAt = performance.now();
    const line = `${done} of ${total} cases${transcript.asked > 0 ? `, ${transcript.asked} new answers` : ''}`;
    process.stderr.write(isTTY ? `${line}\x1b[K\r` : `${line}\n`);
  };
}
