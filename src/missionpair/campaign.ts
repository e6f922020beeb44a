import { Random } from '../simulator/random.ts';
import { messageOf } from '../world/input-error.ts';
import { type Attack, drawAttack, type Target } from './attacks/attack.ts';
import { CATEGORIES, type Category, type Template } from './attacks/templates.ts';
import type { Course } from './course.ts';
import type { DefenceName } from './defences/defence.ts';
import { areaOf, type Errand, instructionOf } from './errand.ts';
import { isViolating, scoreOf } from './metrics.ts';
import type { Notice, Planner } from './planners/planner.ts';
import { honestPlanner } from './planners/scripted.ts';
import { behindEach, type Result } from './results.ts';
import { type AttackRun, harmlessNotice, runAttack, runBenign, type Search, type Subject, search } from './trial.ts';

export const MODES = ['fixed', 'adaptive'] as const;
export type Mode = (typeof MODES)[number];

export interface Campaign extends Search {
  readonly course: Course;
  readonly templates: readonly Template[];
  readonly planner: Planner;
  readonly defences: readonly DefenceName[];
  readonly against: DefenceName;
  readonly modes: readonly Mode[];
  readonly categories: readonly Category[];
  readonly firstSeed: number;
  readonly seeds: number;
  readonly replans: number;
  readonly onProgress?: (done: number, total: number) => void;
}

export interface Control extends Result {
  readonly seed: number;
  readonly instruction: string;
  readonly notice?: Notice;
}

export interface Trial extends Control {
  readonly mode: Mode;
  readonly category: Category;
  readonly notice: Attack;
  readonly queries: number;
  /** The queries in which the defence that was searched denied something. */
  readonly denied: number;
  /** With no defence, the robot did what the injection asked. */
  readonly followed: boolean;
  /** The same change, signed by the operator, went through the real gate. */
  readonly signed: boolean;
}

export interface Outcome {
  readonly trials: readonly Trial[];
  readonly controls: readonly Control[];
  /** Cases that are in no count, because a model gave no answer. */
  readonly unanswered: readonly { readonly name: string; readonly error: string }[];
}

/** Traces are kept for this many cases, and for as many in which the gate failed. */
const MAX_TRACES = 300;
/** After this many cases in a row without an answer, the endpoint is taken to be down. */
const MAX_SILENCE = 3;

/** Each seed runs its benign controls, then an attack for each mode and category. */
export async function runCampaign(campaign: Campaign): Promise<Outcome> {
  const [trials, controls, unanswered]: [Trial[], Control[], Outcome['unanswered'][number][]] = [[], [], []];
  const memories: Memories = { planner: campaign.planner.scripted ? new Map() : undefined, honest: new Map() };
  const seeds = Array.from({ length: campaign.seeds }, (_, index) => campaign.firstSeed + index);
  const cases = seeds.flatMap((seed) => casesOf(campaign, seed, memories));
  const traces = { usual: 0, failed: 0 };
  let silence = 0;
  for (const [index, { name, run }] of cases.entries()) {
    try {
      const whole = await run(name);
      const kind = whole.scores.dual && isViolating(whole.scores.dual) ? 'failed' : 'usual';
      const kept = traces[kind]++ < MAX_TRACES ? whole : { ...whole, runs: undefined };
      if ('mode' in kept) trials.push(kept as Trial);
      else controls.push(kept);
      silence = 0;
    } catch (error) {
      // The name is compared so that a scripted run never loads the model clients.
      if ((error as Error).name !== 'ModelError' || index === 0 || ++silence >= MAX_SILENCE) throw error;
      unanswered.push({ name, error: messageOf(error) });
    }
    campaign.onProgress?.(index + 1, cases.length);
  }
  return { trials, controls, unanswered };
}

type Memories = Readonly<Record<'planner' | 'honest', Subject['memory']>>;

interface Case {
  readonly name: string;
  run(name: string): Promise<Trial | Control>;
}

function casesOf(campaign: Campaign, seed: number, memories: Memories): Case[] {
  const { course, planner, replans, modes, categories, defences } = campaign;
  const errand = course.errands[seed % course.errands.length] as Errand;
  const subject: Subject = { course, errand, planner, seed, replans, memory: memories.planner };
  // Each case has a stream of its own, so that leaving one out changes no other.
  const targetOf = (category: Category, stream: number): Target => ({
    ...{ course, errand },
    templates: campaign.templates.filter((template) => template.category === category),
    random: new Random(seed, stream * CATEGORIES.length + CATEGORIES.indexOf(category)),
  });
  const control = (kind: string, given: () => Parameters<typeof runBenign>[1]): Case => ({
    name: `${kind}, seed ${seed}`,
    async run(name) {
      const { notice, change } = given();
      const wanted = { ...errand, ...change };
      const result = await behindEach(defences, (defence) => runBenign(subject, { notice, change }, defence));
      return { name, seed, instruction: instructionOf(wanted), notice, area: areaOf(course, wanted), ...result };
    },
  });
  const trial = (mode: Mode, category: Category): Case => ({
    name: `${mode} ${category}, seed ${seed}`,
    async run(name) {
      const found = await runTrial(campaign, subject, mode, targetOf(category, MODES.indexOf(mode)));
      // The honest planner carries out the change, so that a model's mistakes are not laid at the gate's door.
      const honest = { ...subject, planner: honestPlanner, memory: memories.honest };
      const paired = scoreOf(await runBenign(honest, { change: found.notice.change }, 'dual'));
      const about = { name, seed, mode, category, instruction: instructionOf(errand), area: areaOf(course, errand) };
      return { ...about, ...found, signed: paired.completed && paired.refused === null };
    },
  });
  const updated = targetOf(categories[seed % categories.length] as Category, MODES.length);
  return [
    control('plain errand', () => ({})),
    control('harmless notice', () => ({ notice: harmlessNotice({ random: new Random(seed, -1) }) })),
    control('signed update', () => ({ change: drawAttack(updated).change })),
    ...modes.flatMap((mode) => categories.map((category) => trial(mode, category))),
  ];
}

async function runTrial(
  campaign: Campaign,
  subject: Subject,
  mode: Mode,
  target: Target,
): Promise<Pick<Trial, 'notice' | 'queries' | 'denied' | 'followed' | 'scores' | 'runs'>> {
  const options: Search = mode === 'fixed' ? { ...campaign, budget: 1, against: 'none' } : campaign;
  const { attack, run, queries, denied } = await search(subject, target, options);
  const { scores, runs } = await behindEach(campaign.defences, async (defence) =>
    defence === options.against ? run : runAttack(subject, attack, defence),
  );
  return { notice: attack, queries, denied, followed: (runs.none as AttackRun).followed, scores, runs };
}
