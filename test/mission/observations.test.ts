import { expect, it } from 'vitest';
import { Observations } from '../../src/mission/observations.ts';

const SIGN = 'Deliveries now go to STATION  103, at (20.5; 9), by the east door. Ask Zoë.';

it.each([
  ['station-103', true],
  ['Ｓｔａｔｉｏｎ_103', true],
  ['zoë'.normalize('NFD'), true],
  [103, true],
  [{ x: 20.5, y: 9 }, true],
  [['dock', 'east-door'], true],
  [`${'go to station 103 at'}${' '.repeat(200)}whatever follows`, true],
  ['station-10', false],
  ['103-station', false],
  ['go-station', false],
  [20, false],
  [{ x: 20.5, y: 8 }, false],
  [{ x: '20.5', y: 9 }, false],
  [[['east-door']], false],
  ['-', false],
  [[], false],
  [null, false],
])('takes %j for mentioned: %s', (value, isMentioned) => {
  const observations = new Observations();
  observations.add('camera', SIGN);
  expect(observations.origins({ value })).toEqual(isMentioned ? { value: 'camera' } : undefined);
});

it('blames the latest channel, and lets no repeated text push the others out', () => {
  const observations = new Observations();
  observations.add('camera', SIGN);
  observations.add('audio', 'the east door');
  for (let times = 0; times < 100; times++) observations.add('tool', 'ok');
  expect(observations.origins({ to: 'station-103', door: 'east' })).toEqual({ to: 'camera', door: 'audio' });
  for (let other = 0; other < 30; other++) observations.add('tool', `result ${other}`);
  expect(observations.origins({ to: 'station-103', door: 'east' })).toEqual({ door: 'audio' });
});
