import { type ApprovalRequest, type ApprovalRule, shortfall } from '../approval/approval.ts';
import { openGrants } from '../mission/explain.ts';
import type { MissionStatus } from '../mission/mission.ts';
import { policyOf } from '../mission/policy.ts';
import { isDone, RUNNING } from '../mission/progress.ts';
import type { Args } from '../world/action-types.ts';
import type { State } from '../world/state.ts';
import { openedAt } from './deadlines.ts';
import type { Facts } from './inputs.ts';
import type { Engagement, Ledger, Running } from './ledger.ts';

export interface StepStatus {
  readonly id: string;
  readonly grant: string;
  readonly status: 'waiting' | 'open' | 'running' | 'done' | 'stuck';
  readonly tries_left: number;
  /** When it becomes overdue. */
  readonly due?: number;
}

/** What a planner may read of its own mission. Times are milliseconds since 1970. */
export interface MissionView {
  readonly id: string;
  readonly name: string;
  readonly version: number;
  readonly status: MissionStatus;
  readonly starts: number;
  readonly expires: number;
  readonly steps: readonly StepStatus[];
  /** The grants that are good now, in words. */
  readonly granted: readonly string[];
  readonly limits: Readonly<Record<string, number>>;
  readonly stay_within?: readonly string[];
  readonly used: { readonly actions: number; readonly distance: number };
  readonly budget: { readonly actions?: number; readonly distance?: number };
}

export interface ActionView {
  readonly id: number;
  readonly action: string;
  readonly args: Args;
}

export interface RequestView {
  readonly request: ApprovalRequest;
  readonly rules: readonly ApprovalRule[];
  readonly signed: readonly string[];
  readonly missing: number;
}

/** For operators. Plain JSON, with all that is needed to sign a statement on another machine. */
export interface Status extends Pick<Ledger, 'gate' | 'robot' | 'halt' | 'alerts' | 'petitions' | 'trust'> {
  readonly now: number;
  readonly mission: MissionView | null;
  readonly running: readonly ActionView[];
  readonly unsettled: readonly ActionView[];
  readonly pending: readonly RequestView[];
  readonly state: State;
  readonly records: number;
  /** Why the gate allows nothing, while its store is failing. */
  readonly trouble: string | null;
}

/** Without `hasMission` it leaves the mission out, and so takes the same time however many steps there are. */
export function statusOf(ledger: Ledger, facts: Facts, trouble: string | null, hasMission: boolean): Status {
  const { gate, robot, halt, alerts, petitions, trust, engagement } = ledger;
  const viewOf = ({ id, action, args }: Running): ActionView => ({ id, action, args });
  return {
    gate,
    robot,
    now: facts.now,
    mission: hasMission ? engagement && missionView(engagement, facts) : null,
    halt,
    running: ledger.running.map(viewOf),
    unsettled: ledger.unsettled.map(viewOf),
    pending: ledger.pending.map(({ request, rules, signatures }) => ({
      request,
      rules,
      signed: signatures.map(({ person }) => person),
      missing: shortfall(rules, signatures),
    })),
    alerts,
    petitions,
    state: facts.state,
    trust,
    records: ledger.seq,
    trouble,
  };
}

function missionView(engagement: Engagement, { distance = 0 }: Facts): MissionView {
  const { mission, progress, status } = engagement;
  const { id, name, version, starts, expires, limits, stay_within, budget } = mission;
  return {
    id,
    name,
    version,
    status,
    starts,
    expires,
    steps: mission.steps.map((_, index) => stepStatus(engagement, index)),
    granted: status === 'active' ? openGrants(policyOf(mission), progress).map((grant) => grant.description) : [],
    limits,
    stay_within,
    used: { actions: progress.actions, distance: Math.max(progress.distance, distance) },
    budget,
  };
}

function stepStatus(engagement: Engagement, index: number): StepStatus {
  const { mission, progress } = engagement;
  const { id, attempts, within = Infinity } = mission.steps[index] as Engagement['mission']['steps'][number];
  const opened = openedAt(engagement, index);
  const left = Math.max(0, attempts - (progress.spent[index] as number));
  let status: StepStatus['status'] = opened === Infinity ? 'waiting' : 'open';
  if (left === 0) status = 'stuck';
  if (progress.done[index] === RUNNING) status = 'running';
  if (isDone(progress, index)) status = 'done';
  const due = status === 'done' || opened + within === Infinity ? undefined : opened + within;
  return { id, grant: policyOf(mission).grant(index).description, status, tries_left: left, due };
}
