import { type ApprovalRule, riskOf, rulesFor } from '../../approval/approval.ts';
import { ask, type Held, seek } from '../../gate/judge.ts';
import type { Mission } from '../../mission/mission.ts';
import { type CompiledGrant, type Policy, policyOf } from '../../mission/policy.ts';
import { ended, freshProgress, isComplete, type Progress, started, travelled } from '../../mission/progress.ts';
import type { Answer, Request } from '../../mission/request.ts';
import type { Violation } from '../../mission/violation.ts';
import { createSafety } from '../../safety/rules.ts';
import type { Safety } from '../../safety/safety.ts';
import type { Action } from '../../world/action.ts';
import { distanceBetween, type Point } from '../../world/geometry.ts';
import { DEFAULT_TOLERANCE, type Site } from '../../world/site.ts';
import type { State } from '../../world/state.ts';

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

/** For a token that is read by itself. */
const NO_SITE: Site = {
  ...{ name: '', maps: {}, places: {}, regions: {}, facts: {}, actions: {}, approvals: {}, emergency: [], safety: {} },
  tolerance: DEFAULT_TOLERANCE,
};

interface Setting {
  readonly site: Site;
  readonly safety: Safety;
}

/** A mission part of the way through, with no gate around it. Every verdict comes from the gate's own rules. */
export class Run {
  readonly mission: Mission;
  readonly policy: Policy;
  readonly moment: Moment;
  readonly isOver: boolean;
  readonly #setting: Setting;

  private constructor(mission: Mission, setting: Setting, moment: Moment) {
    this.mission = mission;
    this.policy = policyOf(mission);
    this.#setting = setting;
    this.moment = moment;
    this.isOver = isComplete(moment.progress);
  }

  /** The site adds its emergency grants, its risk classes and approvals, and the ceilings on omitted arguments. */
  static of(mission: Mission, site: Site = NO_SITE, moment: Partial<Moment> = {}): Run {
    const fresh = { progress: freshProgress(mission), now: mission.starts, answers: [] };
    return new Run(mission, { site, safety: createSafety(site) }, { ...fresh, ...moment });
  }

  get site(): Site | undefined {
    return this.#setting.site === NO_SITE ? undefined : this.#setting.site;
  }

  at(now: number): Run {
    return new Run(this.mission, this.#setting, { ...this.moment, now });
  }

  /** The move as it is put to the mission's grants. */
  request(move: Move): Request | Violation {
    const facts = { state: move.state, now: this.moment.now };
    return ask([], this.#engagement(move), move.action, facts, this.#setting).request;
  }

  judge(move: Move): Verdict {
    const facts = { state: move.state, now: this.moment.now };
    const found = seek([], this.isOver ? undefined : this.#engagement(move), move.action, facts, this.#setting);
    if (!('grant' in found)) return DENIED;
    const { grant, policy } = found;
    const { site } = this.#setting;
    const rules = rulesFor(riskOf(grant.source, policy.terms, site), [policy.terms.approvals, site.approvals]);
    const decision = rules.length > 0 ? 'pending' : 'allow';
    return { decision, rules, grant: policy === this.policy ? grant : undefined };
  }

  /** The run once this move has been decided, approved if need be, and carried out. */
  after(move: Move, verdict: Verdict = this.judge(move)): Run {
    const { now, pose, trail: earlier } = this.moment;
    const { decision, grant } = verdict;
    let { progress, answers } = this.#engagement(move);
    if (decision !== 'deny') progress = started(progress, grant?.index);
    if (grant) progress = ended(progress, grant.index, move.fails ? 'failed' : 'succeeded', now);
    const moment = { progress, now, answers, pose: move.state.pose ?? pose, trail: { move, verdict, earlier } };
    return new Run(this.mission, this.#setting, moment);
  }

  isOpen(index: number): boolean {
    return !this.isOver && this.policy.grant(index).availability?.(this.moment.progress) === undefined;
  }

  /** The mission once the robot has come to where the move is made, and its answers are signed. */
  #engagement({ state: { pose }, answers: signed }: Move): Held {
    const { progress, answers, pose: last } = this.moment;
    const metres = pose && last ? distanceBetween(pose, last) : 0;
    return {
      mission: this.mission,
      token: '',
      progress: metres > 0 && metres < Infinity ? travelled(progress, progress.distance + metres) : progress,
      answers: signed?.length ? [...answers, ...signed] : answers,
    };
  }
}
