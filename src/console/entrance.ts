import { type Context, Hono, type MiddlewareHandler } from 'hono';
import * as z from 'zod';
import { marksOf } from '../gate/spending.ts';
import { authenticate, readStatement } from '../gate/statements.ts';
import type { Host } from '../service/host.ts';
import { isAssertionOf, isPasskeyOrigin, type PasskeyKey, passkeyOf } from '../signing/passkey.ts';
import { atMost, bodyOf, refuse, type SignedIn } from './requests.ts';
import { type Identity, type Sessions, viewerOf } from './sessions.ts';
import type { Entrance, Invited } from './wire.ts';

const small = atMost(16 * 1024);
const text = z.string();
const tokenIn = (header = ''): string => header.replace(/^Bearer /, '');

/** The gates behind one entrance: one, or those of a fleet that this process holds. */
export interface Gates {
  readonly isFleet: boolean;
  all(): Promise<readonly Host[]>;
  /** The gate that should read a statement about this robot. */
  of(robot: string): Host | undefined;
}

async function invitedBy(gates: Gates, invitation: string): Promise<{ host: Host; invited: Invited }> {
  const unchecked = readStatement(invitation);
  if (!('kind' in unchecked) || unchecked.kind !== 'invitation') refuse(403, 'This is not an invitation.');
  const { person, roles, robot, expires } = unchecked.payload;
  const host = gates.of(robot) ?? refuse(403, `This invitation is for ${robot}, which is not served here.`);
  // The gate decides. Asking first only keeps a device from making a passkey that will be refused.
  const statement = authenticate(host.gate.trusted, invitation);
  if ('refusal' in statement) refuse(403, `This invitation cannot be used. ${statement.message}`);
  const uses = await Promise.all(marksOf(statement).map((mark) => host.store.get(mark)));
  if (uses.some(Boolean)) refuse(403, 'This invitation has been used. Sign in, or ask an operator for another.');
  if (host.gate.glance().now >= expires) refuse(403, 'This invitation has expired. Ask an operator for another.');
  return { host, invited: { person, roles, robot, by: statement.signer.name } };
}

/** The passkeys with this credential id that may sign in, each once however many gates trust it. */
function passkeysOf(hosts: readonly Host[], credential: string): PasskeyKey[] {
  const found = new Map<string, PasskeyKey>();
  for (const { gate } of hosts) {
    for (const { id, spki, passkey } of gate.trusted.keys) {
      if (passkey?.credential === credential && viewerOf({ key: id }, gate.trusted, gate.robot))
        found.set(id, { id, spki, passkey });
    }
  }
  return [...found.values()];
}

/** All that can be reached without signing in. */
export function entranceRoutes(gates: Gates, sessions: Sessions, origin: string): Hono {
  const entrance: Entrance = { origin: isPasskeyOrigin(origin) ? origin : null, isFleet: gates.isFleet };
  return new Hono()
    .get('/entrance', (c) => c.json(entrance))
    .post('/challenges', (c) => c.json({ challenge: sessions.challenges.issue() }))
    .post('/sessions/link', small, async (c) => {
      const { link } = await bodyOf(c, z.object({ link: text }));
      const uses = sessions.links.spend(link) ?? refuse(403, 'This link has been used or has expired.');
      if (uses === 'often') sessions.links.issue(uses, link);
      return c.json({ session: sessions.open.issue('administrator') });
    })
    .post('/sessions/passkey', small, async (c) => {
      const given = await bodyOf(c, z.object({ challenge: text, credential: text, assertion: text }));
      const assertion = Buffer.from(given.assertion);
      const key = passkeysOf(await gates.all(), given.credential).find((each) =>
        isAssertionOf(assertion, given.challenge, each),
      );
      if (!key) refuse(403, 'That passkey is not trusted here.');
      if (!sessions.challenges.spend(given.challenge)) refuse(403, 'That took too long. Try again.');
      return c.json({ session: sessions.open.issue({ key: key.id }) });
    })
    .delete('/sessions', (c) => {
      sessions.open.spend(tokenIn(c.req.header('authorization')));
      return c.json({});
    })
    .post('/invitations', small, async (c) => {
      const { invitation } = await bodyOf(c, z.object({ invitation: text }));
      return c.json((await invitedBy(gates, invitation)).invited);
    })
    .post('/passkeys', small, async (c) => {
      const { invitation, spki, credential } = await bodyOf(
        c,
        z.object({ invitation: text, spki: text, credential: text }),
      );
      const { gate } = (await invitedBy(gates, invitation)).host;
      const key = passkeyOf(spki, { origin, credential });
      const { accepted, message } = await gate.submit(invitation, key);
      return accepted ? c.json({ session: sessions.open.issue({ key: key.id }) }) : refuse(403, message);
    });
}

export function identityOf(context: Context, sessions: Sessions): Identity {
  return sessions.open.renew(tokenIn(context.req.header('authorization'))) ?? refuse(401, 'Sign in first.');
}

export function signedIn({ gate }: Host, sessions: Sessions): MiddlewareHandler<SignedIn> {
  return (c, next) => {
    const viewer = viewerOf(identityOf(c, sessions), gate.trusted, gate.robot);
    c.set('viewer', viewer ?? refuse(401, 'This gate does not trust your passkey.'));
    return next();
  };
}
