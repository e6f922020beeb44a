import type { JSX } from 'preact';
import type { Argument, Call, Line } from '../wire.ts';
import { Icon, type IconName } from './icon.tsx';
import { clockText } from './words.ts';

const ICONS: Record<Line['tone'], IconName> = {
  allow: 'check',
  deny: 'cross',
  pending: 'clock',
  alert: 'warning',
  signed: 'key',
  seen: 'eye',
  note: 'dot',
};

export function Mark({ tone }: Pick<Line, 'tone'>): JSX.Element {
  return (
    <span class={`mark ${tone}`}>
      <Icon name={ICONS[tone]} />
    </span>
  );
}

export function Untrusted({ source, text }: NonNullable<Line['untrusted']>): JSX.Element {
  return (
    <figure class="untrusted">
      <figcaption>Untrusted {source} text</figcaption>
      <blockquote>{text}</blockquote>
    </figure>
  );
}

export function Value({ value, trusted }: Argument): JSX.Element {
  return value === undefined ? (
    <i class="faint">(private)</i>
  ) : (
    <bdi class={trusted ? 'value' : 'value doubted'}>{value}</bdi>
  );
}

export function Source({ source, trusted }: Argument): JSX.Element {
  return (
    <span class={trusted ? 'source' : 'source doubted'}>
      {trusted ? `from ${source}` : `untrusted, from ${source ?? 'planner'}`}
    </span>
  );
}

/** Where all arguments have one source, it is named once, after them. */
export function CallText({ call: { action, args }, withSources }: { call: Call; withSources?: boolean }): JSX.Element {
  const isShared = args.every(({ source }) => source === args[0]?.source);
  return (
    <span class="call">
      <b>{action}</b>
      {args.map((arg, index) => (
        <span key={arg.name}>
          {index > 0 ? ', ' : ' '}
          <bdi class="faint">{arg.name}</bdi> <Value {...arg} />
          {(withSources || !arg.trusted) && (!isShared || index === args.length - 1) && (
            <>
              {' '}
              <Source {...arg} />
            </>
          )}
        </span>
      ))}
    </span>
  );
}

function Verdict({ check, passed, rule }: { check: string; passed: boolean | undefined; rule?: string }): JSX.Element {
  const [tone, icon, word] =
    passed === undefined
      ? (['note', 'dash', 'not checked'] as const)
      : passed
        ? (['allow', 'check', 'yes'] as const)
        : (['deny', 'cross', 'no'] as const);
  return (
    <span class={`chip ${tone}`}>
      <Icon name={icon} />
      {check}: {rule ? `${word} (${rule})` : word}
    </span>
  );
}

export function Verdicts({ verdicts }: Pick<Line, 'verdicts'>): JSX.Element | null {
  if (!verdicts) return null;
  return (
    <>
      <Verdict check="Granted" passed={verdicts.mission} />
      <Verdict check="Safe" passed={verdicts.safety} rule={verdicts.rule} />
    </>
  );
}

export function LineBody({ line }: { line: Line }): JSX.Element {
  const { tone, title, time, call, verdicts, reason, message, untrusted } = line;
  return (
    <>
      <Mark tone={tone} />
      <div class="line-body">
        <div class="line-head">
          <span class="line-title">{title}</span>
          {reason && <code>{reason}</code>}
          <time>{clockText(time)}</time>
        </div>
        {call && <CallText call={call} withSources />}
        {untrusted && <Untrusted {...untrusted} />}
        {verdicts && (
          <div class="chips">
            <Verdicts verdicts={verdicts} />
          </div>
        )}
        {message && tone !== 'allow' && <p class="message">{message}</p>}
      </div>
    </>
  );
}
