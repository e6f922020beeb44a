import { expect, test } from 'vitest';
import { stepWindow } from '../../src/authoring/step-window.ts';

test.each([
  [0, [1, 2, 3, 4]],
  [5, [4, 5, 6, 7]],
  [9, [7, 8, 9, 10]],
  [10, [7, 8, 9, 10]],
])('with %i of ten steps done, it shows %j', (done, numbers) => {
  const steps = Array.from({ length: 10 }, (_, index) => ({ status: index < done ? 'done' : 'waiting' }));
  expect(stepWindow(steps, 4).map(({ number }) => number)).toEqual(numbers);
});
