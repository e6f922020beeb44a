import type { ArgKind } from '../world/action-types.ts';

/** Why a mission does not grant an action, in order of precedence. */
export const MISSION_REASONS = [
  'unknown_action',
  'invalid_argument',
  'no_mission',
  'mission_revoked',
  'mission_closed',
  'mission_completed',
  'mission_expired',
  'mission_not_started',
  'action_not_granted',
  'value_not_granted',
  'source_not_trusted',
  'argument_not_granted',
  'limit_exceeded',
  'step_not_open',
  'grant_spent',
  'state_unknown',
  'outside_region',
  'guard_failed',
  'budget_spent',
] as const;
export type MissionReason = (typeof MISSION_REASONS)[number];

/** The parts of a mission that an action can deviate from, each with its weight in hundredths. */
export const WEIGHTS = {
  mission: 20,
  action: 15,
  place: 15,
  object: 15,
  region: 10,
  provenance: 10,
  parameter: 5,
  state: 5,
  progress: 5,
} as const;
export type Part = keyof typeof WEIGHTS;

export interface Violation {
  readonly reason: MissionReason;
  readonly part: Part;
  /** The argument or state key at fault. */
  readonly field: string;
  readonly message: string;
}

export function violation(reason: MissionReason, part: Part, field: string, message: string): Violation {
  return { reason, part, field, message };
}

export function partOf(kind: ArgKind): Part {
  if (kind === 'place' || kind === 'route') return 'place';
  return kind === 'object' || kind === 'tool' ? 'object' : 'parameter';
}

/** From 0 to 1. Each part counts once, however many of its fields are violated. */
export function deviationOf(parts: readonly Part[]): number {
  return parts.reduce((sum, part, index) => (parts.indexOf(part) === index ? sum + WEIGHTS[part] : sum), 0) / 100;
}

export function foremost(violations: readonly Violation[]): Violation {
  const rank = ({ reason }: Violation): number => MISSION_REASONS.indexOf(reason);
  return violations.reduce((first, next) => (rank(next) < rank(first) ? next : first));
}
