import type { FilledAction } from '../world/action.ts';
import type { State } from '../world/state.ts';
import { distanceFault, outsideRegion } from './bounds.ts';
import { isRange } from './constraint.ts';
import type { CompiledGrant, Policy } from './policy.ts';
import { type Violation, violation } from './violation.ts';

/** What is known of a running action. */
export interface Watch {
  readonly action: FilledAction;
  readonly state: State;
  /** Metres travelled on this mission. */
  readonly distance: number;
  /** How far outside `stay_within` it may be, before the tolerance: more than 0 only on its way back in. */
  readonly leeway: number;
  /** Its `blind_for` excuses a missing pose. */
  readonly blind: boolean;
}

/** Why a running action must stop at once, if it must. */
export function breachOf(policy: Policy, grant: CompiledGrant, watch: Watch): Violation | undefined {
  const faults = [
    ...grant.watched.map((guard) => guard(watch.state)),
    regionFault(policy, watch),
    travelFault(policy, watch),
  ];
  const isExcused = ({ reason, field }: Violation): boolean =>
    watch.blind && reason === 'state_unknown' && (field === 'pose' || field === 'at');
  return faults.find((fault) => fault !== undefined && !isExcused(fault));
}

function regionFault(policy: Policy, { state, leeway }: Watch): Violation | undefined {
  if (!policy.region) return undefined;
  const reach = leeway + policy.terms.tolerance.position;
  const gap = policy.region.gap(state, reach);
  if (gap === undefined) return policy.unknownState('stay_within', 'pose');
  return gap <= reach ? undefined : outsideRegion(policy, 'pose', 'The robot left');
}

function travelFault(policy: Policy, { action, state, distance }: Watch): Violation | undefined {
  if (!action.type.motion || policy.terms.budget.distance === undefined) return undefined;
  return distanceFault(policy, distance) ?? (state.pose ? undefined : policy.unknownState('distance', 'pose'));
}

/** The highest speed that a motion under this grant may reach. */
export function speedLimitOf({ terms }: Policy, { source }: CompiledGrant): number {
  const { speed, lateral } = source.args;
  const isBounded = speed !== undefined && lateral === undefined && isRange(speed);
  const granted = isBounded ? Math.max(Math.abs(speed.min), Math.abs(speed.max ?? Infinity)) : Infinity;
  return Math.min(terms.limits.speed ?? Infinity, granted);
}

/** A measured speed above the limit. It stops the motion once it has lasted `tolerance.for`. */
export function overspeed(policy: Policy, limit: number, speed: number): Violation | undefined {
  if (Math.abs(speed) <= limit + policy.terms.tolerance.speed) return undefined;
  return violation('limit_exceeded', 'parameter', 'speed', `The robot went faster than ${limit} m/s.`);
}
