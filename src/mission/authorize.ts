import type { CompiledGrant, Policy } from './policy.ts';
import { firstFailure, type Request } from './request.ts';
import { type Violation, violation } from './violation.ts';

const EXPIRED = violation('mission_expired', 'mission', 'mission', 'The mission has expired.');
const NOT_STARTED = violation('mission_not_started', 'mission', 'mission', 'The mission has not started yet.');
const NO_ACTIONS_LEFT = violation('budget_spent', 'progress', 'actions', "The mission's budget of actions is used.");

/** The grant that the action takes, or nothing if it is denied. `explain` says why. */
export function authorize(policy: Policy, request: Request): CompiledGrant | undefined {
  const rules = policy.rulesFor(request.action.action);
  if (rules === undefined || timeFault(policy, request) !== undefined) return undefined;
  for (const grant of rules.grants) {
    if (firstFailure(grant.checks, request) !== undefined) continue;
    if (firstFailure(rules.bounds, request) !== undefined) return undefined;
    if (budgetFault(policy, grant, request) === undefined) return grant;
  }
  return undefined;
}

export function timeFault({ terms }: Policy, { now }: Request): Violation | undefined {
  if (now >= terms.starts && now < terms.expires) return undefined;
  return now < terms.starts ? NOT_STARTED : EXPIRED;
}

/** A stream counts as one action, so its refreshes need no budget. */
export function budgetFault({ terms }: Policy, grant: CompiledGrant, request: Request): Violation | undefined {
  const { actions } = terms.budget;
  const isCovered = actions === undefined || request.progress.actions < actions || request.stream === grant.index;
  return isCovered ? undefined : NO_ACTIONS_LEFT;
}
