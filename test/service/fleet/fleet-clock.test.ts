import { expect, it } from 'vitest';
import { SetClock } from '../../../src/gate/clock.ts';
import { FleetClocks, SLOT } from '../../../src/service/fleet/fleet-clock.ts';

it('calls each gate once, never early and less than a slot late, unless it has cancelled', () => {
  const base = new SetClock(0);
  const clocks = new FleetClocks(base);
  const late = new Map();
  base.advance(3);
  for (let delay = 0; delay < 60; delay++) {
    const cancel = clocks
      .next()
      .after(delay, () => late.set(delay, late.has(delay) ? Number.NaN : base.steady() - 3 - delay));
    if (delay % 3 === 0 || delay > 40) for (const _ of ['once', 'again']) cancel();
  }
  for (let time = 0; time < 100; time++) base.advance(1);
  expect([...late.keys()]).toEqual(Array.from({ length: 41 }, (_, delay) => delay).filter((delay) => delay % 3 > 0));
  for (const by of late.values()) expect(by >= 0 && by < SLOT).toBe(true);
});

it('holds no timer once every call is cancelled', () => {
  const base = new SetClock(0);
  let timers = 0;
  const counting = { wall: () => 0, steady: () => base.steady(), after: () => ++timers && (() => timers--) };
  const clock = new FleetClocks(counting).next();
  const cancels = [1001, 1002, 5000].map((delay) => clock.after(delay, () => {}));
  expect(timers).toBe(2);
  for (const cancel of cancels) cancel();
  expect(timers).toBe(0);
});
