import { authorize } from '../mission/authorize.ts';
import { advice, type Explanation, explain, notGranted, provenanceOf } from '../mission/explain.ts';
import { fill } from '../mission/fill.ts';
import { type CompiledGrant, type Policy, policyOf } from '../mission/policy.ts';
import { freshProgress, type Progress } from '../mission/progress.ts';
import type { Provenance } from '../mission/provenance.ts';
import type { Request } from '../mission/request.ts';
import { foremost, type Part, type Violation, violation } from '../mission/violation.ts';
import type { Hazard } from '../safety/safety.ts';
import type { Action, FilledAction } from '../world/action.ts';
import { messageOf } from '../world/input-error.ts';
import { own, quote } from '../world/names.ts';
import type { Facts, Setting } from './inputs.ts';
import { activeEngagement, type Ledger, type Running } from './ledger.ts';

export interface Granted {
  readonly policy: Policy;
  readonly grant: CompiledGrant;
  readonly action: FilledAction;
  /** null under an emergency grant. */
  readonly token: string | null;
  readonly provenance: Provenance;
}

export interface Refused {
  readonly violation: Violation;
  readonly violated: readonly Part[];
  readonly message: string;
  /** Absent if the action fits no type. */
  readonly action: FilledAction | undefined;
  readonly provenance: Provenance;
}

const NO_VIOLATIONS: readonly Violation[] = [];

/** The authorization check: the mission's grants first, then the emergency grants. */
export function judge(ledger: Ledger, proposal: Action, facts: Facts, setting: Setting): Granted | Refused {
  const { site } = setting;
  const engagement = activeEngagement(ledger);
  const ceilings = setting.safety.ceilings(facts.state);
  const ask = (policy: Policy, progress: Progress, token: string | null): Request | Violation => {
    const action = fill(policy, proposal, facts.state, ceilings);
    if ('reason' in action) return action;
    const { state, now } = facts;
    const answers = token === null ? [] : (engagement?.answers ?? []);
    return { action, given: proposal.args, state, now, progress, answers, stream: streamOf(ledger, token)?.index };
  };
  const grantIn = (policy: Policy, request: Request | Violation, token: string | null): Granted | undefined => {
    const grant = 'reason' in request ? undefined : authorize(policy, request);
    if (!grant || 'reason' in request) return undefined;
    const provenance = provenanceOf(request, { grant, violations: NO_VIOLATIONS }, facts.origins);
    return { policy, grant, action: request.action, token, provenance };
  };

  const sitePolicy = policyOf(site);
  const policy = engagement && policyOf(engagement.mission);
  const progress = engagement && metered(engagement.progress, facts);
  const isNamed = policy && progress && Object.hasOwn(policy.terms.actions, proposal.action);
  const asked = isNamed ? ask(policy, progress, engagement.token) : undefined;
  const granted = asked && policy && grantIn(policy, asked, engagement.token);
  if (granted) return granted;

  const askedOfSite =
    asked && site.emergency.length === 0 ? asked : ask(sitePolicy, freshProgress(sitePolicy.terms), null);
  const emergency = site.emergency.length === 0 ? undefined : grantIn(sitePolicy, askedOfSite, null);
  if (emergency) return emergency;

  const request = asked ?? askedOfSite;
  const instead = policy && progress ? ` ${advice(policy, progress)}` : '';
  if ('reason' in request) {
    return {
      violation: request,
      violated: [request.part],
      message: request.message + instead,
      action: undefined,
      provenance: {},
    };
  }
  if (asked && policy) return refused(request, explain(policy, request), facts, instead);
  const violations = [policy ? notGranted(proposal.action) : withoutMission(ledger)];
  return refused(request, { grant: undefined, violations }, facts, instead);
}

function streamOf({ running }: Ledger, token: string | null): Running | undefined {
  return running.find((other) => other.action === 'drive' && other.token === token);
}

function metered(progress: Progress, { distance = 0 }: Facts): Progress {
  return distance > progress.distance ? { ...progress, distance } : progress;
}

function withoutMission({ engagement }: Ledger): Violation {
  if (!engagement || engagement.status === 'active') {
    return violation('no_mission', 'mission', 'mission', 'No mission is active. Only stop is granted.');
  }
  const { status } = engagement;
  return violation(`mission_${status}`, 'mission', 'mission', `The mission is ${status}. Only stop is granted.`);
}

function refused(request: Request, explanation: Explanation, { origins = {} }: Facts, instead: string): Refused {
  const provenance = provenanceOf(request, explanation, origins);
  const first = foremost(explanation.violations);
  const violated = new Set(explanation.violations.map(({ part }) => part));
  const injected = Object.keys(origins).filter((arg) => own(provenance, arg) === origins[arg]);
  if (first.reason === 'source_not_trusted' || injected.length > 0) violated.add('provenance');
  const sources = injected.map(
    (arg) => ` The value ${quote(request.given[arg])} came from ${origins[arg]} text, which grants nothing.`,
  );
  const message = first.message + sources.join('') + instead;
  return { violation: first, violated: [...violated], message, action: request.action, provenance };
}

/** What outside checks were asked about, so that their answer cannot serve for another action. */
export const subjectOf = ({ action, args, targets }: FilledAction): string => JSON.stringify([action, args, targets]);

/** The safety check. It is given the action and the state, and never the mission. */
export function hazardOf(action: FilledAction, { state, consulted }: Facts, { safety }: Setting): Hazard | undefined {
  try {
    const hazard = safety.check(action, state);
    if (hazard || !consulted) return hazard;
    if (consulted.about === subjectOf(action)) return consulted.hazard ?? undefined;
    return { rule: 'outside', message: 'The action changed while it was being checked. Propose it again.' };
  } catch (error) {
    return failedCheck(error);
  }
}

export function failedCheck(error: unknown): Hazard {
  return { rule: 'error', message: `A safety rule failed: ${quote(messageOf(error))}.` };
}
