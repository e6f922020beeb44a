import { type Receipt, refusal } from './decision.ts';
import type { Handled } from './pipeline.ts';
import type { Entry } from './records.ts';

export function receiptOf({ entry, record, decision }: Handled): Receipt {
  if (entry?.kind === 'refusal') return { ...refusal(entry.reason, entry.secret.message), record };
  if (entry && record !== null)
    return { accepted: true, reason: 'accepted', message: summaryOf(entry), record, decided: decision };
  if (entry || decision?.reason === 'overloaded')
    return refusal('overloaded', 'The gate has too much waiting. Try again shortly.');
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
      return entry.kind === 'trust' ? 'The trust store is changed.' : 'The answer is accepted.';
  }
}
