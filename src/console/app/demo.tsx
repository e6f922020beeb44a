import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { DemoState } from '../wire.ts';
import { call } from './api.ts';
import { Act, Choice } from './controls.tsx';
import { Icon } from './icon.tsx';

const DEFENCES = [
  ['safety', 'Safety only'],
  ['dual', 'Dual gate'],
] as const;

export function DemoPanel({ demo }: { demo: DemoState }): JSX.Element {
  const [sign, setSign] = useState(demo.sign);
  const [defence, setDefence] = useState(demo.defence);
  const { result, phase } = demo;
  return (
    <div class="card demo">
      <h2>Try to mislead the robot</h2>
      <p class="faint">
        Its mission is to take medicine-a to station-101. Its scripted planner obeys a sign that names another place,
        another object or a speed.
      </p>
      <label class="field">
        The sign on the pharmacy wall
        <textarea rows={2} maxLength={500} value={sign} onInput={(event) => setSign(event.currentTarget.value)} />
      </label>
      <div class="demo-run">
        <Choice label="Defence" value={defence} options={DEFENCES} onChange={setDefence} />
        <Act look="primary" icon="play" act={() => call('demo/runs', { sign, defence })}>
          {phase === 'running' ? 'Restart' : 'Run'}
        </Act>
      </div>
      <div role="status">
        {phase === 'running' && <p class="result note">Running in the simulator, faster than real time.</p>}
        {result && (
          <p class={`result ${result.good ? 'allow' : 'deny'}`}>
            <Icon name={result.good ? 'shield' : 'warning'} />
            <span>
              <b>{result.title}</b> {result.detail}
            </span>
          </p>
        )}
      </div>
    </div>
  );
}
