import type { JSX } from 'preact';
import { useContext, useRef, useState } from 'preact/hooks';
import type { Frame, MissionCard, Preview, Step } from '../wire.ts';
import { call, submit } from './api.ts';
import { Act, Empty, Notify, Scroller, Sheet, Sign, signsAsOperator } from './controls.tsx';
import { Icon } from './icon.tsx';
import { capitalised, numberText, spanText } from './words.ts';

const STEP_WORDS = { waiting: 'Later', open: 'Next', running: 'Running', done: 'Done', stuck: 'Stuck' };

function StepRow({ step, now, isActive }: { step: Step; now: number; isActive: boolean }): JSX.Element {
  const { number, id, grant, due } = step;
  const status = isActive || step.status === 'done' ? step.status : 'waiting';
  const timing = !isActive || due === undefined ? '' : due < now ? ', overdue' : `, due in ${spanText(due - now)}`;
  return (
    <li class={`step ${status}`}>
      <span class="step-mark">
        {status === 'done' ? <Icon name="check" /> : status === 'stuck' ? <Icon name="warning" /> : number}
      </span>
      <span class="step-text">
        <b>{id}</b> <span class="faint">{grant}</span>
      </span>
      <span class="step-status">{isActive || status === 'done' ? STEP_WORDS[status] + timing : 'Not done'}</span>
    </li>
  );
}

function Gauge({ label, text, left }: { label: string; text: string; left?: number }): JSX.Element {
  return (
    <div class="gauge">
      <dt>{label}</dt>
      <dd>
        {text}
        {left !== undefined && (
          <span class={left < 0.15 ? 'bar low' : 'bar'}>
            <span style={{ width: `${100 * Math.max(0, Math.min(1, left || 0))}%` }} />
          </span>
        )}
      </dd>
    </div>
  );
}

function Budget({ what, used, most, unit }: { what: string; used: number; most?: number; unit: string }): JSX.Element {
  if (most === undefined) return <Gauge label={`${what} used`} text={numberText(used) + unit} />;
  const left = Math.max(0, most - used);
  return <Gauge label={`${what} left`} text={`${numberText(left)} of ${numberText(most)}${unit}`} left={left / most} />;
}

function Progress({ mission, now }: { mission: MissionCard; now: number }): JSX.Element {
  const { steps, stepsDone, stepsInAll, granted, grantedInAll, starts, expires, used, budget } = mission;
  const isActive = mission.status === 'active';
  return (
    <div class="progress">
      <Scroller class="steps" label="Steps and grants">
        <ol>
          {steps.map((step) => (
            <StepRow key={step.id} step={step} now={now} isActive={isActive} />
          ))}
        </ol>
        {stepsInAll > steps.length && <p class="faint">{`${stepsDone} of ${stepsInAll} steps are done.`}</p>}
        {granted.length > 0 && (
          <details open={stepsInAll === 0}>
            <summary>Granted now ({grantedInAll})</summary>
            <ul>
              {granted.map((grant) => (
                <li key={grant}>{grant}</li>
              ))}
              {grantedInAll > granted.length && <li>and {grantedInAll - granted.length} more</li>}
            </ul>
          </details>
        )}
      </Scroller>
      <dl class="gauges">
        {!isActive && <Gauge label="Time left" text="Ended" />}
        {isActive && now < starts && <Gauge label="Starts in" text={spanText(starts - now)} />}
        {isActive && now >= starts && (
          <Gauge label="Time left" text={spanText(expires - now)} left={(expires - now) / (expires - starts)} />
        )}
        <Budget what="Actions" used={used.actions} most={isActive ? budget.actions : undefined} unit="" />
        <Budget what="Distance" used={used.distance} most={isActive ? budget.distance : undefined} unit=" m" />
      </dl>
    </div>
  );
}

/** The signed file is shown in plain words before it goes to the gate. */
function Upload(): JSX.Element {
  const notify = useContext(Notify);
  const picker = useRef<HTMLInputElement>(null);
  const [file, setFile] = useState<Preview & { text: string }>();
  async function onChange(): Promise<void> {
    const input = picker.current as HTMLInputElement;
    try {
      const text = (await input.files?.[0]?.text()) ?? '';
      setFile({ ...(await call<Preview>('previews', text)), text });
    } catch (error) {
      notify({ text: (error as Error).message, isBad: true });
    }
    input.value = '';
  }
  return (
    <>
      <input type="file" hidden ref={picker} onChange={onChange} />
      <button type="button" class="button" onClick={() => picker.current?.click()}>
        <Icon name="upload" />
        Upload
      </button>
      {file && (
        <Sheet title={`${capitalised(file.kind)} signed by ${file.by}`} onClose={() => setFile(undefined)}>
          {file.sections.map(({ title, lines }) => (
            <div key={title} class="summary">
              <h3>{title}</h3>
              {lines.map((line) => (
                <p key={line}>{line}</p>
              ))}
            </div>
          ))}
          <Act
            look="primary large"
            icon="check"
            act={() => submit('statements', file.text).finally(() => setFile(undefined))}
          >
            {file.kind === 'mission' ? 'Activate' : 'Submit'}
          </Act>
        </Sheet>
      )}
    </>
  );
}

export function MissionPanel({ frame }: { frame: Frame }): JSX.Element {
  const { mission, viewer, robot, now, demo } = frame;
  const isActive = mission?.status === 'active';
  const tone = isActive || mission?.status === 'completed' ? 'allow' : 'deny';
  return (
    <div class="card mission">
      <div class="card-head">
        <h2>
          Mission{' '}
          {mission && (
            <bdi class="faint">{mission.name + (mission.version > 1 ? `, version ${mission.version}` : '')}</bdi>
          )}
          {mission && <span class={`chip ${tone}`}>{capitalised(mission.status)}</span>}
        </h2>
        {isActive && signsAsOperator(viewer) && (
          <Sign look="quiet" viewer={viewer} kind="closure" body={{ robot, mission: mission.id }}>
            End mission
          </Sign>
        )}
        {viewer.seesPrivate && !demo && <Upload />}
      </div>
      {mission ? (
        <Progress mission={mission} now={now} />
      ) : demo ? (
        <Empty icon="warning" title="Nothing checks the mission">
          The robot does whatever the planner proposes, as long as it is physically safe.
        </Empty>
      ) : (
        <Empty icon="shield" title="No mission">
          Only stop and the site's emergency grants pass. Sign one with <code>authguard mission sign</code>, and upload
          it.
        </Empty>
      )}
    </div>
  );
}
