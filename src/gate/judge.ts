import { authorize } from '../mission/authorize.ts';
import { type Explanation, explain, notGranted, provenanceOf } from '../mission/explain.ts';
import { fill } from '../mission/fill.ts';
import { type CompiledGrant, type Policy, policyOf } from '../mission/policy.ts';
import { freshProgress, type Progress, travelled } from '../mission/progress.ts';
import type { Provenance } from '../mission/provenance.ts';
import type { Request } from '../mission/request.ts';
import { foremost, type Part, type Violation, violation } from '../mission/violation.ts';
import type { Hazard, Safety } from '../safety/safety.ts';
import type { Action, FilledAction } from '../world/action.ts';
import { messageOf } from '../world/input-error.ts';
import { own, quote } from '../world/names.ts';
import type { Site } from '../world/site.ts';
import type { Facts, Setting } from './inputs.ts';
import { activeEngagement, type Engagement, type Ledger } from './ledger.ts';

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

/** An action put to one policy. A violation stands in for the request if the action does not fit its type. */
interface Question {
  readonly policy: Policy;
  readonly token: string | null;
  readonly request: Request | Violation;
}

/** What the search for a grant reads. Lint and diff search in the same way, with no gate around them. */
export type Held = Pick<Engagement, 'mission' | 'token' | 'progress' | 'answers'>;
type Ground = { readonly site: Site; readonly safety: Pick<Safety, 'ceilings'> };

/** The mission's grants first, then the emergency grants. If none takes the action, the question to explain. */
export function seek(
  running: Ledger['running'],
  engagement: Held | undefined,
  proposal: Action,
  facts: Facts,
  setting: Ground,
): Granted | Question {
  const isNamed = engagement !== undefined && Object.hasOwn(engagement.mission.actions, proposal.action);
  const ofMission = isNamed ? ask(running, engagement, proposal, facts, setting) : undefined;
  const granted = ofMission && grantFor(ofMission, facts);
  if (granted) return granted;

  const mayBeEmergency = setting.site.emergency.length > 0;
  const ofSite = ofMission && !mayBeEmergency ? ofMission : ask(running, undefined, proposal, facts, setting);
  return (mayBeEmergency && grantFor(ofSite, facts)) || (ofMission ?? ofSite);
}

/** The authorization check. */
export function judge(ledger: Ledger, proposal: Action, facts: Facts, setting: Setting): Granted | Refused {
  const engagement = activeEngagement(ledger);
  const found = seek(ledger.running, engagement, proposal, facts, setting);
  if ('grant' in found) return found;

  const { policy, token, request } = found;
  if ('reason' in request) {
    return {
      violation: request,
      violated: [request.part],
      message: request.message,
      action: undefined,
      provenance: {},
    };
  }
  if (token !== null) return refused(request, explain(policy, request), facts);
  const violations = [engagement ? notGranted(proposal.action) : withoutMission(ledger)];
  return refused(request, { grant: undefined, violations }, facts);
}

/** Without an engagement, the question is put to the site's emergency grants. */
export function ask(
  running: Ledger['running'],
  engagement: Held | undefined,
  proposal: Action,
  facts: Facts,
  setting: Ground,
): Question {
  const { state, now } = facts;
  const policy = policyOf(engagement?.mission ?? setting.site);
  const token = engagement?.token ?? null;
  const action = fill(policy, proposal, state, setting.safety.ceilings(state));
  if ('reason' in action) return { policy, token, request: action };
  const progress = engagement ? metered(engagement.progress, facts) : freshProgress(policy.terms);
  const answers = engagement?.answers ?? [];
  const stream = running.find((each) => each.action === 'drive' && each.token === token)?.index;
  return { policy, token, request: { action, given: proposal.args, state, now, progress, answers, stream } };
}

function grantFor({ policy, token, request }: Question, { origins }: Facts): Granted | undefined {
  if ('reason' in request) return undefined;
  const grant = authorize(policy, request);
  if (!grant) return undefined;
  const provenance = provenanceOf(request, { grant, violations: NO_VIOLATIONS }, origins);
  return { policy, grant, action: request.action, token, provenance };
}

function metered(progress: Progress, { distance = 0 }: Facts): Progress {
  return distance > progress.distance ? travelled(progress, distance) : progress;
}

function withoutMission({ engagement }: Ledger): Violation {
  if (!engagement || engagement.status === 'active') {
    return violation('no_mission', 'mission', 'mission', 'No mission is active. Only stop is granted.');
  }
  const { status } = engagement;
  return violation(`mission_${status}`, 'mission', 'mission', `The mission is ${status}. Only stop is granted.`);
}

function refused(request: Request, explanation: Explanation, { origins = {} }: Facts): Refused {
  const provenance = provenanceOf(request, explanation, origins);
  const first = foremost(explanation.violations);
  const violated = new Set(explanation.violations.map(({ part }) => part));
  const injected = Object.keys(origins).filter((arg) => own(provenance, arg) === origins[arg]);
  if (first.reason === 'source_not_trusted' || injected.length > 0) violated.add('provenance');
  const sources = injected.map(
    (arg) => ` The value ${quote(request.given[arg])} came from ${origins[arg]} text, which grants nothing.`,
  );
  const message = first.message + sources.join('');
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
