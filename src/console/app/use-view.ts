import type { Frame, Line, Plan, Spot } from '../wire.ts';
import { call } from './api.ts';
import { PATIENCE, type Polled, usePoll } from './use-poll.ts';

/** Milliseconds. */
const PERIOD = 150;
const KEPT_LINES = 40;

/** All frames so far, added up. */
export interface View {
  readonly frame: Frame;
  readonly plan: Plan;
  readonly trail: readonly Spot[];
  /** Newest first. Those that need attention are also kept apart, so that a stream of others cannot push them out. */
  readonly lines: readonly Line[];
  readonly problems: readonly Line[];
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
  };
}

export const useView = (onSignedOut: (why: string) => void): Polled<View> => usePoll(viewAfter, PERIOD, onSignedOut);
