import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import type { Line } from '../wire.ts';
import { Choice, Empty, Scroller } from './controls.tsx';
import { Icon } from './icon.tsx';
import { LineBody } from './line.tsx';
import type { View } from './use-view.ts';

const FILTERS = [
  ['lines', 'All'],
  ['problems', 'Problems'],
] as const;

function Row({ line }: { line: Line }): JSX.Element {
  return useMemo(
    () => (
      <li class={`line ${line.tone}`}>
        <LineBody line={line} />
      </li>
    ),
    [line],
  );
}

export function Feed({ view }: { view: View }): JSX.Element {
  const [filter, setFilter] = useState<'lines' | 'problems'>('lines');
  const [held, setHeld] = useState<View>();
  const lines = (held ?? view)[filter];
  return (
    <div class="card feed">
      <div class="card-head">
        <h2>Decisions</h2>
        <Choice label="Show" value={filter} options={FILTERS} onChange={setFilter} />
        <button
          type="button"
          class={held ? 'button held' : 'button quiet'}
          onClick={() => setHeld(held ? undefined : view)}
        >
          <Icon name={held ? 'play' : 'pause'} />
          {held ? 'Follow' : 'Freeze'}
        </button>
      </div>
      <Scroller class="feed-body" label="Decisions, newest first">
        {lines.length === 0 && (
          <Empty icon="shield" title={filter === 'lines' ? 'Nothing yet' : 'No recent problem'}>
            {filter === 'lines'
              ? 'Each action that the planner proposes appears here.'
              : 'Denials, requests and alerts appear here.'}
          </Empty>
        )}
        <ol>
          {lines.map((line) => (
            <Row key={line.seq} line={line} />
          ))}
        </ol>
      </Scroller>
    </div>
  );
}
