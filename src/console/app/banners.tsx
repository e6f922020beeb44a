import type { ComponentChildren, JSX } from 'preact';
import { Sign, signsAsOperator } from './controls.tsx';
import { Icon, type IconName } from './icon.tsx';
import type { View } from './use-view.ts';
import { capitalised, clockText } from './words.ts';

const SHOWN_ALERTS = 3;

function Banner(props: {
  tone: string;
  icon: IconName;
  title: string;
  children: ComponentChildren;
  action?: ComponentChildren;
}): JSX.Element {
  return (
    <div class={`banner ${props.tone}`} role="alert">
      <Icon name={props.icon} />
      <p>
        <b>{props.title}</b> {props.children}
      </p>
      {props.action}
    </div>
  );
}

export function LostBanner({ heard }: { heard: number | undefined }): JSX.Element {
  return (
    <Banner tone="grave" icon="unplugged" title="No connection to the gate.">
      {heard && `This is the view from ${clockText(heard)}. `}A robot may be moving, and Halt may not reach it. Trying
      again.
    </Banner>
  );
}

/** What needs a person now. In the inbox, what the inbox itself shows is left out. */
export function Banners({ view, inInbox }: { view: View; inInbox: boolean }): JSX.Element {
  const { halt, trouble, alerts, approvals, viewer, robot, demo } = view.frame;
  const toInbox = (
    <a class="button" href="#inbox">
      Open inbox
    </a>
  );
  const resume = halt && signsAsOperator(viewer) && !halt.rollback && (
    <Sign viewer={viewer} kind="resumption" body={{ robot, halt: halt.id }}>
      Resume
    </Sign>
  );
  const older = alerts.length - SHOWN_ALERTS;
  return (
    <>
      {trouble !== null && (
        <Banner tone="grave" icon="warning" title="The gate cannot keep its record, and allows nothing.">
          {trouble}
        </Banner>
      )}
      {halt && !inInbox && (
        <Banner tone="deny" icon="halt" title="Halted:" action={demo ? undefined : resume || toInbox}>
          {demo
            ? 'run again for a fresh ward.'
            : (halt.message ?? 'the robot does nothing until an operator resumes it.')}
        </Banner>
      )}
      {alerts.slice(-SHOWN_ALERTS).map(({ alert, message }) => (
        <Banner key={message} tone="alert" icon="warning" title={`${capitalised(alert.replace('_', ' '))}.`}>
          {message}
        </Banner>
      ))}
      {older > 0 && (
        <Banner tone="alert" icon="warning" title={`${older} more.`}>
          Earlier alerts are in the audit view.
        </Banner>
      )}
      {approvals.length > 0 && !inInbox && (
        <Banner tone="pending" icon="clock" title="Waiting for approval:" action={toInbox}>
          {approvals.map(({ call }) => call.action).join(', ')}
        </Banner>
      )}
    </>
  );
}
