import { type JSX, render } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Entrance } from '../wire.ts';
import { call, hasSession, openSession } from './api.ts';
import { type Notice, Notify } from './controls.tsx';
import { Door, Enrol, SignIn } from './entrance.tsx';
import { FleetShell } from './fleet.tsx';
import { Icon } from './icon.tsx';
import { Shell } from './shell.tsx';

/** Milliseconds that good news stays. Bad news stays until it is dismissed. */
const NOTICE_TIME = 5000;

function useHash(): string {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    addEventListener('hashchange', () => setHash(location.hash));
  }, []);
  return hash.slice(1);
}

function Screen({ origin, isFleet }: Entrance): JSX.Element | null {
  const hash = useHash();
  const [word, secret = ''] = hash.split('=');
  /** Why the viewer is signed out, if they are. */
  const [out, setOut] = useState(hasSession() ? undefined : '');
  /** Takes the secret out of the address bar and the history. */
  function enter(tab: string, problem?: string): void {
    setOut(problem);
    location.replace(`#${tab}`);
  }
  useEffect(() => {
    if (word !== 'link') return;
    openSession('sessions/link', { link: secret }).then(
      () => enter('live'),
      // A link that was used in this browser leads to the session that it opened.
      (error: Error) => enter('live', hasSession() ? undefined : error.message),
    );
  }, [hash]);
  if (word === 'link') return null;
  if (word === 'invitation') return <Enrol origin={origin} encoded={secret} onDone={() => enter('inbox')} />;
  if (out !== undefined) return <SignIn origin={origin} problem={out} onDone={() => setOut(undefined)} />;
  return isFleet ? <FleetShell onSignedOut={setOut} /> : <Shell hash={hash} onSignedOut={setOut} />;
}

function App({ entrance }: { entrance: Entrance }): JSX.Element {
  const [notice, setNotice] = useState<Notice>();
  useEffect(() => {
    if (!notice || notice.isBad) return;
    const timer = setTimeout(() => setNotice(undefined), NOTICE_TIME);
    return () => clearTimeout(timer);
  }, [notice]);
  return (
    <Notify.Provider value={setNotice}>
      <Screen {...entrance} />
      <div class="notices" role="status">
        {notice && (
          <div class={notice.isBad ? 'notice grave' : 'notice'}>
            <Icon name={notice.isBad ? 'warning' : 'check'} />
            <p>{notice.text}</p>
            <button type="button" aria-label="Dismiss" onClick={() => setNotice(undefined)}>
              <Icon name="cross" />
            </button>
          </div>
        )}
      </div>
    </Notify.Provider>
  );
}

const page = await call<Entrance>('entrance').then(
  (entrance) => <App entrance={entrance} />,
  ({ message }: Error) => <Door title="Not available" problem={message} />,
);
render(page, document.body.appendChild(document.createElement('div')));
