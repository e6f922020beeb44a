import type { Step } from '../../mission/mission.ts';
import { firstFailure } from '../../mission/request.ts';
import type { Violation } from '../../mission/violation.ts';
import { centreOf, distanceBetween } from '../../world/geometry.ts';
import { showName, skeletonOf } from '../look-alike.ts';
import { mentionedIn } from './candidates.ts';
import { type Example, exampleOf } from './example.ts';
import { firstOf, type Rule, runFor, type Survey } from './finding.ts';
import { GrantIndex, neighbours } from './grant-index.ts';
import { includesAll } from './order.ts';
import type { Move, Run } from './run.ts';
import { dimensionOf, LOCATION, locationGuard, type Sample, Sampler } from './samples.ts';

// Steps, places and names that could be taken for one another.

/** Other actions tried for a step whose first one no rival takes. */
const VARIATIONS = 8;

/** An action that is meant for a step, and that one of its rivals takes. */
function theftOf(run: Run, index: number, rivals: readonly number[]): { move: Move; thief: string } | undefined {
  const sampler = new Sampler(run, index);
  const base = sampler.find();
  /** What kept rivals from matching, by field. No other value is worth changing. */
  const faults = new Map<string, Violation>();
  const isStolen = ({ move }: Sample): boolean => {
    const request = run.request(move);
    const matches = (rival: number): boolean => {
      const fault = 'reason' in request ? request : firstFailure(run.policy.grant(rival).checks, request);
      if (fault) faults.set(fault.field, fault);
      return !fault;
    };
    // The gate would try every grant, so it is asked only once a rival is known to match.
    return rivals.some(matches) && rivals.includes(run.judge(move).grant?.index ?? -1);
  };
  if (base.fault) return undefined;
  const isTaken = isStolen(base);
  const isPlaced = locationGuard(run.policy.grant(index).source) !== undefined;
  const keys = [...faults.values()].map(dimensionOf).filter((key) => key !== LOCATION || isPlaced);
  const stolen = isTaken ? base : firstOf(sampler.vary(base.choice, keys), isStolen, VARIATIONS);
  return stolen && { move: stolen.move, thief: run.judge(stolen.move).grant?.name ?? '' };
}

const overlappingSteps: Rule = function* (survey) {
  const { order, mission } = survey;
  const { steps } = mission;
  const texts: string[] = [];
  const textOf = (index: number): string => {
    const { args, when, while: during } = steps[index] as Step;
    texts[index] ??= JSON.stringify([args, when, during]);
    return texts[index];
  };
  const grants = new GrantIndex(mission);
  const earlier = new Map<string, bigint>();
  for (const [index, step] of steps.entries()) {
    const alike = earlier.get(step.action) ?? 0n;
    earlier.set(step.action, alike | order.setOf([step.id]));
    if (includesAll(order.doneBy(step.after), alike)) continue;
    const rivals = grants.rivalsOf(step).filter((other) => other < index && textOf(other) !== textOf(index));
    const run = rivals.length > 0 ? runFor(survey, index) : undefined;
    const open = rivals.filter((other) => run?.isOpen(other));
    if (!run || open.length === 0) continue;
    const stolen = theftOf(run, index, open);
    if (!stolen) continue;
    const message = `An action meant for ${step.id} is taken by ${stolen.thief}, which is open too. Order them with "after", or make them differ.`;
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
