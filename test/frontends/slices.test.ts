import { expect, onTestFinished, test, vi } from 'vitest';
import { inSlices } from '../../src/frontends/slices.ts';

test('long jobs get one short slice in a turn between them, and finish whole', async () => {
  let [time, turns, isOn] = [0, 0, true];
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => time);
  onTestFinished(() => clock.mockRestore());
  const count = () => isOn && ++turns && setImmediate(count);
  const spent = new Map();
  function* job() {
    for (let item = 0; item < 21; item++) {
      time++;
      spent.set(turns, (spent.get(turns) ?? 0) + 1);
      yield item;
    }
  }
  count();
  const results = await Promise.all([inSlices(job()), inSlices(job()), inSlices(job())]);
  isOn = false;
  expect(results).toEqual(Array(3).fill([...Array(21).keys()]));
  expect(Math.max(...spent.values())).toBe(2);
});

test('a job that throws holds up no other', async () => {
  const broken = { [Symbol.iterator]: () => ({ next: () => JSON.parse('{') }) };
  const [first, second] = await Promise.allSettled([inSlices(broken), inSlices([1])]);
  expect([first.status, second]).toEqual(['rejected', { status: 'fulfilled', value: [1] }]);
});
