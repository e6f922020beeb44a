import type { ApprovalRequest, ApprovalRule } from '../approval/approval.ts';
import type { Mission, MissionStatus } from '../mission/mission.ts';
import type { Provenance } from '../mission/provenance.ts';
import type { Answer } from '../mission/request.ts';
import type { MissionReason, Part } from '../mission/violation.ts';
import type { TrustChange } from '../signing/trust.ts';
import type { Action } from '../world/action.ts';
import type { Args, Scalar } from '../world/action-types.ts';
import type { UntrustedSource } from '../world/state.ts';
import type { Decision, Reason, Refusal } from './decision.ts';
import type { ReportedOutcome } from './driver.ts';
import type { StatementKind } from './statements.ts';

/** `cancelled`: the planner stopped or replaced it. */
export type Outcome = ReportedOutcome | 'cancelled';
export type AlertKind = 'overdue' | 'idle' | 'stuck' | 'unsettled' | 'left_region' | 'unenforceable' | 'unanchored';

/** How an allowed action runs. */
export interface Start {
  /** The number of its grant in the mission, or among the emergency grants. */
  readonly index: number;
  /** When its hold lapses or its timeout passes. */
  readonly until: number;
  /** The state to infer if it succeeds; null for a key that becomes unknown. */
  readonly sets?: Readonly<Record<string, Scalar | null>>;
  /** The stream that it refreshes. */
  readonly continues?: number;
  readonly replaces?: number;
}

export interface DecisionEntry {
  readonly kind: 'decision';
  readonly decision: Decision['decision'];
  readonly reason: Reason;
  readonly field?: string;
  /** What a front end knows the proposal by, so that it can recognise a retry after a crash. */
  readonly key?: string;
  /** Only the name of a known action type: what else a planner wrote is private. */
  readonly action?: string;
  readonly mission?: string;
  readonly version?: number;
  readonly grant?: string;
  /** The two verdicts, each reached without the other. Absent where a check had nothing to look at. */
  readonly authorization?: 'allow' | MissionReason;
  readonly safety?: 'allow' | 'deny';
  readonly rule?: string;
  readonly deviation?: number;
  readonly violated?: readonly Part[];
  readonly provenance?: Provenance;
  /** The running action, or the waiting request, that it repeats. */
  readonly repeats?: number;
  /** The request for approval that it ends, and the milliseconds that the request waited for people. */
  readonly request?: number;
  readonly waited?: number;
  readonly approvers?: readonly string[];
  readonly secret: {
    readonly message: string;
    /** Filled in, where that was possible. */
    readonly args?: Args;
    readonly start?: Start;
    readonly asks?: {
      readonly request: ApprovalRequest;
      readonly rules: readonly ApprovalRule[];
      readonly given: Action;
    };
  };
}

/** The record of a statement that was accepted. `spends` names what can never be accepted again. */
interface Signed {
  readonly by: string;
  readonly key: string;
  readonly spends: readonly string[];
}

/** A record before it is numbered and chained. `secret` is encrypted in the log; the rest is public. */
export type Entry = { readonly secret?: object } & (
  | DecisionEntry
  | { readonly kind: 'start'; readonly gate: string; readonly robot: string; readonly setting: string }
  | {
      readonly kind: 'outcome';
      readonly id: number;
      readonly action: string;
      readonly outcome: Outcome;
      /** `robot`, `replaced`, `arrived`, `elapsed`, or why the gate stopped it. */
      readonly cause: string;
      /** A person must say what happened before the mission goes on. */
      readonly unsettled?: true;
      readonly secret?: { readonly message: string };
    }
  | { readonly kind: 'stop'; readonly by: 'planner' | 'gate' }
  | {
      readonly kind: 'halt';
      readonly id: string;
      readonly rollback?: true;
      readonly secret: { readonly message: string };
    }
  | (Signed & {
      readonly kind: 'resumption';
      readonly halt: string;
      readonly rollback: boolean;
      readonly floor: number;
    })
  | (Signed & {
      readonly kind: 'mission';
      readonly mission: string;
      readonly version: number;
      readonly token: string;
      readonly secret: { readonly mission: Mission };
    })
  | { readonly kind: 'end'; readonly mission: string; readonly status: Exclude<MissionStatus, 'active'> }
  | (Signed & { readonly kind: 'revocation' | 'closure'; readonly mission: string })
  | (Signed & { readonly kind: 'answer'; readonly mission: string; readonly secret: { readonly answer: Answer } })
  | (Signed & { readonly kind: 'approval'; readonly request: number; readonly verdict: 'approve' | 'reject' })
  | (Signed & { readonly kind: 'settlement'; readonly id: number; readonly outcome: 'succeeded' | 'failed' })
  | (Partial<Signed> & { readonly kind: 'trust'; readonly trust: TrustChange })
  | {
      readonly kind: 'refusal';
      readonly reason: Refusal;
      readonly statement?: StatementKind;
      readonly by?: string;
      readonly spends?: readonly string[];
      readonly secret: { readonly message: string };
    }
  | { readonly kind: 'alert'; readonly alert: AlertKind; readonly subject: string; readonly message: string }
  | { readonly kind: 'cleared'; readonly alert: AlertKind }
  | { readonly kind: 'observation'; readonly source: UntrustedSource; readonly secret: { readonly text: string } }
  | { readonly kind: 'petition'; readonly secret: Petition }
  | { readonly kind: 'meter'; readonly distance: number }
  | { readonly kind: 'counted'; readonly counts: Readonly<Record<string, number>> }
);

/** A planner's request for more authority. All of it is untrusted, and it grants nothing. */
export interface Petition {
  readonly action: Action;
  readonly text: string;
  readonly provenance: Provenance;
}

export type GateRecord = Entry & { readonly seq: number; readonly time: number };
export type EntryOf<Kind extends Entry['kind']> = Entry & { readonly kind: Kind };
