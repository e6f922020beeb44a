import { advice } from '../mission/explain.ts';
import { policyOf } from '../mission/policy.ts';
import type { TrustChange } from '../signing/trust.ts';
import { type Decision, type Receipt, refusal } from './decision.ts';
import { activeEngagement, type Ledger } from './ledger.ts';
import type { DecisionEntry, Entry } from './records.ts';

export const OVERLOADED = 'The gate has too much waiting. Try again shortly.';

/** What became of an input. */
export interface Handled {
  /** The record that answers it, and its number: null if it was only counted. */
  readonly entry: Entry | undefined;
  readonly record: number | null;
  /** The decision that it led to, or the denial that stands in for one. */
  readonly decision: Decision | undefined;
}

/** What the planner may do instead follows from the ledger, so it is told and not recorded. */
export function decisionOf(entry: DecisionEntry, record: number | null, ledger: Ledger): Decision {
  const { decision, reason, field = null, deviation = 0, provenance = {}, secret } = entry;
  if (decision !== 'deny') {
    const id = entry.repeats ?? secret.start?.continues ?? record ?? undefined;
    return { decision, reason, field, message: secret.message, deviation, provenance, record, id };
  }
  const engagement = reason === entry.authorization ? activeEngagement(ledger) : undefined;
  const instead = engagement ? ` ${advice(policyOf(engagement.mission), engagement.progress)}` : '';
  return { decision, reason, field, message: secret.message + instead, deviation, provenance, record };
}

export function receiptOf({ entry, record, decision }: Handled): Receipt {
  if (entry?.kind === 'refusal') return { ...refusal(entry.reason, entry.secret.message), record };
  if (entry && record !== null)
    return { accepted: true, reason: 'accepted', message: summaryOf(entry), record, decided: decision };
  if (entry || decision?.reason === 'overloaded') return refusal('overloaded', OVERLOADED);
  return refusal('storage_failed', decision?.message ?? 'The gate cannot keep its record.');
}

function summaryOf(entry: Entry): string {
  switch (entry.kind) {
    case 'mission':
      return `The mission ${entry.mission} is active, at version ${entry.version}.`;
    case 'revocation':
      return `Every version of the mission ${entry.mission} is revoked.`;
    case 'closure':
      return `The mission ${entry.mission} is closed.`;
    case 'approval':
      return `${entry.by} ${entry.verdict === 'approve' ? 'approved' : 'rejected'} request ${entry.request}.`;
    case 'resumption':
      return 'The halt is lifted.';
    case 'settlement':
      return `Action ${entry.id} is settled as ${entry.outcome}.`;
    case 'petition':
      return 'The request was passed to the operator. Nothing is granted unless they sign an update.';
    default:
      return entry.kind === 'trust' ? trustSummary(entry.trust) : 'The answer is accepted.';
  }
}

function trustSummary(trust: TrustChange): string {
  if (trust.change === 'add')
    return `${trust.person.name} is trusted as ${trust.person.roles.join(' and ')}, with the key ${trust.key.id}.`;
  return trust.change === 'rotate'
    ? `The key ${trust.key.id} replaces ${trust.from}.`
    : `Revoked: ${trust.keys.join(', ')}.`;
}
