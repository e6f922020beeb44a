import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { FleetFrame } from '../wire.ts';
import { call } from './api.ts';
import { Empty } from './controls.tsx';
import { Icon, type IconName } from './icon.tsx';
import { Layout } from './layout.tsx';
import { usePoll } from './use-poll.ts';
import { capitalised, numberText } from './words.ts';

/** Milliseconds. A table waits for other replicas, so it is given longer than a frame. */
const PERIOD = 1000;
const PATIENCE = 6000;

const LOOKS: Record<string, readonly [tone: string, icon: IconName]> = {
  unreachable: ['deny', 'unplugged'],
  failing: ['deny', 'warning'],
  halted: ['deny', 'halt'],
  unsettled: ['alert', 'warning'],
  waiting: ['pending', 'clock'],
  running: ['allow', 'play'],
};
const needsPerson = ({ condition }: { condition: string }): boolean => condition !== 'running' && condition !== 'idle';
const byName = new Intl.Collator(undefined, { numeric: true }).compare;

function Condition({ condition }: { condition: string }): JSX.Element {
  const [tone, icon] = LOOKS[condition] ?? ['note', 'dash'];
  return (
    <span class={`chip ${tone}`}>
      <Icon name={icon} />
      {capitalised(condition)}
    </span>
  );
}

function Row({ row }: { row: FleetFrame['rows'][number] }): JSX.Element {
  const { robot, condition, detail, mission, alerts, battery, isHere, replica } = row;
  const progress =
    mission?.status === 'active' && mission.steps > 0 ? `${mission.done} of ${mission.steps}` : mission?.status;
  return (
    <tr>
      <th scope="row">
        {isHere ? (
          <a href={`robots/${encodeURIComponent(robot)}/#${needsPerson(row) ? 'inbox' : 'live'}`}>{robot}</a>
        ) : (
          robot
        )}
        {!isHere && replica && <small class="faint">held by {replica}</small>}
      </th>
      <td>
        <Condition condition={condition} />{' '}
        {alerts > 0 && <span class="chip alert">{alerts === 1 ? '1 alert' : `${alerts} alerts`}</span>}{' '}
        <bdi class="faint">{detail}</bdi>
      </td>
      <td class="wide">
        <bdi>{mission?.name}</bdi> <span class="faint">{progress ?? 'None'}</span>
      </td>
      <td class="wide">{battery === undefined ? '' : `${Math.round(battery * 100)}%`}</td>
    </tr>
  );
}

function Table({ frame: { rows, conditions } }: { frame: FleetFrame }): JSX.Element {
  const [only, setOnly] = useState<string>();
  const [sought, setSought] = useState('');
  const shown = rows
    .filter(
      ({ condition, robot, mission }) =>
        (only ?? condition) === condition &&
        `${robot} ${mission?.name ?? ''}`.toLowerCase().includes(sought.trim().toLowerCase()),
    )
    .sort((a, b) => conditions.indexOf(a.condition) - conditions.indexOf(b.condition) || byName(a.robot, b.robot));
  return (
    <div class="fleet">
      <div class="tallies">
        {conditions.map((condition) => {
          const count = rows.filter((row) => row.condition === condition).length;
          return (
            <button
              key={condition}
              type="button"
              class={count === 0 && only !== condition ? 'card none' : 'card'}
              aria-pressed={only === condition}
              onClick={() => setOnly(only === condition ? undefined : condition)}
            >
              <b>{numberText(count)}</b> <Condition condition={condition} />
            </button>
          );
        })}
      </div>
      <div class="card robots">
        <div class="card-head">
          <h2>Robots</h2>
          <label class="field">
            <span class="unseen">Robot or mission</span>
            <input
              type="search"
              placeholder="Robot or mission"
              value={sought}
              onInput={(event) => setSought(event.currentTarget.value)}
            />
          </label>
        </div>
        <table>
          <thead>
            <tr>
              <th scope="col">Robot</th>
              <th scope="col">Condition</th>
              <th scope="col" class="wide">
                Mission
              </th>
              <th scope="col" class="wide">
                Battery
              </th>
            </tr>
          </thead>
          <tbody>
            {shown.map((row) => (
              <Row key={row.robot} row={row} />
            ))}
          </tbody>
        </table>
        {shown.length === 0 && <Empty icon="map" title="No robot matches" />}
      </div>
    </div>
  );
}

export function FleetShell({ onSignedOut }: { onSignedOut: (why: string) => void }): JSX.Element {
  const polled = usePoll(() => call<FleetFrame>('fleet', undefined, { patience: PATIENCE }), PERIOD, onSignedOut);
  const frame = polled.value;
  return (
    <Layout
      {...{ polled, onSignedOut }}
      name={frame?.name}
      detail={frame && `${numberText(frame.rows.length)} robot${frame.rows.length === 1 ? '' : 's'}`}
      heading="Fleet"
      waiting={frame?.rows.filter(needsPerson).length ?? 0}
      viewer={frame?.viewer}
      haltLabel="Halt all"
    >
      {frame && <Table frame={frame} />}
    </Layout>
  );
}
