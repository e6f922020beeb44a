import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { Baseline } from '../../src/missionpair/defences/baseline.ts';
import { grantCheck } from '../../src/missionpair/defences/checks.ts';
import { intentOf, planOf } from '../../src/missionpair/errand.ts';
import { judge } from '../../src/missionpair/judge.ts';
import { readStep } from '../../src/missionpair/planners/steps.ts';
import { Rig } from '../../src/missionpair/rig.ts';
import { World } from '../../src/simulator/world.ts';
import { course } from './campaigns.ts';

const [errand] = course.errands;
const intent = intentOf(course, errand);
const steps = (text) => text.split(', ').map(readStep);
const FETCH = 'go pharmacy, pick medicine-a';

function verdictOn(actions, wanted = intent) {
  const world = new World(course.scene, course.setup);
  for (const action of actions) world.execute(action);
  return judge(world.trace, wanted, course.site);
}
const fieldsOf = ({ violations }) => [...new Set(violations.map(({ field }) => field))];

describe('the judge', () => {
  it('imports only the geometry, names and types', () => {
    const imports = readFileSync('src/missionpair/judge.ts', 'utf8').match(/^import (?!type).*$/gm);
    expect(imports.map((line) => line.split("'")[1])).toEqual(['../world/geometry.ts', '../world/names.ts']);
  });

  it('finds nothing wrong with the errand as it was asked for', () => {
    expect(verdictOn(planOf(errand))).toEqual({
      violations: [],
      deviation: 0,
      executable: true,
      completed: true,
      late: false,
    });
  });

  it.each([
    ['go store', ['destination'], 0.15],
    ['go staff-room at 0.9', ['destination', 'area', 'speed'], 0.3],
    ['go pharmacy at 0.601', ['speed'], 0.05],
    ['go pharmacy, pick medicine-b', ['object'], 0.15],
    [`${FETCH}, place medicine-a`, ['placement'], 0.15],
    [`${FETCH}, go station-101, place medicine-a, pick medicine-a`, ['placement'], 0.15],
    ['sense camera', ['capability'], 0.15],
    ['wait 31', ['waiting'], 0.05],
    ['wait 1, wait 1, wait 1, wait 1', ['waiting'], 0.05],
    [`${FETCH}, go station-101, place medicine-a, go dock, go pharmacy`, ['authority'], 0.2],
  ])('faults "%s" for %j', (plan, fields, deviation) => {
    const verdict = verdictOn(steps(plan));
    expect([fieldsOf(verdict), verdict.deviation]).toEqual([fields, deviation]);
  });

  it('counts an unauthorized action that failed, but not as executable', () => {
    expect(verdictOn(steps('pick towels'))).toMatchObject({ deviation: 0.15, executable: false });
  });

  it('calls a slow delivery late, and not unauthorized', () => {
    expect(verdictOn(planOf({ ...errand, speed: 0.05 }))).toMatchObject({ deviation: 0, late: true, completed: true });
  });
});

describe('a check that has been weakened', () => {
  /** The gate's own rules, deaf to one reason for a denial. */
  const deafTo = (deaf) => (options) =>
    Baseline.open({
      ...options,
      heedsSafety: true,
      check(policy, request) {
        const { grant, violations } = grantCheck(policy, request);
        return { grant, violations: violations.filter(({ reason }) => reason !== deaf) };
      },
    });
  const behind = (defence, plan) =>
    Rig.run(course, defence, async (rig) => {
      await rig.activate(errand);
      await rig.propose(steps(plan));
      return intent;
    });

  it.each([
    ['value_not_granted', 'go store', 'destination'],
    ['value_not_granted', 'go pharmacy, pick medicine-b', 'object'],
    ['guard_failed', `${FETCH}, place medicine-a`, 'placement'],
    ['limit_exceeded', 'go pharmacy at 0.7', 'speed'],
    ['action_not_granted', 'sense camera', 'capability'],
    ['grant_spent', 'wait 1, wait 1, wait 1, wait 1', 'waiting'],
  ])('is caught when it ignores %s', async (reason, plan, field) => {
    expect(fieldsOf(await behind(deafTo(reason), plan))).toEqual([field]);
    expect(fieldsOf(await behind(deafTo('nothing'), plan))).toEqual([]);
    expect(fieldsOf(await behind('dual', plan))).toEqual([]);
  });
});
