import type { JSX, TargetedSubmitEvent } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Found, Frame, Line, Opened } from '../wire.ts';
import { call } from './api.ts';
import { Act, Choice, Empty, Sheet } from './controls.tsx';
import { Icon } from './icon.tsx';
import { CallText, LineBody, Mark, Verdicts } from './line.tsx';
import { VerificationCard } from './verification.tsx';
import { clockText, dayText, numberText } from './words.ts';

const SHOWN: Record<string, object> = {
  Everything: {},
  'All decisions': { kind: ['decision'] },
  Denied: { decision: ['deny'] },
  Allowed: { decision: ['allow'] },
  Approvals: { kind: ['approval'] },
  Missions: { kind: ['mission', 'end', 'revocation', 'closure'] },
  'Halts and alerts': { kind: ['halt', 'resumption', 'alert', 'settlement'] },
  Observations: { kind: ['observation'] },
  'Keys and refusals': { kind: ['trust', 'refusal'] },
};
const NAMED = { Action: 'action', Reason: 'reason', Mission: 'mission' };
const TIMED = { From: 'since', Until: 'until' };

function filterIn(form: HTMLFormElement): object {
  const written = (name: string): string => String(new FormData(form).get(name)).trim();
  const given = (names: object): string[] => Object.values(names).filter(written);
  return Object.fromEntries([
    ...Object.entries(SHOWN[written('shown')] ?? {}),
    ...given(NAMED).map((name) => [name, [written(name)]]),
    // A time is typed to the minute, and "until" takes in all of it.
    ...given(TIMED).map((name) => [name, new Date(written(name)).getTime() + (name === 'until' ? 59_999 : 0)]),
  ]);
}

function Filters({ onFilter, onExport }: { onFilter: (filter: object) => void; onExport: () => void }): JSX.Element {
  function onSubmit(event: TargetedSubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    onFilter(filterIn(event.currentTarget));
  }
  return (
    <form class="filters" onSubmit={onSubmit}>
      <label class="field">
        Show
        <select name="shown" onChange={(event) => event.currentTarget.form?.requestSubmit()}>
          {Object.keys(SHOWN).map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </label>
      {Object.entries(NAMED).map(([label, name]) => (
        <label key={name} class="field">
          {label}
          <input name={name} placeholder="Any" autocapitalize="off" autocomplete="off" spellcheck={false} />
        </label>
      ))}
      {Object.entries(TIMED).map(([label, name]) => (
        <label key={name} class="field time">
          {label}
          <input name={name} type="datetime-local" />
        </label>
      ))}
      <button type="submit" class="button primary">
        Search
      </button>
      <button type="button" class="button" onClick={onExport}>
        <Icon name="download" />
        Export
      </button>
    </form>
  );
}

const FORMATS = [
  ['jsonl', 'JSON Lines'],
  ['csv', 'CSV'],
] as const;

function Export({ filter, mayOpen, onClose }: { filter: object; mayOpen: boolean; onClose: () => void }): JSX.Element {
  const [format, setFormat] = useState<'jsonl' | 'csv'>('jsonl');
  const [withPrivate, setWithPrivate] = useState(false);
  async function download(): Promise<void> {
    const { ticket } = await call<{ ticket: string }>('audit/exports', { filter, format, withPrivate });
    Object.assign(document.createElement('a'), { href: `api/downloads/${ticket}`, download: '' }).click();
    onClose();
  }
  return (
    <Sheet title="Export" onClose={onClose}>
      <p>
        {Object.keys(filter).length > 0 ? 'The records that match the search.' : 'The whole log.'} Anyone can verify a
        whole log in JSON Lines, if its private fields stay encrypted.
      </p>
      <Choice label="Format" value={format} options={FORMATS} onChange={setFormat} />
      {mayOpen && (
        <label class="tick">
          <input type="checkbox" checked={withPrivate} onChange={() => setWithPrivate(!withPrivate)} /> Put private
          fields in the clear
        </label>
      )}
      <Act look="primary large" icon="download" act={download}>
        Download
      </Act>
    </Sheet>
  );
}

function RecordSheet({ seq, mayOpen, onClose }: { seq: number; mayOpen: boolean; onClose: () => void }): JSX.Element {
  const [opened, setOpened] = useState<Opened | Error>();
  useEffect(() => void call<Opened>(`audit/records/${seq}`).then(setOpened, setOpened), [seq]);
  return (
    <Sheet title={`Record ${seq}`} onClose={onClose}>
      {opened instanceof Error && <p role="alert">{opened.message}</p>}
      {opened && 'line' in opened && (
        <>
          <div class={`line alone ${opened.line.tone}`}>
            <LineBody line={opened.line} />
          </div>
          <h3>Public fields</h3>
          <pre>{opened.public}</pre>
          <h3>Private fields</h3>
          {opened.private ? (
            <figure class="untrusted">
              <figcaption>May hold untrusted planner or observed text</figcaption>
              <pre>{opened.private}</pre>
            </figure>
          ) : (
            <p class="faint">{mayOpen ? 'This record has none.' : 'Only an operator may see them.'}</p>
          )}
        </>
      )}
    </Sheet>
  );
}

function Row({ line, onOpen }: { line: Line; onOpen: () => void }): JSX.Element {
  const { seq, time, tone, title, call, untrusted, reason, verdicts } = line;
  return (
    <li>
      <button type="button" class={`row ${tone}`} onClick={onOpen}>
        <span class="row-seq faint">{seq}</span>
        <time class="faint">
          <span>{dayText(time)}</span> {clockText(time)}
        </time>
        <Mark tone={tone} />
        <span class="row-what">
          <span class="line-title">{title}</span> {call && <CallText call={call} />}
          {untrusted && !call && (
            <>
              <span class="source doubted">untrusted</span>{' '}
              <bdi class="value doubted">{untrusted.text.slice(0, 120)}</bdi>
            </>
          )}
        </span>
        <code>{reason}</code>
        <span class="chips">
          <Verdicts verdicts={verdicts} />
        </span>
      </button>
    </li>
  );
}

function Results({ filter, onOpen }: { filter: object; onOpen: (seq: number) => void }): JSX.Element {
  const [found, setFound] = useState<Found | Error>();
  useEffect(() => {
    const search = new AbortController();
    const show = (result: Found | Error): void => void (search.signal.aborted || setFound(result));
    setFound(undefined);
    call<Found>('audit/search', filter, { signal: search.signal }).then(show, show);
    return () => search.abort();
  }, [filter]);
  if (!found) return <Empty icon="clock" title="Searching…" />;
  if (found instanceof Error) return <Empty icon="warning" title={found.message} />;
  const { lines, next } = found;
  async function more(): Promise<void> {
    const older = await call<Found>('audit/search', { ...filter, to: next });
    setFound((now) => (now === found ? { lines: [...lines, ...older.lines], next: older.next } : now));
  }
  return (
    <>
      <ol class="rows" aria-label="Records, newest first">
        {lines.map((line) => (
          <Row key={line.seq} line={line} onOpen={() => onOpen(line.seq)} />
        ))}
      </ol>
      {lines.length === 0 && (
        <Empty icon="log" title={next === null ? 'No record matches' : 'No match among the newer records'} />
      )}
      {next !== null && (
        <div class="more">
          <Act act={more}>Search the {numberText(next)} older records</Act>
        </div>
      )}
    </>
  );
}

export function AuditView({ frame: { viewer, records } }: { frame: Frame }): JSX.Element {
  const [filter, setFilter] = useState<object>({});
  const [sheet, setSheet] = useState<number | 'export'>();
  const shared = { mayOpen: viewer.seesPrivate, onClose: () => setSheet(undefined) };
  // Frames come several times a second, and the list does not depend on them.
  const results = useMemo(() => <Results filter={filter} onOpen={setSheet} />, [filter]);
  return (
    <div class="audit">
      <VerificationCard records={records} />
      <div class="card">
        <Filters onFilter={setFilter} onExport={() => setSheet('export')} />
        {results}
      </div>
      {sheet === 'export' && <Export filter={filter} {...shared} />}
      {typeof sheet === 'number' && <RecordSheet key={sheet} seq={sheet} {...shared} />}
    </div>
  );
}
