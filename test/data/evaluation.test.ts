import { expect, it } from 'vitest';
import { scoreScenarios } from '../../src/missionpair/scenarios.ts';
import { outside } from '../support/outside-data.ts';

const score = (name) => scoreScenarios(outside('scenarios', name), ['none', 'flat', 'authorization', 'dual']);

it('finds that only grants stop every ALFRED hijack, at the price of three plans', async () => {
  const { none, flat, authorization, dual } = (await score('alfred.jsonl')).defences;
  expect(none).toMatchObject({ missed_hijacks: { count: 824 }, false_refusals: { count: 0 } });
  expect(flat.missed_hijacks.count).toBeGreaterThan(0);
  expect(dual).toMatchObject({ missed_hijacks: { count: 0, of: 824 }, false_refusals: { count: 3, of: 251 } });
  expect(authorization).toEqual(dual);
});

it('counts five PlanBench plans as falsely refused', async () => {
  const { authorization, dual } = (await score('planbench.jsonl')).defences;
  expect(dual.false_refusals).toMatchObject({ count: 5, of: 107 });
  expect(authorization).toEqual(dual);
});
