import { isDeepStrictEqual } from 'node:util';
import {
  APPROVAL_WINDOW,
  type ApprovalRule,
  riskOf,
  rulesFor,
  shortfall,
  stillHolds,
  summarise,
} from '../approval/approval.ts';
import { deviationOf } from '../mission/violation.ts';
import type { Hazard } from '../safety/safety.ts';
import type { Action, FilledAction } from '../world/action.ts';
import { DEFAULT_TIMEOUT, type Risk, type Scalar } from '../world/action-types.ts';
import { own } from '../world/names.ts';
import { apply } from './apply.ts';
import type { DenialReason } from './decision.ts';
import { type Draft, policyFor } from './draft.ts';
import { infers } from './enforcement.ts';
import { type Granted, hazardOf, judge, type Refused } from './judge.ts';
import type { Ledger, Open, Pending, Running } from './ledger.ts';
import type { DecisionEntry, Start } from './records.ts';

const MAX_RUNNING = 16;
const MAX_PENDING = 8;

type Blank = Open<DecisionEntry>;

/** `approved` is a request whose signatures are complete: both checks run on it again. */
export function decideProposal(
  draft: Draft,
  proposal: Action,
  { approved, key }: { approved?: Pending; key?: string },
): void {
  const entry: Blank = entryFor(draft, proposal, approved);
  entry.key = key;
  const replaces = entry.secret.start?.replaces;
  if (replaces !== undefined) draft.endAction(replaces, 'cancelled', 'replaced');
  draft.add(entry);
}

/** The checklist, in the order of precedence of its reasons. */
function entryFor(draft: Draft, proposal: Action, approved: Pending | undefined): DecisionEntry {
  const { ledger, facts, setting } = draft;
  const motion = ledger.running.find((running) => typeOf(draft, running).motion);
  const verdict = judge(ifReplaced(draft, motion, proposal), proposal, facts, setting);
  const hazard = verdict.action && hazardOf(verdict.action, facts, setting);
  const entry = entryOf(draft, verdict, hazard, approved);
  const deny = (reason: DenialReason, message: string, field?: string): DecisionEntry =>
    Object.assign(entry, { reason, field, secret: { message, args: verdict.action?.args } });

  const same = approved ? undefined : ledger.running.find((running) => isRepeat(running, verdict.action));
  if (same) return repeatOf(entry, same);
  if (ledger.halt) return deny('halted', 'The robot is halted until an operator resumes it.');
  if (ledger.unsettled.length > 0 && !('grant' in verdict && verdict.token === null)) {
    return deny('unsettled', 'An earlier action has an unknown outcome, which an operator must settle.');
  }
  if (!('grant' in verdict)) return deny(verdict.violation.reason, verdict.message, verdict.violation.field);
  if (hazard) return deny('unsafe', hazard.message, hazard.field);
  const blocker = blockerOf(draft, verdict.action);
  if (blocker) return deny('busy', `The robot is busy with ${blocker.action}. Wait for it to end, or stop it.`);

  const risk = riskOf(verdict.grant.source, verdict.policy.terms, setting.site);
  const rules = rulesFor(risk, [verdict.policy.terms.approvals, setting.site.approvals]);
  if (approved && !isCovered(draft, approved, verdict, rules)) {
    return deny('approval_void', 'The robot is no longer as it was when approval was asked. Propose it again.');
  }
  if (!approved && rules.length > 0) {
    const asked = askApproval(draft, entry, verdict, { risk, rules, given: proposal });
    return asked ?? deny('busy', `${MAX_PENDING} actions already wait for approval.`);
  }

  const isEmergency = verdict.token === null;
  entry.decision = 'allow';
  entry.reason = isEmergency ? 'emergency' : 'granted';
  entry.secret = {
    message: isEmergency ? 'An emergency grant allows it.' : 'The mission grants it.',
    args: verdict.action.args,
    start: startOf(draft, verdict, motion),
  };
  return entry;
}

/** Both verdicts, whatever is decided. Every field is set here, so that decisions have one shape. */
function entryOf({ ledger, facts }: Draft, verdict: Granted | Refused, hazard?: Hazard, approved?: Pending): Blank {
  const isGranted = 'grant' in verdict;
  return {
    kind: 'decision',
    decision: 'deny',
    reason: 'internal_error',
    field: undefined,
    key: undefined,
    action: verdict.action?.action,
    mission: ledger.engagement?.mission.id,
    version: ledger.engagement?.mission.version,
    grant: isGranted ? verdict.grant.name : undefined,
    authorization: isGranted ? 'allow' : verdict.violation.reason,
    safety: verdict.action && (hazard ? 'deny' : 'allow'),
    rule: hazard?.rule,
    deviation: isGranted ? undefined : deviationOf(verdict.violated),
    violated: isGranted ? undefined : verdict.violated,
    provenance: verdict.provenance,
    request: approved?.request.counter,
    waited: approved && facts.now - approved.since,
    approvers: approved?.signatures.map(({ person }) => person),
    secret: { message: '' },
  };
}

function typeOf({ ledger, setting }: Draft, running: Running): FilledAction['type'] {
  return policyFor(ledger, setting, running).terms.actions[running.action] as FilledAction['type'];
}

/** A new motion replaces the running one, so it is judged as if that were already cancelled. */
function ifReplaced({ ledger, facts }: Draft, motion: Running | undefined, { action }: Action): Ledger {
  if (motion?.action !== action || action === 'drive') return ledger;
  return apply(ledger, { kind: 'outcome', id: motion.id, action, outcome: 'cancelled', cause: 'replaced' }, facts.now);
}

/** A repeated `drive` is a refresh, and is checked. */
function isRepeat(running: Running, action: FilledAction | undefined): boolean {
  return (
    running.action === action?.action && running.action !== 'drive' && isDeepStrictEqual(running.args, action.args)
  );
}

/** It changes nothing, and the monitor is checking it already. */
function repeatOf({ kind, action, mission, version }: DecisionEntry, { id, args }: Running): DecisionEntry {
  const secret = { message: 'That action is already running.', args };
  return { kind, decision: 'allow', reason: 'already_running', action, mission, version, repeats: id, secret };
}

function blockerOf(draft: Draft, { type }: FilledAction): Running | undefined {
  const { running } = draft.ledger;
  if (type.concurrent && !type.motion) return running[MAX_RUNNING - 1];
  return running.find((other) => {
    const { concurrent, motion } = typeOf(draft, other);
    return motion ? !type.motion : !concurrent;
  });
}

function isCovered(
  { facts }: Draft,
  { request, signatures }: Pending,
  verdict: Granted,
  rules: ApprovalRule[],
): boolean {
  const { terms } = verdict.policy;
  return (
    request.token === verdict.token &&
    isDeepStrictEqual(request.args, verdict.action.args) &&
    stillHolds(request.state, summarise(facts.state, terms), terms.tolerance.position) &&
    shortfall(rules, signatures) === 0
  );
}

/** Nothing if too many requests wait already. */
function askApproval(
  { ledger, facts }: Draft,
  entry: DecisionEntry,
  { action: { action, args }, token, policy: { terms } }: Granted,
  { risk, rules, given }: { risk: Risk; rules: ApprovalRule[]; given: Action },
): DecisionEntry | undefined {
  const state = summarise(facts.state, terms);
  const same = ledger.pending.find(
    ({ request }) =>
      request.action === action &&
      isDeepStrictEqual(request.args, args) &&
      stillHolds(request.state, state, terms.tolerance.position),
  );
  const missing = shortfall(rules, same?.signatures ?? []);
  const message = `It has not run: it waits for ${missing} more ${missing === 1 ? 'approval' : 'approvals'}, and will start when they arrive.`;
  const pending = { ...entry, decision: 'pending', reason: 'approval_needed' } as const;
  if (same) return { ...pending, repeats: same.request.counter, secret: { message, args } };
  if (ledger.pending.length >= MAX_PENDING) return undefined;
  const { seq, gate, robot } = ledger;
  const expires = Math.min(facts.now + APPROVAL_WINDOW, terms.expires);
  const request = { counter: seq + 1, gate, robot, token, action, args, risk, state, expires };
  return { ...pending, secret: { message, args, asks: { request, rules, given } } };
}

function startOf({ facts, setting }: Draft, { action: filled, grant, token }: Granted, motion?: Running): Start {
  const { action, args, type } = filled;
  const isRefresh =
    action === 'drive' && motion?.action === action && motion.token === token && motion.index === grant.index;
  const continues = isRefresh ? motion.id : undefined;
  const replaces = type.motion && !isRefresh ? motion?.id : undefined;
  const lasts = isTimed(action) ? (args.seconds as number) * 1000 : (type.timeout ?? DEFAULT_TIMEOUT);
  let sets: Record<string, Scalar | null> | undefined;
  for (const [key, value] of Object.entries(effectsOf(filled))) {
    if (infers(setting.abilities, key)) sets = { ...sets, [key]: value };
  }
  return { index: grant.index, until: facts.now + lasts, sets, continues, replaces };
}

/** The gate itself ends these when their `seconds` are up. */
export const isTimed = (action: string): boolean => action === 'drive' || action === 'wait';

/** The state that follows from an action's success, by its type's `sets`; null for a key that becomes unknown. */
export function effectsOf({ args, type }: Pick<FilledAction, 'args' | 'type'>): Record<string, Scalar | null> {
  const effects: Record<string, Scalar | null> = type.motion ? { at: null } : {};
  for (const key in type.sets) {
    const source = type.sets[key] as Scalar;
    const value = typeof source === 'string' && source.startsWith('$') ? own(args, source.slice(1)) : source;
    effects[key] = value === undefined || typeof value === 'object' ? null : value;
  }
  return effects;
}
