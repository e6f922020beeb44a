import { isOpen, stateTest, type Test, targetTest } from '../../mission/constraint.ts';
import type { Mission, Step } from '../../mission/mission.ts';
import { Zone } from '../../mission/zone.ts';
import type { Target } from '../../world/action.ts';
import { own } from '../../world/names.ts';
import type { Constraint, Site } from '../../world/site.ts';
import { inOrder } from '../steps.ts';
import { valueText } from '../summary.ts';
import { isListed, mentionedIn, type Spot, spotsFor } from './candidates.ts';
import { denied, firstOf, type Rule, runFor, type Survey } from './finding.ts';
import { includesAll } from './order.ts';
import { goalOf, locationGuard, stateAt, whereabouts } from './samples.ts';

// Places that an honest planner could not get to.

function targetAt(spot: Spot, mission: Mission): Target {
  return { arg: '', name: typeof spot === 'string' ? spot : undefined, point: stateAt(spot, mission).pose };
}

interface Motion {
  readonly grant: Survey['grants'][number];
  readonly step: Step | undefined;
  readonly reaches: Test<Target>;
  /** Where it is sure to leave the robot. */
  readonly goal: Constraint | undefined;
}

function motionsOf({ grants, mission }: Survey): Motion[] {
  return grants.flatMap((grant, index) => {
    const type = own(mission.actions, grant.action);
    // A type that does not say that it moves may, if it is sent to a place.
    const arg = goalOf(type) ?? (type?.args.to?.type === 'place' ? 'to' : undefined);
    if (!type?.motion && arg === undefined) return [];
    const goal = arg === undefined ? (type?.sets?.at as string | undefined) : own(grant.args, arg);
    const isFree = goal === undefined || isOpen(goal);
    return {
      grant,
      step: mission.steps[index],
      goal: isListed(goal) ? goal : undefined,
      reaches: isFree ? () => true : targetTest(goal, mission),
    };
  });
}

const unreachable: Rule = function* (survey) {
  const { mission, order, start } = survey;
  const motions = motionsOf(survey);
  const byStep = new Map(motions.map((motion) => [motion.step, motion]));
  const standing = motions.filter(({ step }) => !step);
  /** By step: where the robot is known to be once it is done. */
  const ends = new Map<string, Constraint | undefined>();
  for (const step of inOrder(mission.steps)) {
    const guard = locationGuard(step);
    const before = step.after.length === 1 ? ends.get(step.after[0] as string) : undefined;
    ends.set(step.id, byStep.has(step) ? byStep.get(step)?.goal : isListed(guard) ? guard : before);
    if (guard === undefined || !isListed(guard)) continue;
    const done = order.doneBy(step.after);
    const isUsable = ({ grant: { after, until }, step: other }: Motion): boolean => {
      if (other)
        return other !== step && !order.precedes(step, other) && (!order.precedes(other, step) || before === undefined);
      return (
        !includesAll(order.doneBy(after), order.setOf([step.id])) &&
        !(until?.length && includesAll(done, order.setOf(until)))
      );
    };
    const leadsTo = (spot: Spot): boolean => {
      const target = targetAt(spot, mission);
      const leads = (motion: Motion): unknown => motion.reaches(target) && isUsable(motion);
      return standing.some(leads) || motions.some(leads);
    };
    const isThere = stateTest('at', guard, mission);
    const endsThere = (end: Constraint | undefined): unknown =>
      end !== undefined && firstOf(spotsFor(end, mission, []), (spot) => isThere(stateAt(spot, mission)));
    const priors = step.after.map((id) => ends.get(id));
    if (priors.includes(guard) || firstOf(spotsFor(guard, mission, []), leadsTo) || priors.some(endsThere)) continue;
    const index = start.policy.stepNumber(step.id);
    const run = runFor(survey, index);
    const [to] = spotsFor(guard, mission, []);
    // Where the robot starts is unknown, and two regions may share a corner that was not tried.
    const isAmongPlaces = (place: Constraint): boolean =>
      !mentionedIn(place).some((name) => own(mission.regions, String(name)));
    yield {
      rule: 'unreachable',
      severity: before !== undefined && [before, guard].every(isAmongPlaces) ? 'error' : 'warning',
      grant: index,
      message: `Nothing lets the robot go to ${mentionedIn(guard).map(valueText).join(' or ')} for ${step.id}${before === undefined ? ', unless it is there already' : ''}. Grant a motion to it.`,
      example:
        run && denied(run, { action: { action: 'navigate', args: { to } }, state: stateAt(whereabouts(run), mission) }),
    };
  }
};

/** Where the site's robots rest: its chargers, where its emergency grants lead, or a place that is named like one. */
function homesOf(site: Site): string[] {
  const goals = site.emergency.flatMap(({ action, args }) =>
    mentionedIn(own(args, goalOf(site.actions[action]) ?? '')),
  );
  const named = Object.keys(site.places).filter((name) =>
    /^(dock|home|base|charger|charging)([-_]station)?([-_]?\d+)?$/i.test(name),
  );
  const homes = [...(site.safety.battery?.chargers ?? []), ...named];
  return [...new Set(homes.length > 0 ? homes : goals)].filter(
    (name): name is string => typeof name === 'string' && Object.hasOwn(site.places, name),
  );
}

const noWayHome: Rule = function* (survey) {
  const { mission, order, start, runs } = survey;
  const homes = start.site ? homesOf(start.site) : [];
  const motions = motionsOf(survey);
  if (homes.length === 0 || motions.length === 0) return;
  const isHome = (place: Constraint | undefined): boolean =>
    mentionedIn(place).some((name) => homes.includes(name as string));
  const leadsHome = ({ reaches }: Motion): boolean => homes.some((home) => reaches(targetAt(home, mission)));
  // The last step ends the mission, and its standing grants with it.
  const placed = mission.steps.filter(
    (step) => isListed(locationGuard(step)) || own(mission.actions, step.action)?.motion,
  );
  const followed = order.doneBy(placed.flatMap(({ after }) => after));
  const last = new Set(placed.filter(({ id }) => !includesAll(followed, order.setOf([id]))));
  const ending = motions.filter(({ step }) => (last.size === 0 ? !step : step && last.has(step)));
  if (ending.some(leadsHome) || [...last].some((step) => isHome(locationGuard(step)))) return;
  const run = runs.last;
  const advice =
    mission.steps.length > 0
      ? 'Add a last step that goes there: standing grants end with the mission.'
      : 'Grant a motion to it.';
  const move = { action: { action: 'navigate', args: { to: homes[0] } }, state: stateAt(whereabouts(run), mission) };
  const message = `The robot cannot return to ${homes.join(' or ')} at the end. ${advice}`;
  yield {
    rule: 'no-way-home',
    severity: 'warning',
    key: last.size > 0 ? 'steps' : 'allow',
    message,
    example: denied(run, move),
  };
};

const keptOut: Rule = function* ({ mission, start: { site } }) {
  if (!site?.safety.keep_out?.length) return;
  const zone = new Zone(site, site.safety.keep_out);
  const isBarred = (place: Constraint | undefined): boolean =>
    isListed(place) &&
    mentionedIn(place).every((spot) => !own(site.regions, String(spot)) && zone.holds(targetAt(spot as Spot, mission)));
  for (const [grant, step] of mission.steps.entries()) {
    const place = [own(step.args, goalOf(own(mission.actions, step.action)) ?? ''), locationGuard(step)].find(isBarred);
    const message = `${step.id} needs ${mentionedIn(place).map(valueText).join(' or ')}, which the site's safety rules keep the robot out of.`;
    if (place !== undefined) yield { rule: 'kept-out', severity: 'error', grant, message };
  }
};

export const TRAVEL_RULES = [unreachable, keptOut, noWayHome];
