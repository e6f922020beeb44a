import type { Refusal } from './decision.ts';
import type { Authentic, Rejection, Statement } from './statements.ts';

/** Nothing if the statement was accepted. */
export type Result = (Rejection & { readonly spends?: string[] }) | undefined;

export const refuse = (refusal: Refusal, message: string): Rejection => ({ refusal, message });
export const statementMark = ({ digest }: Statement): string => `spent/statement/${digest}`;
/** Set when an id is activated or revoked. From then on only an update of the present mission can use it. */
export const missionMark = (id: string): string => `spent/mission/${id}`;

/** What must be looked up before a statement is decided. */
export function marksOf(statement: Statement): string[] {
  return [statementMark(statement), ...(statement.kind === 'mission' ? [missionMark(statement.payload.id)] : [])];
}

/** The fields that the record of every accepted statement has. */
export function signed(statement: Authentic, ...marks: string[]): { by: string; key: string; spends: string[] } {
  return { by: statement.signer.name, key: statement.signer.key, spends: [statementMark(statement), ...marks] };
}
