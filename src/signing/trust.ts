import { type Envelope, isSignedBy } from './envelope.ts';
import type { PublicKey } from './keys.ts';
import { isSignedByPasskey, type Passkey } from './passkey.ts';

export const ROLES = ['operator', 'supervisor'] as const;
export type Role = (typeof ROLES)[number];
export const EVERY_ROBOT = '*';
const MAX_KEYS = 10_000;

export interface Person {
  readonly name: string;
  readonly roles: readonly Role[];
  /** The robots that they may sign for, or `*`. */
  readonly robots: readonly string[];
}

export interface TrustedKey extends PublicKey {
  readonly person: string;
  readonly passkey?: Passkey;
  /** A retired key signs nothing new. A revoked key's missions and approvals end as well. Neither comes back. */
  readonly status: 'active' | 'retired' | 'revoked';
}

export interface Trust {
  readonly people: readonly Person[];
  readonly keys: readonly TrustedKey[];
}

export const NO_TRUST: Trust = { people: [], keys: [] };

export type TrustChange =
  | { readonly change: 'add'; readonly person: Person; readonly key: PublicKey }
  | { readonly change: 'rotate'; readonly from: string; readonly key: PublicKey }
  | { readonly change: 'revoke'; readonly keys: readonly string[] };

export const keyOf = (trust: Trust, id: string): TrustedKey | undefined => trust.keys.find((key) => key.id === id);

/** Why the change cannot be made, if it cannot. One key never stands for two people, or it would count twice. */
export function objectionTo(trust: Trust, change: TrustChange): string | undefined {
  if (change.change === 'revoke') return change.keys.length > 0 ? undefined : 'No key was named.';
  if (trust.keys.length >= MAX_KEYS) return `A gate holds at most ${MAX_KEYS} keys.`;
  const known = keyOf(trust, change.key.id);
  if (!known) return undefined;
  if (known.status !== 'active') return `That key is ${known.status}, and cannot be trusted again.`;
  const isOwn = change.change === 'add' && known.person === change.person.name;
  return isOwn ? undefined : `That key already belongs to ${known.person}.`;
}

export function changed(trust: Trust, change: TrustChange): Trust {
  const marked = (ids: readonly string[], status: TrustedKey['status']): TrustedKey[] =>
    trust.keys.map((key) => (ids.includes(key.id) ? { ...key, status } : key));
  switch (change.change) {
    case 'add': {
      const { person, key } = change;
      return {
        people: [...trust.people.filter(({ name }) => name !== person.name), person],
        keys: [...trust.keys.filter(({ id }) => id !== key.id), { ...key, person: person.name, status: 'active' }],
      };
    }
    case 'rotate': {
      const { person } = keyOf(trust, change.from) as TrustedKey;
      return { ...trust, keys: [...marked([change.from], 'retired'), { ...change.key, person, status: 'active' }] };
    }
    case 'revoke': {
      // A key that is revoked before it is enrolled is remembered, so that it never can be.
      const unseen = change.keys.filter((id) => !keyOf(trust, id));
      const barred = unseen.map((id): TrustedKey => ({ id, spki: '', person: '', status: 'revoked' }));
      return { ...trust, keys: [...marked(change.keys, 'revoked'), ...barred] };
    }
  }
}

export interface Signer extends Person {
  readonly key: string;
  readonly isPasskey: boolean;
}

export type Distrust = 'unknown_key' | 'key_ended' | 'bad_signature';

/** Who signed the envelope. Its key id is the attacker's to choose: it only says which key to try. */
export function signerOf(trust: Trust, envelope: Envelope): Signer | Distrust {
  const key = keyOf(trust, envelope.keyId);
  if (!key) return 'unknown_key';
  if (key.status !== 'active') return 'key_ended';
  const { passkey } = key;
  if (!(passkey ? isSignedByPasskey(envelope, { ...key, passkey }) : isSignedBy(envelope, key))) return 'bad_signature';
  return {
    ...(trust.people.find(({ name }) => name === key.person) as Person),
    key: key.id,
    isPasskey: passkey !== undefined,
  };
}

export function signsFor({ robots }: Person, robot: string): boolean {
  return robots.includes(robot) || robots.includes(EVERY_ROBOT);
}
