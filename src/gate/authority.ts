import { mayApprove, shortfall } from '../approval/approval.ts';
import { canonical } from '../signing/envelope.ts';
import type { PasskeyKey } from '../signing/passkey.ts';
import { type Role, signsFor } from '../signing/trust.ts';
import { activate, end, unended } from './activation.ts';
import type { Draft } from './draft.ts';
import { changeTrust, enrol, rotate } from './enrolment.ts';
import { activeEngagement, type Pending } from './ledger.ts';
import { decideProposal } from './proposal.ts';
import { type Result, refuse, signed, statementMark } from './spending.ts';
import { type Authentic, authenticate, type StatementKind } from './statements.ts';

/** A browser does not show what a passkey signs, so a passkey cannot widen a mission or the trust store. */
const FOR_PASSKEYS: readonly StatementKind[] = ['approval', 'resumption', 'settlement', 'closure', 'revocation'];

/** Taking authority away is always safe, and a resumption names a halt that has never been before. */
const GOOD_HOWEVER_OLD: readonly StatementKind[] = ['revocation', 'key-revocation', 'resumption'];

export function decideStatement(draft: Draft, text: string, offered?: PasskeyKey): void {
  const statement = authenticate(draft.ledger.trust, text);
  const result: Result =
    'refusal' in statement ? statement : (objection(draft, statement) ?? accept(draft, statement, offered));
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
  if (signer.isPasskey && !FOR_PASSKEYS.includes(kind))
    return refuse('not_permitted', `A passkey cannot sign this ${kind}.`);
  if (facts.spent?.includes(statementMark(statement))) {
    const isActive = activeEngagement(ledger)?.token === statement.digest;
    return refuse('replayed', `This ${kind} ${isActive ? 'is already active' : 'was used before, and is spent'}.`);
  }
  if (payload.issued < ledger.floor && !GOOD_HOWEVER_OLD.includes(kind)) {
    const floor = new Date(ledger.floor).toISOString();
    const advice = 'Sign it again; if that time is wrong, halt and resume.';
    return refuse(
      'replayed',
      `It may be spent: it was signed before ${floor}, when a rollback was accepted. ${advice}`,
    );
  }
  return undefined;
}

function roleNeeded({ kind, payload, signer }: Authentic): Role | undefined {
  const isOwnKey = kind === 'key-rotation' || (kind === 'key-revocation' && payload.key === signer.key);
  return isOwnKey || kind === 'approval' || kind === 'answer' ? undefined : 'operator';
}

function accept(draft: Draft, statement: Authentic, offered: PasskeyKey | undefined): Result {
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
    case 'invitation':
      return enrol(draft, statement, offered);
    case 'key-rotation':
      return rotate(draft, statement);
    case 'key-revocation':
      return changeTrust(draft, { change: 'revoke', keys: [statement.payload.key] }, statement);
  }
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
  else if (shortfall(pending.rules, pending.signatures) === 0)
    decideProposal(draft, pending.given, { approved: pending });
  return undefined;
}

function resume(draft: Draft, statement: Authentic<'resumption'>): Result {
  const { halt, engagement } = draft.ledger;
  if (halt?.id !== statement.payload.halt) {
    return refuse('not_applicable', halt ? 'It is for another halt than the present one.' : 'The robot is not halted.');
  }
  // A floor that was signed under a wrong clock comes down again with the next resume.
  const { issued } = statement.payload;
  const floor = halt.rollback ? issued : Math.min(issued, draft.ledger.floor);
  draft.add({ kind: 'resumption', halt: halt.id, rollback: halt.rollback, floor, ...signed(statement) });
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
