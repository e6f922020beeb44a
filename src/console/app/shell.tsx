import type { JSX } from 'preact';
import { useContext, useEffect } from 'preact/hooks';
import { closeSession, Refused, submit } from './api.ts';
import { AuditView } from './audit.tsx';
import { Banners } from './banners.tsx';
import { Empty, Notify } from './controls.tsx';
import { Icon } from './icon.tsx';
import { InboxView, waitingIn } from './inbox.tsx';
import { LiveView } from './live.tsx';
import { useView } from './use-view.ts';

const TABS = [
  ['live', 'Live', 'map'],
  ['inbox', 'Inbox', 'inbox'],
  ['audit', 'Audit', 'log'],
] as const;
const HALT_PATIENCE = 3000;

/** One press, no question, and never disabled. */
function HaltButton(): JSX.Element {
  const notify = useContext(Notify);
  function failed(error: Error): void {
    const isAnswered = error instanceof Refused && error.status === 403;
    notify({
      isBad: true,
      text: isAnswered ? error.message : "The gate did not confirm the halt. Use the robot's own emergency stop.",
    });
  }
  return (
    <button
      type="button"
      class="button halt"
      onClick={() => submit('halt', '', HALT_PATIENCE).then((text) => notify({ text, isBad: false }), failed)}
    >
      <Icon name="halt" />
      Halt
    </button>
  );
}

export function Shell({ hash, onSignedOut }: { hash: string; onSignedOut: (why: string) => void }): JSX.Element {
  const { view, isLost } = useView(onSignedOut);
  const frame = view?.frame;
  const [tab, heading] = TABS.find(([name]) => name === hash) ?? TABS[0];
  const waiting = frame ? waitingIn(frame) : 0;
  const title = `${isLost ? 'No connection: ' : waiting > 0 ? `(${waiting}) ` : ''}${frame?.robot ?? 'Console'} · AuthGuard-R`;
  useEffect(() => {
    document.title = title;
  }, [title]);
  return (
    <div class="shell">
      <header class="top">
        <img src="assets/icon.svg" alt="AuthGuard-R" width="32" height="32" />
        <div class="name">
          <b>{frame?.robot ?? 'AuthGuard-R'}</b>
          <span class="faint">
            {frame?.site}
            <span class={`link ${isLost ? 'deny' : 'allow'}`}>
              {isLost ? 'Offline' : frame ? 'Connected' : 'Connecting'}
            </span>
          </span>
        </div>
        <nav aria-label="Views">
          {TABS.map(([name, label, icon]) => (
            <a key={name} href={`#${name}`} aria-current={name === tab ? 'page' : undefined}>
              <Icon name={icon} />
              {label}
              {name === 'inbox' && waiting > 0 && <span class="count">{waiting}</span>}
            </a>
          ))}
        </nav>
        {frame && !frame.demo && (
          <button
            type="button"
            class="button quiet who"
            aria-label={`${frame.viewer.name}: sign out`}
            title="Sign out"
            onClick={() => closeSession().then(() => onSignedOut(''))}
          >
            <span>{frame.viewer.name}</span>
            <Icon name="leave" />
          </button>
        )}
        <HaltButton />
      </header>
      <aside class="banners" aria-label="Alerts">
        {view && <Banners view={view} isLost={isLost} inInbox={tab === 'inbox'} />}
      </aside>
      <main class={isLost ? 'stale' : undefined}>
        <h1 class="unseen">{heading}</h1>
        {!view && isLost && <Empty icon="unplugged" title="No connection to the gate" />}
        {view && tab === 'live' && <LiveView view={view} />}
        {view && tab === 'inbox' && <InboxView frame={view.frame} />}
        {view && tab === 'audit' && <AuditView frame={view.frame} />}
      </main>
    </div>
  );
}
