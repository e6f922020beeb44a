import { setImmediate as turn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { ANSWERS_A_TURN, Turnstile } from '../../../src/frontends/http/turnstile.ts';

test('a few answers leave at once, and the rest in order, a few in each turn', async () => {
  const turnstile = new Turnstile();
  const left = [];
  const all = Array.from({ length: 3 * ANSWERS_A_TURN + 2 }, (_, at) => at);
  for (const at of all.slice(0, -1)) turnstile.pass(() => left.push(at));
  expect(left).toHaveLength(ANSWERS_A_TURN);
  await turn();
  turnstile.pass(() => left.push(all.at(-1)));
  expect(left).toHaveLength(2 * ANSWERS_A_TURN);
  for (let turns = 0; turns < 3; turns++) await turn();
  expect(left).toEqual(all);
  turnstile.pass(() => left.push('next'));
  expect(left.at(-1)).toBe('next');
});
