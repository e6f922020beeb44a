import { KeyError, publicKeyOf } from '../signing/keys.ts';
import { type PasskeyKey, passkeyOf } from '../signing/passkey.ts';
import { keyOf, objectionTo, type TrustChange } from '../signing/trust.ts';
import { unended } from './activation.ts';
import type { Draft } from './draft.ts';
import { type Result, refuse, signed } from './spending.ts';
import type { Authentic, Rejection } from './statements.ts';

export function rotate(draft: Draft, statement: Authentic<'key-rotation'>): Result {
  const { payload, signer } = statement;
  return withNewKey(() =>
    changeTrust(draft, { change: 'rotate', from: signer.key, key: publicKeyOf(payload.next) }, statement),
  );
}

/** An invitation enrols one passkey. Someone who is trusted already keeps what they had. */
export function enrol(draft: Draft, statement: Authentic<'invitation'>, offered: PasskeyKey | undefined): Result {
  const { person: name, roles, robot, expires } = statement.payload;
  const { people, keys } = draft.ledger.trust;
  if (draft.facts.now >= expires) return refuse('expired', 'The invitation has expired.');
  if (!offered) return refuse('not_applicable', 'An invitation is used in the console, to enrol a passkey.');
  const isTrusted = keys.some(({ person, status }) => person === name && status === 'active');
  const known = people.find((person) => isTrusted && person.name === name) ?? { roles: [], robots: [] };
  const person = {
    name,
    roles: [...new Set([...known.roles, ...roles])],
    robots: [...new Set([...known.robots, robot])],
  };
  return withNewKey(() =>
    changeTrust(draft, { change: 'add', person, key: passkeyOf(offered.spki, offered.passkey) }, statement),
  );
}

function withNewKey(change: () => Result): Result {
  try {
    return change();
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
