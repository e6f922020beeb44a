import { isDeepStrictEqual } from 'node:util';
import { mayApprove, shortfall } from '../approval/approval.ts';
import type { Mission } from '../mission/mission.ts';
import { isComplete, predecessors } from '../mission/progress.ts';
import { canonical } from '../signing/envelope.ts';
import { KeyError, publicKeyOf } from '../signing/keys.ts';
import { keyOf, objectionTo, type Role, signsFor, type TrustChange } from '../signing/trust.ts';
import type { Refusal } from './decision.ts';
import type { Draft } from './draft.ts';
import { unenforceable } from './enforcement.ts';
import { activeEngagement, type Engagement, type Pending } from './ledger.ts';
import { decideProposal } from './proposal.ts';
import { type Authentic, authenticate, type Rejection, type Statement } from './statements.ts';

type Result = (Rejection & { readonly spends?: string[] }) | undefined;

const refuse = (refusal: Refusal, message: string): Rejection => ({ refusal, message });
const statementMark = ({ digest }: Statement): string => `spent/statement/${digest}`;
/** Set when an id is activated or revoked. From then on only an update of the present mission can use it. */
const missionMark = (id: string): string => `spent/mission/${id}`;

/** What must be looked up before a statement is decided. */
export function marksOf(statement: Statement): string[] {
  return [statementMark(statement), ...(statement.kind === 'mission' ? [missionMark(statement.payload.id)] : [])];
}

export function decideStatement(draft: Draft, text: string): void {
  const statement = authenticate(draft.ledger.trust, text);
  const result: Result = 'refusal' in statement ? statement : (objection(draft, statement) ?? accept(draft, statement));
  if (!result) return;
  const known = 'refusal' in statement ? {} : { statement: statement.kind, by: statement.signer.name };
  draft.add({
    kind: 'refusal',
    reason: result.refusal,
    ...known,
    spends: result.spends,
    secret: { message: result.message },
  });
}

/** The checks that every kind of statement passes. */
function objection({ ledger, facts }: Draft, statement: Authentic): Result {
  const { kind, payload, signer } = statement;
  const { robot } = 'request' in payload ? payload.request : 'robot' in payload ? payload : ledger;
  if (robot !== ledger.robot) return refuse('wrong_robot', `It is for ${robot}, and this gate guards ${ledger.robot}.`);
  const role = roleNeeded(statement);
  if (!signsFor(signer, robot)) return refuse('not_permitted', `${signer.name} may not sign for ${robot}.`);
  if (role && !signer.roles.includes(role)) return refuse('not_permitted', `${signer.name} is not an ${role}.`);
  if (facts.spent?.includes(statementMark(statement)))
    return refuse('replayed', `This ${kind} was used before, and is spent.`);
  // Taking authority away is safe however old the statement is.
  if (payload.issued < ledger.floor && kind !== 'revocation' && kind !== 'key-revocation') {
    return refuse(
      'replayed',
      'It was signed before this gate was restored from a backup, so it may be spent. Sign it again.',
    );
  }
  return undefined;
}

function roleNeeded({ kind, payload, signer }: Authentic): Role | undefined {
  const isOwnKey = kind === 'key-rotation' || (kind === 'key-revocation' && payload.key === signer.key);
  return isOwnKey || kind === 'approval' || kind === 'answer' ? undefined : 'operator';
}

function signed(statement: Authentic, ...marks: string[]): { by: string; key: string; spends: string[] } {
  return { by: statement.signer.name, key: statement.signer.key, spends: [statementMark(statement), ...marks] };
}

function accept(draft: Draft, statement: Authentic): Result {
  switch (statement.kind) {
    case 'mission':
      return activate(draft, statement);
    case 'revocation':
    case 'closure':
      return end(draft, statement);
    case 'answer':
      return answer(draft, statement);
    case 'approval':
      return approve(draft, statement);
    case 'resumption':
      return resume(draft, statement);
    case 'settlement':
      return settle(draft, statement);
    case 'key-rotation':
      return rotate(draft, statement);
    case 'key-revocation':
      return changeTrust(draft, { change: 'revoke', keys: [statement.payload.key] }, statement);
  }
}

/** The mission with this id, if an update may still continue it. */
function unended({ ledger: { engagement } }: Draft, id: string): Engagement | undefined {
  const isOpen = engagement?.status === 'active' || engagement?.status === 'expired';
  return isOpen && engagement.mission.id === id ? engagement : undefined;
}

function activate(draft: Draft, statement: Authentic<'mission'>): Result {
  const { payload: mission, signer, digest: token } = statement;
  const { ledger, facts, setting } = draft;
  const before = unended(draft, mission.id);
  const active = activeEngagement(ledger);
  if (mission.issuer !== signer.key) return refuse('not_permitted', 'Its issuer is not the key that signed it.');
  if (before ? mission.version <= before.mission.version : facts.spent?.includes(missionMark(mission.id))) {
    const why = before ? `is already at version ${before.mission.version}` : 'has ended or was revoked';
    return refuse('replayed', `The mission ${mission.id} ${why}.`);
  }
  if (facts.now >= mission.expires) {
    // It is spent, so that setting the clock back cannot revive it.
    const message = `The token expired at ${new Date(mission.expires).toISOString()}; the gate's clock says ${new Date(facts.now).toISOString()}.`;
    return { ...refuse('expired', message), spends: [statementMark(statement)] };
  }
  if (active && !before) {
    return refuse(
      'mission_active',
      `The mission ${active.mission.id} is still active. Close it first, or sign an update of it.`,
    );
  }
  const missing = unenforceable(mission, setting.abilities).join(', ');
  if (missing) {
    return refuse(
      'unenforceable',
      `This robot's driver cannot enforce ${missing}. To accept that, sign the mission with "unenforced: [${missing}]".`,
    );
  }
  if (before) supersede(draft, before, mission);
  const { id, version } = mission;
  draft.add({
    kind: 'mission',
    mission: id,
    version,
    token,
    ...signed(statement, missionMark(id)),
    secret: { mission },
  });
  if (isComplete((draft.ledger.engagement as Engagement).progress)) draft.endMission('completed');
  return undefined;
}

/** A running action goes on under an update only if all that it was checked against is unchanged. */
function supersede(draft: Draft, { mission: old, token }: Engagement, update: Mission): void {
  const kept = predecessors(old, update);
  const boundsOf = (mission: Mission, action: string): unknown[] => {
    const { limits, stay_within, places, regions, approvals, starts, actions, steps, allow } = mission;
    const risks = [...steps, ...allow].flatMap((grant) => (grant.action === action && grant.risk) || []);
    return [limits, stay_within, places, regions, approvals, risks, actions[action], starts > draft.facts.now];
  };
  for (const { id, action, index, token: granting } of draft.ledger.running) {
    const goesOn = kept.includes(index) && isDeepStrictEqual(boundsOf(old, action), boundsOf(update, action));
    if (granting === token && !goesOn) draft.endAction(id, 'halted', 'mission_updated');
  }
  for (const pending of draft.ledger.pending) draft.endRequest(pending, 'approval_void', 'The mission was updated.');
}

/** A revocation kills an id even before any version of it is seen. */
function end(draft: Draft, statement: Authentic<'revocation' | 'closure'>): Result {
  const {
    kind,
    payload: { mission },
  } = statement;
  const isOpen = unended(draft, mission) !== undefined;
  if (kind === 'closure' && !isOpen)
    return refuse('not_applicable', `The mission ${mission} is not this robot's open mission.`);
  draft.add({ kind, mission, ...signed(statement, missionMark(mission)) });
  if (isOpen) draft.endMission(kind === 'closure' ? 'closed' : 'revoked');
  return undefined;
}

function answer(draft: Draft, statement: Authentic<'answer'>): Result {
  const { mission, action, arg, value, expires } = statement.payload;
  if (activeEngagement(draft.ledger)?.mission.id !== mission)
    return refuse('not_applicable', `The mission ${mission} is not active.`);
  if (draft.facts.now >= expires) return refuse('expired', 'The answer has expired.');
  const { roles: sources, key } = statement.signer;
  draft.add({
    kind: 'answer',
    mission,
    ...signed(statement),
    secret: { answer: { action, arg, value, sources, key, expires } },
  });
  return undefined;
}

function approve(draft: Draft, statement: Authentic<'approval'>): Result {
  const {
    payload: { request, verdict },
    signer: { name },
  } = statement;
  const find = (): Pending | undefined =>
    draft.ledger.pending.find((pending) => canonical(pending.request) === canonical(request));
  const before = find();
  if (!before) return refuse('not_applicable', 'No such request is waiting: it was decided, voided or has expired.');
  if (!mayApprove(before.rules, name)) return refuse('not_permitted', `${name} is not one of this action's approvers.`);
  if (verdict === 'approve' && before.signatures.some(({ person }) => person === name)) {
    return refuse('replayed', `${name} has approved this already. One person counts once.`);
  }
  draft.add({ kind: 'approval', request: request.counter, verdict, ...signed(statement) });
  const pending = find() as Pending;
  if (verdict === 'reject') draft.endRequest(pending, 'approval_rejected', `${name} rejected it.`);
  else if (shortfall(pending.rules, pending.signatures) === 0) decideProposal(draft, pending.given, pending);
  return undefined;
}

function resume(draft: Draft, statement: Authentic<'resumption'>): Result {
  const { halt, engagement } = draft.ledger;
  if (halt?.id !== statement.payload.halt) {
    return refuse('not_applicable', halt ? 'It is for another halt than the present one.' : 'The robot is not halted.');
  }
  const floor = halt.rollback ? statement.payload.issued : undefined;
  draft.add({ kind: 'resumption', halt: halt.id, floor, ...signed(statement) });
  // The restored mission may have gone on, or ended, after the backup was made.
  if (halt.rollback && engagement && unended(draft, engagement.mission.id)) draft.endMission('closed');
  return undefined;
}

function settle(draft: Draft, statement: Authentic<'settlement'>): Result {
  const { gate, id, outcome } = statement.payload;
  const action = draft.ledger.unsettled.find((other) => other.id === id);
  if (!action || gate !== draft.ledger.gate)
    return refuse('not_applicable', `This gate has no unsettled action ${id}.`);
  draft.add({ kind: 'settlement', id, outcome, ...signed(statement) });
  draft.review(action);
  return undefined;
}

function rotate(draft: Draft, statement: Authentic<'key-rotation'>): Result {
  try {
    const key = publicKeyOf(statement.payload.next);
    return changeTrust(draft, { change: 'rotate', from: statement.signer.key, key }, statement);
  } catch (error) {
    if (error instanceof KeyError) return refuse('malformed', `The new key cannot be used: ${error.message}.`);
    throw error;
  }
}

/** Without a statement, the change comes from whoever owns the gate's folder. */
export function changeTrust(draft: Draft, change: TrustChange, statement?: Authentic): Rejection | undefined {
  const problem = objectionTo(draft.ledger.trust, change);
  if (problem) return refuse('not_applicable', problem);
  draft.add({ kind: 'trust', trust: change, ...(statement && signed(statement)) });
  const { engagement, trust } = draft.ledger;
  const open = engagement && unended(draft, engagement.mission.id);
  if (open && keyOf(trust, open.mission.issuer)?.status === 'revoked') draft.endMission('revoked');
  return undefined;
}
