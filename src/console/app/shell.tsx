import type { JSX } from 'preact';
import { AuditView } from './audit.tsx';
import { Banners } from './banners.tsx';
import { Icon } from './icon.tsx';
import { InboxView, waitingIn } from './inbox.tsx';
import { Layout } from './layout.tsx';
import { LiveView } from './live.tsx';
import { useView } from './use-view.ts';

const TABS = [
  ['live', 'Live', 'map'],
  ['inbox', 'Inbox', 'inbox'],
  ['audit', 'Audit', 'log'],
] as const;

/** One robot's console. */
export function Shell({ hash, onSignedOut }: { hash: string; onSignedOut: (why: string) => void }): JSX.Element {
  const polled = useView(onSignedOut);
  const view = polled.value;
  const frame = view?.frame;
  const [tab, heading] = TABS.find(([name]) => name === hash) ?? TABS[0];
  const waiting = frame ? waitingIn(frame) : 0;
  const tabs = TABS.map(([name, label, icon]) => (
    <a key={name} href={`#${name}`} aria-current={name === tab ? 'page' : undefined}>
      <Icon name={icon} />
      {label}
      {name === 'inbox' && waiting > 0 && <span class="count">{waiting}</span>}
    </a>
  ));
  return (
    <Layout
      {...{ polled, heading, waiting, tabs, onSignedOut }}
      name={frame?.robot}
      detail={frame?.site}
      viewer={frame?.demo ? undefined : frame?.viewer.name}
      haltLabel="Halt"
      banners={view && <Banners view={view} inInbox={tab === 'inbox'} />}
    >
      {view && tab === 'live' && <LiveView view={view} />}
      {frame && tab === 'inbox' && <InboxView frame={frame} />}
      {frame && tab === 'audit' && <AuditView key={frame.epoch} frame={frame} />}
    </Layout>
  );
}
