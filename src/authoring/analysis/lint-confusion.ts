import type { Step } from '../../mission/mission.ts';
import { centreOf, distanceBetween } from '../../world/geometry.ts';
import type { Grant } from '../../world/site.ts';
import { showName, skeletonOf } from '../look-alike.ts';
import { mentionedIn } from './candidates.ts';
import { type Example, exampleOf } from './example.ts';
import { firstOf, type Rule, runFor, type Survey } from './finding.ts';
import { GrantIndex, neighbours } from './grant-index.ts';
import { includesAll } from './order.ts';
import { LOCATION, locationGuard, type Sample, Sampler } from './samples.ts';

// Steps, places and names that could be taken for one another.

const overlappingSteps: Rule = function* (survey) {
  const { order } = survey;
  const { steps } = survey.mission;
  const sameAs = (a: Grant, b: Grant): boolean =>
    JSON.stringify([a.args, a.when, a.while]) === JSON.stringify([b.args, b.when, b.while]);
  const grants = new GrantIndex(survey.mission);
  const earlier = new Map<string, bigint>();
  for (const [index, step] of steps.entries()) {
    const alike = earlier.get(step.action) ?? 0n;
    earlier.set(step.action, alike | order.setOf([step.id]));
    const mayBeOpen = (other: number): boolean => other < index && !order.precedes(steps[other] as Step, step);
    const hasRival = !includesAll(order.doneBy(step.after), alike) && grants.rivalsOf(step).some(mayBeOpen);
    const run = hasRival ? runFor(survey, index) : undefined;
    if (!run) continue;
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
  const { mission, named } = survey;
  for (const [name, a, other, b] of neighbours(mission.places, mission.tolerance.position)) {
    if (!named.has(name) && !named.has(other)) continue;
    const isStacked = a.z && b.z && (a.z[1] < b.z[0] || b.z[1] < a.z[0]);
    const apart = isStacked ? Infinity : distanceBetween({ ...centreOf(a), z: 0 }, { ...centreOf(b), z: 0 });
    if (apart >= Math.max(a.radius + b.radius, Math.max(a.radius, b.radius) + mission.tolerance.position)) continue;
    const message = `${name} and ${other} are ${apart.toFixed(2)} m apart, so a robot at one can count as being at the other.`;
    yield {
      rule: 'overlapping-places',
      severity: 'warning',
      message,
      ...(mistaken(survey, name, other) ?? mistaken(survey, other, name)),
    };
  }
};

/** An action that is granted for one place, done at another. */
function mistaken(survey: Survey, meant: string, other: string): { grant: number; example: Example } | undefined {
  const grant = survey.grants.findIndex((candidate) => mentionedIn(locationGuard(candidate)).includes(meant));
  const run = runFor(survey, grant);
  const sample = run && new Sampler(run, grant).find(new Map([[LOCATION, other]]));
  return run && sample && !sample.fault ? { grant, example: exampleOf(run, sample.move) } : undefined;
}

const lookAlikes: Rule = function* ({ mission, named, start: { site } }) {
  const used = new Set([...named, ...(mission.stay_within ?? [])]);
  const { places, regions, objects = [] } = site ?? mission;
  for (const names of [[...Object.keys(places), ...Object.keys(regions)], objects]) {
    const seen = new Map<string, string>();
    for (const name of names) {
      const skeleton = skeletonOf(name);
      const twin = seen.get(skeleton);
      seen.set(skeleton, name);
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

export const CONFUSION_RULES = [overlappingSteps, overlappingPlaces, lookAlikes];
