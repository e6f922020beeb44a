import { keyOf, signsFor, type Trust } from '../signing/trust.ts';
import { Challenges, Tickets } from './tickets.ts';
import type { Viewer } from './wire.ts';

const HOUR = 3_600_000;
const LINK_LIFETIME = HOUR;
/** Counted from the last use, so that a screen on the wall never loses its halt button. */
const IDLE_LIFETIME = 12 * HOUR;

/** Who signed in: whoever could read the gate's own output, or the holder of a passkey. */
export type Identity = 'administrator' | { readonly key: string };

/**
 * Who is signed in. Several gates may share one. A session is a bearer token, not a cookie: cookies go to every port
 * of a host, so a planner's own web page on the same machine would be sent them.
 */
export class Sessions {
  readonly links = new Tickets<'once' | 'often'>(LINK_LIFETIME);
  readonly challenges = new Challenges();
  readonly open = new Tickets<Identity>(IDLE_LIFETIME);
}

/** Asked on each request, so a revoked key or a changed role takes effect at once. */
export function viewerOf(identity: Identity, trust: Trust, robot: string): Viewer | undefined {
  if (identity === 'administrator') return { name: 'Administrator', roles: [identity], seesPrivate: true };
  const key = keyOf(trust, identity.key);
  const person = trust.people.find(({ name }) => name === key?.person);
  if (key?.status !== 'active' || !key.passkey || !person || !signsFor(person, robot)) return undefined;
  return {
    name: person.name,
    roles: person.roles,
    seesPrivate: person.roles.includes('operator'),
    passkey: { key: key.id, credential: key.passkey.credential },
  };
}
