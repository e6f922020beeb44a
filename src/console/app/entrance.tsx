import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Invited } from '../wire.ts';
import { call } from './api.ts';
import { Act } from './controls.tsx';
import { Icon } from './icon.tsx';
import { bytesOf, enrol, signIn } from './passkey.ts';

function Door({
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
function AtOrigin({ children }: { children: ComponentChildren }): JSX.Element {
  const [origin, setOrigin] = useState<string | null>(location.origin);
  useEffect(
    () =>
      void call<{ origin: string | null }>('entrance').then(
        (told) => setOrigin(told.origin),
        () => {},
      ),
    [],
  );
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

export function SignIn({ problem, onDone }: { problem: string; onDone: () => void }): JSX.Element {
  return (
    <Door title="Sign in" problem={problem}>
      <p class="faint">See the robot, approve its actions and read its log.</p>
      <AtOrigin>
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

async function read(encoded: string): Promise<Invited & { text: string }> {
  let text: string;
  try {
    text = new TextDecoder().decode(bytesOf(encoded));
    JSON.parse(text);
  } catch {
    throw new Error('This link is cut short or damaged. Copy all of it.');
  }
  return { ...(await call<Invited>('invitations', { invitation: text })), text };
}

export function Enrol({ encoded, onDone }: { encoded: string; onDone: () => void }): JSX.Element | null {
  const [invited, setInvited] = useState<(Invited & { text: string }) | Error>();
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
  const { person, roles, robot, by, text } = invited;
  return (
    <Door title={`Welcome, ${person}`}>
      <p>
        <b>{by}</b> invites you to be {roles[0] === 'operator' ? 'an' : 'a'} {roles.join(' and ')} of <b>{robot}</b>.
      </p>
      <AtOrigin>
        <Act look="primary large" icon="key" act={() => enrol(text, invited).then(onDone)}>
          Create a passkey
        </Act>
      </AtOrigin>
      <p class="elsewhere">
        Use the device that you will approve from. It asks for your fingerprint, face or PIN each time that you sign.
      </p>
    </Door>
  );
}
