import { describe, expect, it, vi } from 'vitest';
import { SetClock, systemClock } from '../../src/gate/clock.ts';

describe('clocks', () => {
  it('a set clock runs due timers once, in order, whatever the date', () => {
    const clock = new SetClock(1000);
    const ran = [];
    clock.after(20, () => ran.push('late'));
    clock.after(10, () => ran.push('early') && cancel());
    const cancel = clock.after(15, () => ran.push('cancelled'));
    clock.after(21, () => ran.push('not yet'));
    clock.advance(20);
    clock.set(5);
    clock.advance(0);
    expect([ran, clock.wall(), clock.steady()]).toEqual([['early', 'late'], 5, 20]);
  });

  it('the system clock tells the date, and cancels a timer', async () => {
    const cancelled = vi.fn();
    const [steady, date] = [systemClock.steady(), Date.now()];
    systemClock.after(1, cancelled)();
    await new Promise((done) => systemClock.after(5, done));
    expect([cancelled.mock.calls, systemClock.steady() > steady]).toEqual([[], true]);
    expect(systemClock.wall()).toBeGreaterThanOrEqual(date);
    expect(systemClock.wall()).toBeLessThanOrEqual(Date.now());
  });
});
