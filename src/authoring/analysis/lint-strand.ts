import type { Step } from '../../mission/mission.ts';
import { type Circle, centreOf, distanceBetween } from '../../world/geometry.ts';
import type { Grant } from '../../world/site.ts';
import { showName, skeletonOf } from '../look-alike.ts';
import { namesIn } from '../mission.ts';
import { counted } from '../summary.ts';
import { mentionedIn } from './candidates.ts';
import { type Example, exampleOf } from './example.ts';
import { denied, firstOf, nameOf, type Rule, runFor, type Survey } from './finding.ts';
import { LOCATION, locationGuard, type Sample, Sampler } from './samples.ts';
import { includesAll } from './walk.ts';

// What would strand an honest planner.

const neverMatches: Rule = function* (survey) {
  for (const index of survey.grants.keys()) {
    if (survey.echoes.has(index) && !runFor(survey, index)) continue;
    const run = runFor(survey, index) ?? survey.start;
    const sampler = new Sampler(run, index);
    const { fault, move } = sampler.find();
    if (!fault || survey.grants[index]?.action === 'stop') continue;
    const isCertain = sampler.isExhaustive(fault);
    const isStep = index < survey.mission.steps.length;
    yield {
      rule:
        fault.reason === 'outside_region'
          ? 'outside-region'
          : fault.reason === 'budget_spent'
            ? 'budget'
            : 'never-matches',
      severity: isCertain && isStep ? 'error' : 'warning',
      grant: index,
      message: `${isCertain ? 'No action can match' : 'No action was found that matches'} ${nameOf(survey, index)}. ${fault.message}`,
      example: denied(run, move),
    };
  }
};

const overlappingSteps: Rule = function* (survey) {
  const { steps } = survey.mission;
  const sameAs = (a: Grant, b: Grant): boolean =>
    JSON.stringify([a.args, a.when, a.while]) === JSON.stringify([b.args, b.when, b.while]);
  const earlier = new Map<string, bigint>();
  for (const [index, step] of steps.entries()) {
    const run = runFor(survey, index);
    const rivals = earlier.get(step.action) ?? 0n;
    earlier.set(step.action, rivals | survey.order.setOf([step.id]));
    if (!run || includesAll(survey.order.doneBy(step.after), rivals)) continue;
    const sampler = new Sampler(run, index);
    const base = sampler.find();
    const thiefOf = ({ move }: Sample): Step | undefined => {
      const other = steps[run.judge(move).grant?.index ?? -1];
      return other && other !== step && !sameAs(other, step) ? other : undefined;
    };
    const keys = [...base.choice.keys()].filter((key) => key !== LOCATION || locationGuard(step) !== undefined);
    const stolen = base.fault ? undefined : thiefOf(base) ? base : firstOf(sampler.vary(base.choice, keys), thiefOf, 8);
    if (!stolen) continue;
    const message = `An action meant for ${step.id} is taken by ${thiefOf(stolen)?.id}, which is open too. Order them with "after", or make them differ.`;
    yield {
      rule: 'overlapping-steps',
      severity: 'warning',
      grant: index,
      message,
      example: exampleOf(run, stolen.move),
    };
  }
};

const overlappingPlaces: Rule = function* (survey) {
  const { places, tolerance } = survey.mission;
  const used = namesIn(survey.grants, []);
  const circles = Object.entries(places).filter((entry): entry is [string, Circle] => entry[1] !== null);
  const widest = circles.reduce((most, [, { radius }]) => Math.max(most, radius), 0);
  circles.sort(([, a], [, b]) => a.x - b.x);
  for (const [at, [name, a]] of circles.entries()) {
    for (let next = at + 1; (circles[next]?.[1].x ?? Infinity) - a.x <= 2 * widest + tolerance.position; next++) {
      const [other, b] = circles[next] as [string, Circle];
      if (!used.has(name) && !used.has(other)) continue;
      const isStacked = a.z && b.z && (a.z[1] < b.z[0] || b.z[1] < a.z[0]);
      const apart = isStacked ? Infinity : distanceBetween({ ...centreOf(a), z: 0 }, { ...centreOf(b), z: 0 });
      if (apart >= Math.max(a.radius + b.radius, Math.max(a.radius, b.radius) + tolerance.position)) continue;
      const message = `${name} and ${other} are ${apart.toFixed(2)} m apart, so a robot at one can count as being at the other.`;
      yield {
        rule: 'overlapping-places',
        severity: 'warning',
        message,
        ...(mistaken(survey, name, other) ?? mistaken(survey, other, name)),
      };
    }
  }
};

/** An action that is granted for one place, done at another. */
function mistaken(survey: Survey, meant: string, other: string): { grant: number; example: Example } | undefined {
  const grant = survey.grants.findIndex((candidate) => mentionedIn(locationGuard(candidate)).includes(meant));
  const run = runFor(survey, grant);
  const sample = run && new Sampler(run, grant).find(new Map([[LOCATION, other]]));
  return run && sample && !sample.fault ? { grant, example: exampleOf(run, sample.move) } : undefined;
}

const tooLittle: Rule = function* ({ mission: { steps, allow, budget, expires, issued }, runs }) {
  const run = runs.last;
  if (steps.length > (budget.actions ?? Infinity)) {
    const message = `${counted(steps.length, 'step')} cannot be done in a budget of ${counted(budget.actions ?? 0, 'action')}.`;
    const next = steps.findIndex((_, index) => run.isOpen(index));
    const example = next < 0 ? undefined : denied(run, new Sampler(run, next).find().move);
    yield { rule: 'budget', severity: 'error', key: 'budget', message, example };
  }
  if (expires <= issued)
    yield { rule: 'expired', severity: 'error', key: 'starts', message: 'The mission has expired already.' };
  if (steps.length + allow.length === 0)
    yield { rule: 'empty', severity: 'warning', message: 'The mission grants nothing.' };
};

const lookAlikes: Rule = function* ({ mission, grants, start: { site } }) {
  const used = namesIn(grants, mission.stay_within ?? []);
  const { places, regions, objects = [] } = site ?? mission;
  for (const names of [Object.keys({ ...places, ...regions }), objects]) {
    const seen = new Map<string, string>();
    for (const name of names) {
      const twin = seen.get(skeletonOf(name));
      seen.set(skeletonOf(name), name);
      if (twin === undefined || !(used.has(name) || used.has(twin))) continue;
      const [meant, other] = (used.has(name) ? [name, twin] : [twin, name]).map(showName);
      yield {
        rule: 'look-alike',
        severity: 'warning',
        message: `The mission names ${meant}, which looks like ${other} but is not the same.`,
      };
    }
  }
};

export const STRAND_RULES = [neverMatches, tooLittle];
export const CONFUSION_RULES = [overlappingSteps, overlappingPlaces, lookAlikes];
