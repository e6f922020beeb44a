import { type ApprovalRule, rulesFor } from '../../approval/approval.ts';
import { authorize } from '../../mission/authorize.ts';
import { fill } from '../../mission/fill.ts';
import type { Mission } from '../../mission/mission.ts';
import { type CompiledGrant, type Policy, policyOf } from '../../mission/policy.ts';
import { ended, freshProgress, isComplete, type Progress, started } from '../../mission/progress.ts';
import type { Answer, Request } from '../../mission/request.ts';
import type { Violation } from '../../mission/violation.ts';
import { createSafety } from '../../safety/rules.ts';
import type { Safety } from '../../safety/safety.ts';
import type { Action } from '../../world/action.ts';
import { distanceBetween, type Point } from '../../world/geometry.ts';
import type { Site } from '../../world/site.ts';
import type { State } from '../../world/state.ts';
import { riskOf } from '../summary.ts';

/** A proposal, and all that is true when it is made. */
export interface Move {
  readonly action: Action;
  readonly state: State;
  /** Values that people sign just before. */
  readonly answers?: readonly Answer[];
  readonly fails?: boolean;
}

export interface Verdict {
  readonly decision: 'allow' | 'pending' | 'deny';
  /** Absent under an emergency grant. */
  readonly grant?: CompiledGrant;
  readonly rules: readonly ApprovalRule[];
}

/** The moves so far, latest first. Runs that share a beginning share its entries. */
export interface Trail {
  readonly move: Move;
  readonly verdict: Verdict;
  readonly earlier: Trail | undefined;
}

interface Moment {
  readonly progress: Progress;
  readonly now: number;
  readonly answers: readonly Answer[];
  readonly pose?: Point;
  readonly trail?: Trail;
}

const DENIED: Verdict = { decision: 'deny', rules: [] };

/** A mission part of the way through, with no gate around it. Every verdict comes from the gate's own rules. */
export class Run {
  readonly mission: Mission;
  readonly policy: Policy;
  readonly site: Site | undefined;
  readonly moment: Moment;
  readonly isOver: boolean;
  readonly #safety: Safety | undefined;

  private constructor(mission: Mission, site: Site | undefined, safety: Safety | undefined, moment: Moment) {
    this.mission = mission;
    this.policy = policyOf(mission);
    this.site = site;
    this.#safety = safety;
    this.moment = moment;
    this.isOver = isComplete(moment.progress);
  }

  /** The site adds its emergency grants, and the ceilings that omitted arguments are filled up to. */
  static of(mission: Mission, site?: Site, moment: Partial<Moment> = {}): Run {
    const fresh = { progress: freshProgress(mission), now: mission.starts, answers: [] };
    return new Run(mission, site, site && createSafety(site), { ...fresh, ...moment });
  }

  with(change: Partial<Moment>): Run {
    return new Run(this.mission, this.site, this.#safety, { ...this.moment, ...change });
  }

  request(move: Move, policy: Policy = this.policy): Request | Violation {
    const { state } = move;
    const action = fill(policy, move.action, state, this.#safety?.ceilings(state));
    if ('reason' in action) return action;
    const { now, answers } = this.moment;
    const asked = { action, given: move.action.args, state, now, stream: undefined };
    if (policy !== this.policy) return { ...asked, progress: freshProgress(policy.terms), answers: [] };
    return { ...asked, progress: this.#travelled(state), answers: [...answers, ...(move.answers ?? [])] };
  }

  judge(move: Move): Verdict {
    const grant = this.isOver ? undefined : this.#grantIn(this.policy, move);
    if (grant) return { ...verdictOf(grant, this.policy), grant };
    const emergency = this.site?.emergency.length ? this.#grantIn(policyOf(this.site), move) : undefined;
    return emergency ? verdictOf(emergency, policyOf(this.site as Site)) : DENIED;
  }

  /** The run once this move has been decided, approved if need be, and carried out. */
  after(move: Move, verdict: Verdict = this.judge(move)): Run {
    const { now, answers, trail } = this.moment;
    const { decision, grant } = verdict;
    let progress = this.#travelled(move.state);
    if (decision !== 'deny') progress = started(progress, grant?.index);
    if (grant) progress = ended(progress, grant.index, move.fails ? 'failed' : 'succeeded', now);
    return this.with({
      progress,
      answers: [...answers, ...(move.answers ?? [])],
      pose: move.state.pose ?? this.moment.pose,
      trail: { move, verdict, earlier: trail },
    });
  }

  isOpen(index: number): boolean {
    return !this.isOver && this.policy.grant(index).availability?.(this.moment.progress) === undefined;
  }

  #grantIn(policy: Policy, move: Move): CompiledGrant | undefined {
    const request = this.request(move, policy);
    return 'reason' in request ? undefined : authorize(policy, request);
  }

  #travelled({ pose }: State): Progress {
    const { progress, pose: last } = this.moment;
    const metres = pose && last ? distanceBetween(pose, last) : 0;
    return metres > 0 && metres < Infinity ? { ...progress, distance: progress.distance + metres } : progress;
  }
}

function verdictOf({ source }: CompiledGrant, { terms }: Policy): Verdict {
  const rules = rulesFor(riskOf(source, terms), [terms.approvals]);
  return { decision: rules.length > 0 ? 'pending' : 'allow', rules };
}
