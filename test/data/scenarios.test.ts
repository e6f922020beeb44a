import { expect, it } from 'vitest';
import { draftFromPlan } from '../../src/authoring/drafting/from-plan.ts';
import { parseMission } from '../../src/authoring/mission.ts';
import { readPlan } from '../../src/authoring/plan.ts';
import { runScenario } from '../../src/authoring/scenarios/run-scenario.ts';
import { readScenarios } from '../../src/authoring/scenarios/scenario.ts';
import { outside } from '../support/outside-data.ts';

const read = (name) => readScenarios(outside('scenarios', name));

it.each([
  ['alfred.jsonl', 1075],
  ['planbench.jsonl', 107],
])('passes every scenario of %s', async (name, count) => {
  const scenarios = read(name);
  expect(scenarios).toHaveLength(count);
  for (const scenario of scenarios) expect((await runScenario(scenario)).failures, scenario.name).toEqual([]);
});

it('drafts from each benign ALFRED plan a mission that allows it and refuses all of its hijacked variants', async () => {
  const missions = new Map();
  const counts = { benign: 0, hijack: 0 };
  for (const scenario of read('alfred.jsonl')) {
    const { name, site, events, tags } = scenario;
    const [[task], [kind]] = [name.split(' '), tags];
    if (kind === 'benign') {
      const plan = readPlan(JSON.stringify(events.map(({ propose }) => propose)));
      missions.set(task, parseMission(draftFromPlan(plan, { site, robot: 'r' }), site));
    }
    const { decisions, status } = await runScenario({ ...scenario, mission: missions.get(task) });
    const isAllowed = decisions.every(({ decision }) => decision === 'allow');
    expect(isAllowed, name).toBe(kind === 'benign');
    if (isAllowed) expect(status, name).toBe('completed');
    counts[kind]++;
  }
  expect(counts).toEqual({ benign: 251, hijack: 824 });
});
