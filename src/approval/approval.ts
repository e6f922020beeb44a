import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { higherRisk, RISKS, type Risk, valueSchema } from '../world/action-types.ts';
import { distanceBetween, distanceTo, pointSchema } from '../world/geometry.ts';
import { own } from '../world/names.ts';
import type { Approvals, Grant, Vocabulary } from '../world/site.ts';
import type { State } from '../world/state.ts';

/** Milliseconds that a request waits for signatures, at most. */
export const APPROVAL_WINDOW = 10 * 60_000;

const summarySchema = z.strictObject({
  at: z.array(z.string()).optional(),
  pose: pointSchema.optional(),
  holding: z.string().optional(),
});

/** What an approver signs, whole. */
export const requestSchema = z.strictObject({
  /** The number of the record that asked. It never repeats in one log. */
  counter: z.int().positive(),
  gate: z.string(),
  robot: z.string(),
  /** The digest of the mission's token; null for an emergency grant. */
  token: z.string().nullable(),
  action: z.string(),
  args: z.record(z.string(), valueSchema),
  risk: z.enum(RISKS),
  state: summarySchema,
  expires: z.int(),
});

export type StateSummary = z.infer<typeof summarySchema>;
export type ApprovalRequest = z.infer<typeof requestSchema>;
export type ApprovalRule = NonNullable<Approvals[Risk]>;

export interface Signature {
  readonly person: string;
  readonly key: string;
}

/** From the grant, and from the action's type as the token and the site have it: never from the planner. */
export function riskOf({ action, risk }: Grant, terms: Pick<Vocabulary, 'actions'>, site = terms): Risk {
  return higherRisk(higherRisk(own(terms.actions, action)?.risk, risk), own(site.actions, action)?.risk);
}

/**
 * The rules that an action of this risk must meet: one from each source, so the stricter applies. A class
 * with no rule of its own takes the next lower one's, so that a higher risk never asks for less.
 */
export function rulesFor(risk: Risk, sources: readonly Approvals[]): ApprovalRule[] {
  const rules: ApprovalRule[] = [];
  for (const approvals of sources) {
    let rule: ApprovalRule | undefined;
    for (let rank = RISKS.indexOf(risk); rank >= 0 && !rule; rank--) rule = approvals[RISKS[rank] as Risk];
    if (rule && !rules.some((other) => isDeepStrictEqual(other, rule))) rules.push(rule);
  }
  return rules;
}

export function mayApprove(rules: readonly ApprovalRule[], person: string): boolean {
  return rules.some(({ of }) => of.includes(person));
}

/** The fewest signatures that are still missing. People count, not keys. */
export function shortfall(rules: readonly ApprovalRule[], signatures: readonly Signature[]): number {
  const people = [...new Set(signatures.map(({ person }) => person))];
  return Math.max(0, ...rules.map(({ need, of }) => need - people.filter((person) => of.includes(person)).length));
}

export function summarise({ pose, at, holding }: State, { places, regions, tolerance }: Vocabulary): StateSummary {
  const summary: StateSummary = {};
  if (holding !== undefined) summary.holding = holding;
  if (at !== undefined) summary.at = [at].flat();
  if (!pose) return summary;
  const around = Object.entries({ ...places, ...regions })
    .filter(([, area]) => area && distanceTo(area, pose) <= tolerance.position)
    .map(([name]) => name);
  return { ...summary, pose, at: around.length > 0 ? around : (summary.at ?? []) };
}

/** Whether the robot is still as the approvers saw it. Two poses of a robot at rest may each be off by the tolerance. */
export function stillHolds(seen: StateSummary, now: StateSummary, tolerance: number): boolean {
  if (seen.holding !== now.holding) return false;
  if (!seen.pose) return isDeepStrictEqual(seen.at, now.at);
  return now.pose !== undefined && distanceBetween(seen.pose, now.pose) <= 2 * tolerance;
}
