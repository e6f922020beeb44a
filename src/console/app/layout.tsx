import type { ComponentChildren, JSX } from 'preact';
import { useContext, useEffect } from 'preact/hooks';
import { closeSession, Refused, submit } from './api.ts';
import { LostBanner } from './banners.tsx';
import { Notify } from './controls.tsx';
import { Icon } from './icon.tsx';
import type { Polled } from './use-poll.ts';

const HALT_PATIENCE = 3000;
const UNCONFIRMED = "The gate did not confirm the halt. Use the robot's own emergency stop.";

/** One press, no question, and never disabled. */
function HaltButton({ label }: { label: string }): JSX.Element {
  const notify = useContext(Notify);
  const halt = (): Promise<void> =>
    submit('halt', '', HALT_PATIENCE).then(
      (text) => notify({ text, isBad: false }),
      (error: Error) =>
        notify({ text: error instanceof Refused && error.status === 403 ? error.message : UNCONFIRMED, isBad: true }),
    );
  return (
    <button type="button" class="button halt" onClick={halt}>
      <Icon name="halt" />
      {label}
    </button>
  );
}

interface LayoutProps {
  readonly polled: Polled<unknown>;
  readonly name?: string;
  readonly detail?: string;
  readonly heading: string;
  /** How many things need a person. */
  readonly waiting: number;
  readonly viewer?: string;
  readonly haltLabel: string;
  readonly tabs?: ComponentChildren;
  readonly banners?: ComponentChildren;
  readonly children: ComponentChildren;
  readonly onSignedOut: (why: string) => void;
}

/** What is around every view: the connection, the alerts and the halt button. */
export function Layout({
  polled: { value, heard, isLost },
  name = 'Console',
  waiting,
  viewer,
  ...props
}: LayoutProps): JSX.Element {
  const title = `${isLost ? 'No connection: ' : waiting > 0 ? `(${waiting}) ` : ''}${name} · AuthGuard-R`;
  useEffect(() => {
    document.title = title;
  }, [title]);
  return (
    <div class="shell">
      <header class="top">
        {location.pathname.includes('/robots/') ? (
          <a class="button square" href="../../" aria-label="All robots">
            <Icon name="back" />
          </a>
        ) : (
          <img src="assets/icon.svg" alt="AuthGuard-R" width="32" height="32" />
        )}
        <div class="name">
          <b>{name}</b>
          <span class="faint">
            {props.detail}
            <span class={`link ${isLost ? 'deny' : 'allow'}`}>
              {isLost ? 'Offline' : value ? 'Connected' : 'Connecting'}
            </span>
          </span>
        </div>
        {props.tabs && <nav aria-label="Views">{props.tabs}</nav>}
        <span class="spacer" />
        {viewer && (
          <button
            type="button"
            class="button quiet who"
            aria-label={`${viewer}: sign out`}
            title="Sign out"
            onClick={() => closeSession().then(() => props.onSignedOut(''))}
          >
            <span>{viewer}</span>
            <Icon name="leave" />
          </button>
        )}
        <HaltButton label={props.haltLabel} />
      </header>
      <aside class="banners" aria-label="Alerts">
        {isLost ? <LostBanner heard={heard} /> : props.banners}
      </aside>
      <main class={isLost ? 'stale' : undefined}>
        <h1 class="unseen">{props.heading}</h1>
        {props.children}
      </main>
    </div>
  );
}
