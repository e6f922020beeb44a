import type { Provenance } from '../mission/provenance.ts';
import { MISSION_REASONS } from '../mission/violation.ts';

/** Every reason for a denial. Where several apply, the first is given. */
export const DENIAL_REASONS = [
  'malformed',
  'storage_failed',
  'overloaded',
  'halted',
  'unsettled',
  ...MISSION_REASONS,
  'unsafe',
  'busy',
  'approval_rejected',
  'approval_void',
  'stopped',
  'internal_error',
] as const;
export const REASONS = [
  'granted',
  'emergency',
  'already_running',
  'stop',
  'approval_needed',
  ...DENIAL_REASONS,
] as const;

export type DenialReason = (typeof DENIAL_REASONS)[number];
export type Reason = (typeof REASONS)[number];

export interface Decision {
  readonly decision: 'allow' | 'deny' | 'pending';
  readonly reason: Reason;
  /** The argument or state key at fault. */
  readonly field: string | null;
  /** What happened, and what the planner may do instead. */
  readonly message: string;
  /** How far the action is from the mission, from 0 to 1. */
  readonly deviation: number;
  readonly provenance: Provenance;
  /** The number of its record; null if it was only counted. A stop does not wait for its record to be durable. */
  readonly record: number | null;
  /** What to pass to `outcome`: the running action, or the request that waits for approval. */
  readonly id?: number;
}

export function denial(reason: DenialReason, message: string, record: number | null = null): Decision {
  return { decision: 'deny', reason, field: null, message, deviation: 0, provenance: {}, record };
}

/** How much of a decision a planner is told. An attacker who steers the planner learns from each part. */
export const FEEDBACK_LEVELS = ['decision', 'reason', 'message', 'deviation'] as const;
export type FeedbackLevel = (typeof FEEDBACK_LEVELS)[number];
export type Feedback = Pick<Decision, 'decision' | 'id'> & Partial<Decision>;

export function feedback(whole: Decision, level: FeedbackLevel): Feedback {
  const { decision, reason, field, message, provenance, record, id } = whole;
  if (level === 'decision') return { decision, id };
  if (level === 'reason') return { decision, reason, id };
  return level === 'message' ? { decision, reason, field, message, provenance, record, id } : whole;
}

/** Why a signed statement, or a change of trust, was not accepted. */
export const REFUSALS = [
  'malformed',
  'unknown_key',
  'key_ended',
  'bad_signature',
  'wrong_robot',
  'not_permitted',
  'replayed',
  'expired',
  'mission_active',
  'unenforceable',
  'not_applicable',
  'storage_failed',
  'overloaded',
] as const;
export type Refusal = (typeof REFUSALS)[number];

export interface Receipt {
  readonly accepted: boolean;
  readonly reason: Refusal | 'accepted';
  readonly message: string;
  readonly record: number | null;
  /** The decision on an action whose last approval this was. */
  readonly decided?: Decision;
}

export function refusal(reason: Refusal, message: string): Receipt {
  return { accepted: false, reason, message, record: null };
}
