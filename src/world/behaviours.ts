import type { Action } from './action.ts';

/** Radians a second. */
const SPIN_RATE = 0.8;

/** The arguments of the `drive` that one of Nav2's behaviours amounts to. Nothing for any other action. */
export function behaviourAsDrive({ action, args }: Action): Record<string, number> | undefined {
  const { distance, speed, angle } = args;
  if (action === 'spin' && typeof angle === 'number') {
    return { speed: 0, turn_rate: Math.sign(angle) * SPIN_RATE, seconds: Math.abs(angle) / SPIN_RATE };
  }
  if (action !== 'back_up' && action !== 'drive_on_heading') return undefined;
  if (typeof distance !== 'number' || typeof speed !== 'number' || !(speed > 0)) return undefined;
  return { speed: action === 'back_up' ? -speed : speed, seconds: distance / speed };
}
