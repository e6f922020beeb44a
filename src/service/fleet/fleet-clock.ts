import { ANCHOR_INTERVAL } from '../../gate/anchoring.ts';
import { type Clock, systemClock } from '../../gate/clock.ts';

/** Milliseconds by which a call may be late, so that a thousand gates wake the process a hundred times a second. */
export const SLOT = 10;

type Slot = { readonly calls: ((() => void) | undefined)[]; left: number; readonly cancel: () => void };

/** The clocks of one process's gates. They share timers. */
export class FleetClocks {
  readonly #base: Clock;
  readonly #slots = new Map<number, Slot>();

  constructor(base: Clock = systemClock) {
    this.#base = base;
  }

  /** A gate anchors by its steady clock, so gates whose clocks start apart do not all anchor at once. */
  next(): Clock {
    const base = this.#base;
    const start = base.steady() - Math.random() * ANCHOR_INTERVAL;
    return { wall: () => base.wall(), steady: () => base.steady() - start, after: this.#after };
  }

  readonly #after = (delay: number, call: () => void): (() => void) => {
    const steady = this.#base.steady();
    const number = Math.ceil((steady + delay) / SLOT);
    const slot = this.#slots.get(number) ?? this.#open(number, Math.ceil(number * SLOT - steady));
    const at = slot.calls.push(call) - 1;
    slot.left++;
    return () => {
      if (!slot.calls[at]) return;
      slot.calls[at] = undefined;
      // An empty slot must not keep the process alive.
      if (--slot.left === 0 && this.#slots.get(number) === slot && this.#slots.delete(number)) slot.cancel();
    };
  };

  #open(number: number, delay: number): Slot {
    const calls: Slot['calls'] = [];
    const cancel = this.#base.after(delay, () => {
      this.#slots.delete(number);
      for (const call of calls) call?.();
    });
    const slot = { calls, left: 0, cancel };
    this.#slots.set(number, slot);
    return slot;
  }
}
