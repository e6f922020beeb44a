import type { ApprovalRequest, ApprovalRule, Signature } from '../approval/approval.ts';
import type { Mission, MissionStatus } from '../mission/mission.ts';
import type { Progress } from '../mission/progress.ts';
import type { Answer } from '../mission/request.ts';
import { NO_TRUST, type Trust } from '../signing/trust.ts';
import type { Action } from '../world/action.ts';
import type { Args, Scalar } from '../world/action-types.ts';
import type { AlertKind, Petition, Start } from './records.ts';

export interface Running extends Pick<Start, 'index' | 'until' | 'sets'> {
  readonly id: number;
  readonly action: string;
  readonly args: Args;
  /** The digest of the token that grants it; null under an emergency grant. */
  readonly token: string | null;
}

export interface Pending {
  readonly request: ApprovalRequest;
  readonly rules: readonly ApprovalRule[];
  readonly given: Action;
  readonly since: number;
  readonly signatures: readonly Signature[];
}

export interface Alert {
  readonly alert: AlertKind;
  readonly subject: string;
  readonly message: string;
  readonly time: number;
}

/** The robot's present or latest mission. */
export interface Engagement {
  readonly mission: Mission;
  readonly token: string;
  readonly status: MissionStatus;
  readonly progress: Progress;
  readonly answers: readonly Answer[];
  /** When its first steps opened. */
  readonly since: number;
  /** When an action other than `wait` last ran. */
  readonly busyAt: number;
}

/** All that the records so far add up to. It is plain JSON, and never changed in place. */
export interface Ledger {
  /** Of the last record. */
  readonly seq: number;
  readonly time: number;
  readonly gate: string;
  readonly robot: string;
  /** A digest of the site and of the driver's abilities. */
  readonly setting: string;
  readonly trust: Trust;
  readonly engagement: Engagement | null;
  readonly running: readonly Running[];
  /** Actions whose outcome is unknown. */
  readonly unsettled: readonly Running[];
  readonly pending: readonly Pending[];
  readonly halt: { readonly id: string; readonly message: string; readonly rollback: boolean } | null;
  /** After a rollback the gate cannot know what was spent, so it takes no grant signed before this time. */
  readonly floor: number;
  readonly inferred: Readonly<Record<string, Scalar>>;
  readonly alerts: readonly Alert[];
  readonly petitions: readonly (Petition & { readonly record: number; readonly time: number })[];
}

export const EMPTY_LEDGER: Ledger = {
  seq: 0,
  time: 0,
  gate: '',
  robot: '',
  setting: '',
  trust: NO_TRUST,
  engagement: null,
  running: [],
  unsettled: [],
  pending: [],
  halt: null,
  floor: 0,
  inferred: {},
  alerts: [],
  petitions: [],
};

export type Open<Fields> = { -readonly [Key in keyof Fields]: Fields[Key] };

// Each record copies these. Field by field is many times quicker than a spread, and keeps one shape.

export function copyOfLedger(ledger: Ledger): Open<Ledger> {
  const { seq, time, gate, robot, setting, trust, engagement, running, unsettled, pending } = ledger;
  const { halt, floor, inferred, alerts, petitions } = ledger;
  // biome-ignore format: a list of names
  return { seq, time, gate, robot, setting, trust, engagement, running, unsettled, pending, halt, floor, inferred, alerts, petitions };
}

export function copyOfEngagement({
  mission,
  token,
  status,
  progress,
  answers,
  since,
  busyAt,
}: Engagement): Open<Engagement> {
  return { mission, token, status, progress, answers, since, busyAt };
}

export function activeEngagement({ engagement }: Ledger): Engagement | undefined {
  return engagement?.status === 'active' ? engagement : undefined;
}
