import { magnitudeOf, velocityOf } from '../world/action.ts';
import type { ActionType, Args } from '../world/action-types.ts';
import { behaviourAsDrive } from '../world/behaviours.ts';
import { advance } from '../world/geometry.ts';
import type { State } from '../world/state.ts';
import { describeConstraint } from './describe.ts';
import type { Policy } from './policy.ts';
import type { Check } from './request.ts';
import { type Violation, violation } from './violation.ts';
import type { Zone } from './zone.ts';

/** The checks that hold for every grant of one action type. */
export function boundsOf(type: ActionType, policy: Policy): Check[] {
  const checks = limitChecks(type, policy);
  const { region } = policy;
  if (region) checks.push(...targetChecks(type, region, policy), positionCheck(region, policy));
  if (type.motion && policy.terms.budget.distance !== undefined) {
    checks.push(
      ({ state, progress }) =>
        (state.pose ? undefined : policy.unknownState('distance', 'pose')) ?? distanceFault(policy, progress.distance),
    );
  }
  return checks;
}

function limitChecks(type: ActionType, { terms }: Policy): Check[] {
  return Object.entries(terms.limits)
    .filter(([name]) => type.args[name]?.type === 'number')
    .map(([name, limit]) => {
      const over = violation('limit_exceeded', 'parameter', name, `The mission limits ${name} to ${limit}.`);
      return ({ action }) => (magnitudeOf(action.args, name) <= limit ? undefined : over);
    });
}

function targetChecks(type: ActionType, region: Zone, policy: Policy): Check[] {
  return Object.entries(type.args)
    .filter(([, arg]) => arg.type === 'place' || arg.type === 'route')
    .map(([name]) => {
      const outside = outsideRegion(policy, name, `The argument ${name} must lie within`);
      return ({ action }) => {
        for (const target of action.targets) if (target.arg === name && region.holds(target) !== true) return outside;
        return undefined;
      };
    });
}

export function outsideRegion({ terms }: Policy, field: string, lead: string): Violation {
  return violation('outside_region', 'region', field, `${lead} ${describeConstraint(terms.stay_within ?? [])}.`);
}

function positionCheck(region: Zone, policy: Policy): Check {
  const { tolerance, margin } = policy.terms;
  const reach = tolerance.position + margin;
  const unknown = policy.unknownState('stay_within', 'pose');
  const far = outsideRegion(policy, 'pose', 'An operator must bring the robot back within');
  const near = outsideRegion(policy, 'pose', 'The robot may only move back within');
  const leaving = outsideRegion(policy, 'speed', 'That would take the robot out of');
  return (request) => {
    const gap = region.gap(request.state, reach);
    if (gap === undefined) return unknown;
    if (gap > reach) return far;
    const { action, args, type, targets } = request.action;
    const isOutside = gap > tolerance.position;
    const drive = action === 'drive' ? args : behaviourAsDrive(request.action);
    if (drive) return drivesInwards(drive, request.state, region, gap) ? undefined : isOutside ? near : leaving;
    // The targets are checked apart, so a motion that has any leads back in.
    return !isOutside || (type.motion && targets.length > 0) ? undefined : near;
  };
}

/** Turning on the spot counts, or a robot that faces outwards could not come back. */
function drivesInwards(args: Args, state: State, region: Zone, gap: number): boolean {
  const velocity = velocityOf(args);
  if (!state.pose || (velocity.speed === 0 && velocity.lateral === 0)) return true;
  const after = region.gap({ at: state.at, pose: advance(state.pose, velocity, args.seconds as number) }, gap);
  return after === 0 || (after !== undefined && after < gap);
}

export function distanceFault({ terms }: Policy, metres: number): Violation | undefined {
  const { distance = Infinity } = terms.budget;
  if (metres < distance) return undefined;
  return violation('budget_spent', 'progress', 'distance', `The mission's ${distance} m of travel are used.`);
}
