import type { UntrustedSource } from '../world/state.ts';
import { budgetFault, timeFault } from './authorize.ts';
import { isOpen } from './constraint.ts';
import type { CompiledGrant, Policy } from './policy.ts';
import type { Progress } from './progress.ts';
import { type Label, type Provenance, trustedSource } from './provenance.ts';
import { allFailures, type Request } from './request.ts';
import { type Violation, violation, WEIGHTS } from './violation.ts';

export interface Explanation {
  /** The grant that came nearest to matching. */
  readonly grant: CompiledGrant | undefined;
  /** All that stands between the action and that grant. */
  readonly violations: readonly Violation[];
}

export function notGranted(action: string): Violation {
  return violation('action_not_granted', 'action', 'action', `The mission does not grant ${action}.`);
}

/** Why `authorize` found no grant. */
export function explain(policy: Policy, request: Request): Explanation {
  const { grants = [], bounds = [] } = policy.rulesFor(request.action.action) ?? {};
  let nearest: CompiledGrant | undefined;
  let violations = [notGranted(request.action.action)];
  let least = Infinity;
  for (const grant of grants) {
    const failures = allFailures(grant.checks, request);
    const weight = failures.reduce((sum, { part }) => sum + WEIGHTS[part], 0);
    if (weight < least) [nearest, violations, least] = [grant, failures, weight];
  }
  violations.push(...allFailures(bounds, request));
  for (const fault of [timeFault(policy, request), nearest && budgetFault(policy, nearest, request)]) {
    if (fault) violations.push(fault);
  }
  return { grant: nearest, violations };
}

/** The grants that are good now, in the order in which an action tries them. */
export function openGrants(policy: Policy, progress: Progress, most = Infinity): CompiledGrant[] {
  const open: CompiledGrant[] = [];
  for (let index = 0; index < policy.size && open.length < most; index++) {
    const grant = policy.grant(index);
    if (grant.availability?.(progress) === undefined) open.push(grant);
  }
  return open;
}

const ADVISED = 5;

/** What the planner may do instead. */
export function advice(policy: Policy, progress: Progress): string {
  const open = openGrants(policy, progress, ADVISED + 1);
  if (open.length === 0) return 'Nothing but stop is granted now.';
  const shown = open.map((grant, index) => (index < ADVISED ? grant.description : 'and more'));
  return `Granted now: ${shown.join('; ')}.`;
}

/** Where each value came from. The gate works this out; nothing that the planner says about a source is believed. */
export function provenanceOf(
  request: Request,
  { grant, violations }: Explanation,
  origins: Readonly<Record<string, UntrustedSource>> = {},
): Provenance {
  const labels: Record<string, Label> = {};
  for (const arg in request.action.args) {
    const constraint = grant?.source.args[arg];
    const untrusted = origins[arg] ?? 'model';
    if (request.given[arg] === undefined) labels[arg] = 'mission';
    else if (!grant || violations.some(({ field, part }) => field === arg && part !== 'state')) labels[arg] = untrusted;
    else if (constraint === undefined || !isOpen(constraint)) labels[arg] = 'mission';
    else labels[arg] = (constraint.from !== 'any' && trustedSource(constraint.from, arg, request)) || untrusted;
  }
  return labels;
}
