import { useEffect, useState } from 'preact/hooks';
import type { Frame, Line, Plan, Spot } from '../wire.ts';
import { call, Refused } from './api.ts';

/** Milliseconds. */
const VISIBLE_POLL = 150;
const HIDDEN_POLL = 1000;
const PATIENCE = 2500;
const KEPT_LINES = 40;

/** All frames so far, added up. */
export interface View {
  readonly frame: Frame;
  readonly plan: Plan;
  readonly trail: readonly Spot[];
  /** Newest first. Those that need attention are also kept apart, so that a stream of others cannot push them out. */
  readonly lines: readonly Line[];
  readonly problems: readonly Line[];
  /** When the frame came, by this device's clock. */
  readonly heard: number;
}

const isProblem = ({ tone }: Line): boolean => tone === 'deny' || tone === 'alert' || tone === 'pending';

async function viewAfter(last: View | undefined): Promise<View> {
  const cursor = last
    ? `?epoch=${last.frame.epoch}&line=${last.lines[0]?.seq ?? 0}&trail=${last.frame.trail.next}`
    : '';
  const frame = await call<Frame>(`frame${cursor}`, undefined, { patience: last ? PATIENCE : undefined });
  const kept = last?.frame.epoch === frame.epoch ? last : undefined;
  const plan = kept?.frame.plan === frame.plan ? kept.plan : await call<Plan>('plan');
  const points = [...(kept?.trail ?? []), ...frame.trail.points];
  const fresh = frame.lines.toReversed();
  return {
    frame,
    plan,
    trail: points.slice(Math.max(0, points.length - (frame.trail.next - frame.trail.first))),
    lines: [...fresh, ...(kept?.lines ?? [])].slice(0, KEPT_LINES),
    problems: [...fresh.filter(isProblem), ...(kept?.problems ?? [])].slice(0, KEPT_LINES),
    heard: Date.now(),
  };
}

/**
 * Asks for one frame after another. A stream would hold one of the browser's six connections to the gate for each
 * tab, and with none left a halt would wait.
 */
export function useView(onSignedOut: (why: string) => void): { view: View | undefined; isLost: boolean } {
  const [state, setState] = useState<{ view: View | undefined; isLost: boolean }>({ view: undefined, isLost: false });
  useEffect(() => {
    let view: View | undefined;
    let isOver = false;
    let wake = (): void => {};
    async function poll(): Promise<void> {
      while (!isOver) {
        try {
          view = await viewAfter(view);
          setState({ view, isLost: false });
        } catch (error) {
          if (error instanceof Refused && error.status === 401)
            return isOver ? undefined : onSignedOut(view ? error.message : '');
          setState({ view, isLost: true });
        }
        await new Promise<void>((resolve) => {
          wake = resolve;
          setTimeout(resolve, document.hidden ? HIDDEN_POLL : VISIBLE_POLL);
        });
      }
    }
    // A phone that wakes shows an old frame. It must not pass for a fresh one.
    const onShown = (): void => {
      if (view && Date.now() - view.heard > PATIENCE) setState({ view, isLost: true });
      wake();
    };
    document.addEventListener('visibilitychange', onShown);
    void poll();
    return () => {
      isOver = true;
      document.removeEventListener('visibilitychange', onShown);
    };
  }, []);
  return state;
}
