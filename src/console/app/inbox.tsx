import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Approval, Call, Frame } from '../wire.ts';
import { Empty, Sign, signsAsOperator } from './controls.tsx';
import { Icon } from './icon.tsx';
import { Mark, Source, Untrusted, Value } from './line.tsx';
import { capitalised, clockText, spanText } from './words.ts';

export const waitingIn = ({ approvals, unsettled, petitions, halt }: Frame): number =>
  approvals.length + unsettled.length + petitions.length + (halt ? 1 : 0);

function Item(props: {
  tone: 'pending' | 'alert';
  title: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <article class="card item" aria-label={props.title}>
      <div class="card-head">
        <Mark tone={props.tone} />
        <h2>{props.title}</h2>
        {props.aside}
      </div>
      <div class="item-body">{props.children}</div>
    </article>
  );
}

function Exact({ call, risk }: { call: Call; risk?: string }): JSX.Element {
  return (
    <div class="exact">
      <h3>
        <bdi>{call.action}</bdi>{' '}
        {risk && <span class={`chip ${risk === 'high' ? 'deny' : 'pending'}`}>{capitalised(risk)} risk</span>}
      </h3>
      <dl class="facts">
        {call.args.map((arg) => (
          <div key={arg.name}>
            <dt>{arg.name}</dt>
            <dd>
              <Value {...arg} /> <Source {...arg} />
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

function Elsewhere({ command, children }: { command: string; children: ComponentChildren }): JSX.Element {
  return (
    <p class="elsewhere">
      {children} <code>authguard {command}</code>
    </p>
  );
}

function Signers({ approval: { rules, signed } }: { approval: Approval }): JSX.Element {
  return (
    <>
      {rules.map(({ need, of }) => (
        <div key={`${need} ${of}`}>
          <h4>{`${of.filter((name) => signed.includes(name)).length} of ${need} signatures`}</h4>
          <ul class="signers">
            {of.map((name) => (
              <li key={name} class={signed.includes(name) ? 'allow' : 'note'}>
                <Icon name={signed.includes(name) ? 'check' : 'dash'} />
                <b>{name}</b> <span>{signed.includes(name) ? 'Approved' : 'Not signed'}</span>
              </li>
            ))}
          </ul>
        </div>
      ))}
    </>
  );
}

/** Milliseconds. */
const SETTLING = 1500;

/** A planner can withdraw a request and put another in its place. A tap meant for the first must not approve that. */
function useSettled(position: string): boolean {
  const [settled, setSettled] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setSettled(position), SETTLING);
    return () => clearTimeout(timer);
  }, [position]);
  return settled === position;
}

function ApprovalItem({ approval, frame }: { approval: Approval; frame: Frame }): JSX.Element {
  const { id, call, risk, state, expires, rules, signed, request } = approval;
  const { viewer, now, robot } = frame;
  const isApprover = viewer.passkey && rules.some(({ of }) => of.includes(viewer.name));
  const isSettled = useSettled(`${id} ${frame.unsettled.length} ${frame.approvals.indexOf(approval)}`);
  const hasSigned = signed.includes(viewer.name);
  return (
    <Item tone="pending" title={`Request ${id}`} aside={<span class="left">{spanText(expires - now)} left</span>}>
      <Exact call={call} risk={risk} />
      <div>
        <h4>Only while the robot stays as it is</h4>
        <dl class="facts">
          {[['robot', robot], ...state].map(([key, value]) => (
            <div key={key}>
              <dt>{key}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      </div>
      <Signers approval={approval} />
      {isApprover && hasSigned && <p class="elsewhere">You have approved this. One person counts once.</p>}
      {isApprover ? (
        <div class="actions">
          <Sign look="large" icon="cross" viewer={viewer} kind="approval" body={{ request, verdict: 'reject' }}>
            Reject
          </Sign>
          {!hasSigned && (
            <Sign
              look="primary large"
              disabled={!isSettled}
              viewer={viewer}
              kind="approval"
              body={{ request, verdict: 'approve' }}
            >
              Approve
            </Sign>
          )}
        </div>
      ) : (
        <Elsewhere command={`approve ${id} --key KEY`}>
          Only these people can sign, with their passkey or with
        </Elsewhere>
      )}
    </Item>
  );
}

function HaltItem({ frame: { viewer, robot }, halt }: { frame: Frame; halt: NonNullable<Frame['halt']> }): JSX.Element {
  return (
    <Item tone="alert" title="The robot is halted">
      <p>{halt.message} The robot does nothing until an operator signs a resume.</p>
      {halt.rollback && (
        <p>
          <b>Resuming closes the mission and refuses all that was signed before now.</b> Repeat any change of trust made
          since the backup.
        </p>
      )}
      {signsAsOperator(viewer) ? (
        <div class="actions">
          <Sign look="primary large" viewer={viewer} kind="resumption" body={{ robot, halt: halt.id }}>
            Resume
          </Sign>
        </div>
      ) : (
        <Elsewhere command="resume --key KEY">An operator resumes with their passkey or with</Elsewhere>
      )}
    </Item>
  );
}

function UnsettledItem({
  frame: { viewer, robot, gate },
  id,
  call,
}: {
  frame: Frame;
  id: number;
  call: Call;
}): JSX.Element {
  return (
    <Item tone="alert" title={`Action ${id} has an unknown outcome`}>
      <Exact call={call} />
      <p>Look at the robot, then say what happened. The mission waits until you do.</p>
      {signsAsOperator(viewer) ? (
        <div class="actions">
          {['failed', 'succeeded'].map((outcome) => (
            <Sign key={outcome} look="large" viewer={viewer} kind="settlement" body={{ robot, gate, id, outcome }}>
              It {outcome}
            </Sign>
          ))}
        </div>
      ) : (
        <Elsewhere command={`settle ${id} OUTCOME --key KEY`}>An operator settles with their passkey or with</Elsewhere>
      )}
    </Item>
  );
}

export function InboxView({ frame }: { frame: Frame }): JSX.Element {
  const { halt, approvals, unsettled, petitions } = frame;
  return (
    <div class="inbox">
      {halt && <HaltItem frame={frame} halt={halt} />}
      {unsettled.map((action) => (
        <UnsettledItem key={action.id} frame={frame} {...action} />
      ))}
      {approvals.map((approval) => (
        <ApprovalItem key={approval.id} approval={approval} frame={frame} />
      ))}
      {petitions.toReversed().map(({ id, time, call, text }) => (
        <Item
          key={id}
          tone="pending"
          title="The planner asks for more authority"
          aside={<time class="faint">{clockText(time)}</time>}
        >
          <Exact call={call} />
          <Untrusted source="planner" text={text} />
          <Elsewhere command={`mission grant ${id} --key KEY`}>
            Asking grants nothing. To review and sign the smallest update that allows it:
          </Elsewhere>
        </Item>
      ))}
      {waitingIn(frame) === 0 && (
        <div class="card">
          <Empty icon="inbox" title="Nothing is waiting for you">
            Actions that need approval, halts, unknown outcomes and the planner's requests appear here.
          </Empty>
        </div>
      )}
    </div>
  );
}
