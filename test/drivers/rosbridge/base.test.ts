import { expect, onTestFinished, test, vi } from 'vitest';
import { Base } from '../../../src/drivers/rosbridge/base.ts';

/** A base that has just connected, to a rosbridge that may not yet have found the one action server. */
async function connected() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const stops = { deliver: vi.fn(), publish: vi.fn() };
  const base = new Base({ names: { cmd_vel: '/cmd_vel' } }, [{ kind: 'action', name: '/go' }], stops);
  base.connect({ velocityType: 'Twist', velocityMessage: (velocity) => velocity, commands: { send() {} } });
  await base.swept;
  const told = () => ({ zeros: stops.publish.mock.calls.length, cancels: stops.deliver.mock.calls.length });
  return { base, told };
}

test('a robot that is left alone is stopped twice more after a connection', async () => {
  const { base, told } = await connected();
  await vi.advanceTimersByTimeAsync(10_000);
  base.release();
  await base.swept;
  expect(told()).toEqual({ zeros: 3, cancels: 3 });
});

test('old goals are cancelled again while a velocity is held, which gets no zero', async () => {
  const { base, told } = await connected();
  base.hold(1, { speed: 0.1 });
  await vi.advanceTimersByTimeAsync(10_000);
  expect(told()).toEqual({ zeros: 1, cancels: 3 });
});

test('old goals are cancelled once more before a new one, and never after it', async () => {
  const { base, told } = await connected();
  base.release();
  await base.swept;
  expect(told().cancels).toBe(2);
  await vi.advanceTimersByTimeAsync(10_000);
  expect(told()).toEqual({ zeros: 1, cancels: 2 });
});
