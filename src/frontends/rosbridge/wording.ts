import type { Feedback } from '../../gate/decision.ts';
import type { Report } from '../desk.ts';

const sentence = (lead: string, code: string | undefined, message: string | undefined): string =>
  `${lead}${code ? ` (${code})` : ''}${message ? `: ${message}` : '.'}`;

export function decisionText({ decision, reason, message }: Feedback): string {
  return sentence(decision === 'pending' ? 'Not started by AuthGuard' : 'Denied by AuthGuard', reason, message);
}

export function reportText({ outcome, cause, message }: Report): string {
  const lead = outcome === 'unknown' ? 'The outcome is unknown' : `The action ended as ${outcome}`;
  return sentence(lead, cause === 'robot' ? undefined : cause, message);
}

export const refusalText = (problem: string): string => `Refused by AuthGuard: ${problem}.`;
