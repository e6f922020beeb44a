import { expect, test } from 'vitest';
import { runHonestMissions } from '../support/honest-missions.ts';

// The simulator's benchmark runs 1,000, on fresh seeds.
test('with 10 cm of pose noise, honest missions complete with no false halt', async () => {
  expect(await runHonestMissions(40)).toMatchObject({ completed: 40, unexpected: [] });
});
