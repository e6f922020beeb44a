import { type ComponentChildren, createContext, type JSX } from 'preact';
import { useContext, useEffect, useId, useRef, useState } from 'preact/hooks';
import type { Viewer } from '../wire.ts';
import { Icon, type IconName } from './icon.tsx';
import { sign } from './passkey.ts';

export interface Notice {
  readonly text: string;
  readonly isBad: boolean;
}

export const Notify = createContext<(notice: Notice) => void>(() => {});

interface ActProps {
  readonly look?: string;
  readonly icon?: IconName;
  readonly disabled?: boolean;
  readonly children: ComponentChildren;
  /** Resolves to what to tell the viewer, if anything. */
  readonly act: () => Promise<unknown>;
}

/** A button whose work takes a moment, and whose result or failure is always said. */
export function Act({ look = '', icon, disabled, children, act }: ActProps): JSX.Element {
  const notify = useContext(Notify);
  const [isBusy, setBusy] = useState(false);
  async function onClick(): Promise<void> {
    if (isBusy) return;
    setBusy(true);
    await act().then(
      (text) => typeof text === 'string' && notify({ text, isBad: false }),
      (error: Error) => notify({ text: error.message, isBad: true }),
    );
    setBusy(false);
  }
  return (
    <button type="button" class={`button ${look}`} aria-busy={isBusy} disabled={disabled} onClick={onClick}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

interface SignProps extends Omit<ActProps, 'act'> {
  readonly viewer: Viewer;
  readonly kind: string;
  readonly body: object;
}

export function Sign({ viewer: { passkey }, kind, body, ...button }: SignProps): JSX.Element | null {
  return passkey ? <Act icon="key" {...button} act={() => sign(passkey, kind, body)} /> : null;
}

export const signsAsOperator = ({ passkey, roles }: Viewer): boolean =>
  passkey !== undefined && roles.includes('operator');

export function Choice<Value extends string>(props: {
  label: string;
  value: Value;
  options: readonly (readonly [Value, string])[];
  onChange: (value: Value) => void;
}): JSX.Element {
  const name = useId();
  return (
    <fieldset class="choice" aria-label={props.label}>
      {props.options.map(([value, text]) => (
        <label key={value}>
          <input type="radio" name={name} checked={value === props.value} onChange={() => props.onChange(value)} />
          <span>{text}</span>
        </label>
      ))}
    </fieldset>
  );
}

/** A panel over the page. It is not modal: the halt button must stay in reach. */
export function Sheet(props: { title: string; onClose: () => void; children: ComponentChildren }): JSX.Element {
  const sheet = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    sheet.current?.focus();
    return () => opener?.focus();
  }, []);
  return (
    <div
      class="sheet"
      role="dialog"
      aria-label={props.title}
      tabIndex={-1}
      ref={sheet}
      onKeyDown={({ key }) => key === 'Escape' && props.onClose()}
    >
      <div class="card-head">
        <h2>{props.title}</h2>
        <button type="button" class="button quiet" onClick={props.onClose}>
          <Icon name="cross" />
          Close
        </button>
      </div>
      <Scroller class="sheet-body" label={`${props.title}, contents`}>
        {props.children}
      </Scroller>
    </div>
  );
}

export function Scroller(props: { class: string; label: string; children: ComponentChildren }): JSX.Element {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard can scroll only what takes the focus.
    <section class={props.class} aria-label={props.label} tabIndex={0}>
      {props.children}
    </section>
  );
}

export function Empty({
  icon,
  title,
  children,
}: {
  icon: IconName;
  title: string;
  children?: ComponentChildren;
}): JSX.Element {
  return (
    <div class="empty">
      <Icon name={icon} />
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}
