import { type Policy, policyOf } from '../mission/policy.ts';
import { breachOf, overspeed, speedLimitOf } from '../mission/watch.ts';
import type { Hazard } from '../safety/safety.ts';
import type { FilledAction } from '../world/action.ts';
import { distanceBetween } from '../world/geometry.ts';
import type { Tolerance } from '../world/site.ts';
import type { State } from '../world/state.ts';
import { filledOf, policyFor } from './draft.ts';
import type { Facts, Input, Setting } from './inputs.ts';
import { failedCheck } from './judge.ts';
import { activeEngagement, type Ledger, type Running } from './ledger.ts';

/** Radians from the goal's heading that count as arrived. */
const HEADING_TOLERANCE = 0.35;

/** A measured fault is no noise once the robot has gone this far with it, however little time that took. */
const FAULTY_METRES = 1;

interface Fault {
  readonly reason: string;
  readonly message: string;
}

/** What the monitor remembers of one running action. */
interface Trail {
  action: FilledAction;
  leeway: number;
  /** Where it came back inside its region. */
  cameBack?: State['pose'];
  /** When the pose was last known, if it ever was. */
  posed: number | undefined;
  hadSpeed: boolean;
  hasLeftGoal: boolean;
  /** When and where a measured fault began. */
  faulty: { readonly time: number; readonly pose: State['pose'] } | undefined;
}

/** Checks authority and safety again on each report and tick, for as long as an action runs. */
export class Monitor {
  /** The last check saw something that becomes a fault if it lasts: a measurement over its limit, or no pose. */
  isTiming = false;
  readonly #setting: Setting;
  readonly #trails = new Map<number, Trail>();
  #wasInside = false;

  constructor(setting: Setting) {
    this.#setting = setting;
  }

  /** What must happen now. `isSent` says whether the robot has an action yet. */
  check(ledger: Ledger, facts: Facts, isSent: (id: number) => boolean): Input[] {
    const inputs: Input[] = [];
    this.isTiming = false;
    for (const id of this.#trails.keys())
      if (!ledger.running.some((running) => running.id === id)) this.#trails.delete(id);
    for (const running of ledger.running) {
      const { id } = running;
      const policy = policyFor(ledger, this.#setting, running);
      const trail = this.#trailOf(ledger, running, policy, facts.state);
      const fault = this.#faultOf(running, trail, policy, facts);
      if (fault) inputs.push({ type: 'outcome', id, outcome: 'halted', cause: fault.reason, message: fault.message });
      else if (this.#hasArrived(trail, facts.state, policy.terms.tolerance) && isSent(id)) {
        inputs.push({ type: 'outcome', id, outcome: 'succeeded', cause: 'arrived' });
      }
    }
    if (this.#hasStrayed(ledger, facts.state))
      inputs.push({ type: 'stray', message: "The robot left its mission's region." });
    return inputs;
  }

  #trailOf(ledger: Ledger, running: Running, { region, terms }: Policy, state: State): Trail {
    let trail = this.#trails.get(running.id);
    if (trail) {
      if (trail.action.args !== running.args) trail.action = filledOf(ledger, this.#setting, running);
      if (trail.leeway > 0) {
        // One reading from inside may be noise, so the leeway ends only once the robot has gone some way inside.
        const { pose } = state;
        const isInside = region?.gap(state, 0) === 0;
        trail.cameBack = isInside ? (trail.cameBack ?? pose) : undefined;
        if (isInside && (!pose || distanceBetween(trail.cameBack ?? pose, pose) > 2 * terms.tolerance.position))
          trail.leeway = 0;
      }
      return trail;
    }
    // An action that was allowed in the margin is on its way back in, and may not get farther out.
    const gap = region?.gap(state, terms.tolerance.position + terms.margin) ?? 0;
    const leeway = gap > 0 && gap < Infinity ? Math.max(gap, terms.tolerance.position) : 0;
    const action = filledOf(ledger, this.#setting, running);
    trail = { action, leeway, posed: undefined, hadSpeed: false, hasLeftGoal: false, faulty: undefined };
    this.#trails.set(running.id, trail);
    return trail;
  }

  #faultOf(running: Running, trail: Trail, policy: Policy, { state, now, distance = 0 }: Facts): Fault | undefined {
    const { action, leeway } = trail;
    const grant = policy.grant(running.index);
    if (state.pose) trail.posed = now;
    if (state.speed !== undefined) trail.hadSpeed = true;
    const { blind_for: blindFor, motion } = action.type;
    if (blindFor !== undefined) trail.posed ??= now;
    const blind = !state.pose && blindFor !== undefined && now - (trail.posed as number) <= blindFor;
    this.isTiming ||= blind;

    const breach = breachOf(policy, grant, { action, state, distance, leeway, blind });
    if (breach) return breach;
    const hazard = this.#hazardOf(action, state, blind);
    const unsafe = hazard && { reason: 'unsafe', message: hazard.message };
    if (hazard && !hazard.measured) return unsafe;

    const limit = motion ? speedLimitOf(policy, grant) : Infinity;
    if (!blind && motion && trail.posed !== undefined && !state.pose) return lost('pose');
    if (!blind && limit < Infinity && trail.hadSpeed && state.speed === undefined) return lost('speed');
    const measured = unsafe ?? overspeed(policy, limit, state.speed ?? 0);
    trail.faulty = measured && (trail.faulty ?? { time: now, pose: state.pose });
    if (!trail.faulty) return undefined;
    this.isTiming = true;
    const { tolerance } = policy.terms;
    const { time, pose } = trail.faulty;
    const hasGoneFar = pose && state.pose && distanceBetween(pose, state.pose) > FAULTY_METRES + 2 * tolerance.position;
    return now - time >= tolerance.for || hasGoneFar ? measured : undefined;
  }

  #hazardOf(action: FilledAction, state: State, blind: boolean): Hazard | undefined {
    try {
      return this.#setting.safety.watch(action, state, blind);
    } catch (error) {
      return failedCheck(error);
    }
  }

  /** Only at rest: the last stretch of a motion must not go unwatched. */
  #hasArrived(trail: Trail, { pose, at, speed = 0 }: State, tolerance: Tolerance): boolean {
    const { action, targets } = trail.action;
    const goal = targets.at(-1);
    if (!goal || !this.#setting.abilities.untilArrival?.includes(action)) return false;
    const { point, name, radius = 0 } = goal;
    const isThere =
      point && pose
        ? distanceBetween(point, pose) <= Math.max(radius, tolerance.position)
        : name !== undefined && [at].flat().includes(name);
    if (!isThere) trail.hasLeftGoal = true;
    const faces =
      point?.yaw === undefined ||
      pose?.yaw === undefined ||
      Math.cos(point.yaw - pose.yaw) >= Math.cos(HEADING_TOLERANCE);
    return isThere && faces && Math.abs(speed) <= tolerance.speed && (targets.length === 1 || trail.hasLeftGoal);
  }

  /** Once each time that it leaves, whether or not an action runs. An emergency action may lead it out. */
  #hasStrayed(ledger: Ledger, state: State): boolean {
    const engagement = activeEngagement(ledger);
    const region = engagement && policyOf(engagement.mission).region;
    const isReturning = ledger.running.some(({ id }) => (this.#trails.get(id)?.leeway ?? 0) > 0);
    if (!region || isReturning || ledger.running.some(({ token }) => token === null)) {
      this.#wasInside = false;
      return false;
    }
    const gap = region.gap(state, engagement.mission.tolerance.position);
    const hasStrayed = this.#wasInside && gap === Infinity;
    if (gap === 0 || gap === Infinity) this.#wasInside = gap === 0;
    return hasStrayed;
  }
}

function lost(key: string): Fault {
  return { reason: 'state_unknown', message: `The robot's state ${key} was lost.` };
}
