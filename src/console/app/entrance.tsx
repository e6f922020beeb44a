import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Entrance, Invited } from '../wire.ts';
import { call } from './api.ts';
import { Act } from './controls.tsx';
import { Icon } from './icon.tsx';
import { bytesOf, enrol, signIn } from './passkey.ts';

export function Door({
  title,
  problem,
  children,
}: {
  title: string;
  problem?: string;
  children?: ComponentChildren;
}): JSX.Element {
  return (
    <main class="door">
      <div class="card">
        <p class="brand">
          <img src="assets/icon.svg" alt="" width="32" height="32" /> AuthGuard-R
        </p>
        <h1>{title}</h1>
        {problem && (
          <p class="result deny" role="alert">
            <Icon name="warning" />
            {problem}
          </p>
        )}
        {children}
      </div>
    </main>
  );
}

/** Passkeys work at one origin. From any other, this leads there. */
function AtOrigin({ origin, children }: Pick<Entrance, 'origin'> & { children: ComponentChildren }): JSX.Element {
  if (origin === location.origin) return <>{children}</>;
  if (origin === null)
    return (
      <p>
        Passkeys need a host name. Serve this gate with <code>--console-origin</code>.
      </p>
    );
  return (
    <p>
      This gate's passkeys work only at <a href={origin + location.pathname + location.hash}>{origin}</a>.
    </p>
  );
}

interface Way extends Pick<Entrance, 'origin'> {
  readonly onDone: () => void;
}

export function SignIn({ origin, problem, onDone }: Way & { problem: string }): JSX.Element {
  return (
    <Door title="Sign in" problem={problem}>
      <p class="faint">See the robot, approve its actions and read its log.</p>
      <AtOrigin origin={origin}>
        <Act look="primary large" icon="key" act={() => signIn().then(onDone)}>
          Sign in with a passkey
        </Act>
      </AtOrigin>
      <p class="elsewhere">
        No passkey yet? Open the link that <code>authguard serve</code> printed, or ask an operator for an invitation.
      </p>
    </Door>
  );
}

interface Invitations extends Omit<Invited, 'robot'> {
  readonly robots: readonly string[];
  readonly texts: readonly string[];
}

/** A link holds one invitation for each robot, joined by full stops. */
async function read(encoded: string): Promise<Invitations> {
  const texts = encoded
    .split('.')
    .filter(Boolean)
    .map((part) => {
      try {
        return JSON.stringify(JSON.parse(new TextDecoder().decode(bytesOf(part))));
      } catch {
        throw new Error('This link is cut short or damaged. Copy all of it.');
      }
    });
  const all = await Promise.all(texts.map((invitation) => call<Invited>('invitations', { invitation })));
  const [first] = all;
  if (!first) throw new Error('This link holds no invitation.');
  return { ...first, robots: all.map(({ robot }) => robot), texts };
}

export function Enrol({ origin, encoded, onDone }: Way & { encoded: string }): JSX.Element | null {
  const [invited, setInvited] = useState<Invitations | Error>();
  useEffect(() => void read(encoded).then(setInvited, setInvited), [encoded]);
  if (!invited) return null;
  if (invited instanceof Error) {
    return (
      <Door title="Invitation" problem={invited.message}>
        <a class="button large" href="#live">
          Go to the console
        </a>
      </Door>
    );
  }
  const { person, roles, robots, by, texts } = invited;
  return (
    <Door title={`Welcome, ${person}`}>
      <p>
        <b>{by}</b> invites you to be {roles[0] === 'operator' ? 'an' : 'a'} {roles.join(' and ')} of{' '}
        <b>{robots.join(', ')}</b>.
      </p>
      <AtOrigin origin={origin}>
        <Act
          look="primary large"
          icon="key"
          act={() => enrol(texts, `${person} (${robots[0]}${robots.length > 1 ? ' and others' : ''})`).then(onDone)}
        >
          Create a passkey
        </Act>
      </AtOrigin>
      <p class="elsewhere">
        Use the device that you will approve from. It asks for your fingerprint, face or PIN each time that you sign.
      </p>
    </Door>
  );
}
