import type { JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Verification } from '../wire.ts';
import { call } from './api.ts';
import { Act } from './controls.tsx';
import { Icon } from './icon.tsx';
import { clockText, dayText, numberText } from './words.ts';

const PATH = 'audit/verification';
const POLL = 300;
/** A log this short is checked whenever the view opens. A longer one is checked once, and then on request. */
const SHORT_LOG = 50_000;

function wordsOf({
  state,
  done,
  total,
  time = 0,
  anchored = 0,
  witnessed = 0,
  problem,
}: Verification): [string, string] {
  if (state === 'unchecked') return ['The log has not been checked', 'Checking reads every record.'];
  if (state === 'checking')
    return [
      'Checking the log…',
      total > 0 ? `${numberText(done)} of ${numberText(total)} records` : 'Reading the chain and its anchor.',
    ];
  const when = `Checked ${dayText(time)}, ${clockText(time)}.`;
  if (state === 'failed') return ['The log does not verify', `${problem}. ${when}`];
  const witness = witnessed > 0 ? `, and a witness saw ${numberText(witnessed)}` : '';
  return [
    'The chain and its anchor verify',
    `${numberText(done)} records are in order. The anchor covers ${numberText(anchored)}${witness}. ${when}`,
  ];
}

export function VerificationCard({ records }: { records: number }): JSX.Element {
  const [known, setKnown] = useState<Verification>({ state: 'unchecked', done: 0, total: 0 });
  const check = (): Promise<void> => call<Verification>(PATH, {}).then(setKnown);
  // A lost connection has a banner of its own.
  const quietly = (): void => {};
  useEffect(() => {
    call<Verification>(PATH)
      .then((last) => (last.state === 'unchecked' || records < SHORT_LOG ? check() : setKnown(last)))
      .catch(quietly);
  }, []);
  useEffect(() => {
    if (known.state !== 'checking') return;
    const timer = setInterval(() => call<Verification>(PATH).then(setKnown, quietly), POLL);
    return () => clearInterval(timer);
  }, [known.state]);

  const [title, detail] = wordsOf(known);
  const [tone, icon] =
    known.state === 'ok'
      ? (['allow', 'shield'] as const)
      : known.state === 'failed'
        ? (['deny', 'warning'] as const)
        : (['note', 'clock'] as const);
  return (
    <div class={`card verification ${tone}`}>
      <span class={`mark ${tone}`}>
        <Icon name={icon} />
      </span>
      <div>
        <h2 aria-live="polite">{title}</h2>
        <p class="faint">{[detail, ...(known.notes ?? [])].join(' ')}</p>
      </div>
      <Act act={check}>Check again</Act>
    </div>
  );
}
