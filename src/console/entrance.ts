import { Hono, type MiddlewareHandler } from 'hono';
import * as z from 'zod';
import { marksOf } from '../gate/spending.ts';
import { authenticate } from '../gate/statements.ts';
import type { Host } from '../service/host.ts';
import { isAssertionOf, isPasskeyOrigin, passkeyOf } from '../signing/passkey.ts';
import { atMost, bodyOf, refuse, type SignedIn } from './requests.ts';
import { type Sessions, viewerOf } from './sessions.ts';
import type { Invited } from './wire.ts';

const small = atMost(16 * 1024);
const text = z.string();
const tokenIn = (header = ''): string => header.replace(/^Bearer /, '');

/** All that can be reached without signing in. */
export function entranceRoutes({ gate, store }: Host, sessions: Sessions, origin: string): Hono {
  async function invitedBy(invitation: string): Promise<Invited> {
    const { trust, now } = gate.status();
    const statement = authenticate(trust, invitation);
    if ('refusal' in statement) refuse(403, `This invitation cannot be used. ${statement.message}`);
    if (statement.kind !== 'invitation') refuse(403, 'This is not an invitation.');
    // The gate decides. Asking first only keeps a device from making a passkey that will be refused.
    const { person, roles, robot, expires } = statement.payload;
    const uses = await Promise.all(marksOf(statement).map((mark) => store.get(mark)));
    if (uses.some(Boolean)) refuse(403, 'This invitation has been used. Sign in, or ask an operator for another.');
    if (now >= expires) refuse(403, 'This invitation has expired. Ask an operator for another.');
    return { person, roles, robot, by: statement.signer.name };
  }

  return new Hono()
    .get('/entrance', (c) => c.json({ origin: isPasskeyOrigin(origin) ? origin : null }))
    .post('/challenges', (c) => c.json({ challenge: sessions.challenges.issue() }))
    .post('/sessions/link', small, async (c) => {
      const { link } = await bodyOf(c, z.object({ link: text }));
      const uses = sessions.links.spend(link) ?? refuse(403, 'This link has been used or has expired.');
      if (uses === 'often') sessions.links.issue(uses, link);
      return c.json({ session: sessions.open.issue('administrator') });
    })
    .post('/sessions/passkey', small, async (c) => {
      const given = await bodyOf(c, z.object({ challenge: text, credential: text, assertion: text }));
      const { trust } = gate.status();
      const key = trust.keys.find(
        ({ passkey, ...rest }) =>
          passkey?.credential === given.credential &&
          isAssertionOf(Buffer.from(given.assertion), given.challenge, { ...rest, passkey }),
      );
      if (!key || !viewerOf({ key: key.id }, trust, gate.robot)) refuse(403, 'This gate does not trust that passkey.');
      if (!sessions.challenges.spend(given.challenge)) refuse(403, 'That took too long. Try again.');
      return c.json({ session: sessions.open.issue({ key: key.id }) });
    })
    .delete('/sessions', (c) => {
      sessions.open.spend(tokenIn(c.req.header('authorization')));
      return c.json({});
    })
    .post('/invitations', small, async (c) => {
      const { invitation } = await bodyOf(c, z.object({ invitation: text }));
      return c.json(await invitedBy(invitation));
    })
    .post('/passkeys', small, async (c) => {
      const { invitation, spki, credential } = await bodyOf(
        c,
        z.object({ invitation: text, spki: text, credential: text }),
      );
      await invitedBy(invitation);
      const key = passkeyOf(spki, { origin, credential });
      const { accepted, message } = await gate.submit(invitation, key);
      return accepted ? c.json({ session: sessions.open.issue({ key: key.id }) }) : refuse(403, message);
    });
}

export function signedIn({ gate }: Host, sessions: Sessions): MiddlewareHandler<SignedIn> {
  return (c, next) => {
    const identity = sessions.open.renew(tokenIn(c.req.header('authorization'))) ?? refuse(401, 'Sign in first.');
    c.set(
      'viewer',
      viewerOf(identity, gate.status().trust, gate.robot) ?? refuse(401, 'Your passkey is no longer trusted.'),
    );
    return next();
  };
}
