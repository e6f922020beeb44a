import { describe, expect, it } from 'vitest';
import { authorize } from '../../src/mission/authorize.ts';
import { explain } from '../../src/mission/explain.ts';
import { fill } from '../../src/mission/fill.ts';
import { policyOf } from '../../src/mission/policy.ts';
import { ANYWHERE, act, CAMERA, go, MINUTE, PICK, pose, rig, START } from '../support/rig.ts';

const PLACE = act('place', { object: 'pills' });
const WAIT = act('wait', { seconds: 1 });
const steps = [
  { id: 'fetch', ...PICK },
  { id: 'give', ...PLACE },
];
const said = async (it, action, outcome) => {
  const { reason, field, message, deviation } = await it.does(action, outcome);
  return [reason, field, message.split(' Granted now')[0], deviation];
};

describe('steps', () => {
  it('succeed once, in order, and then the mission grants nothing', async () => {
    const r = await rig({ steps, allow: [WAIT] });
    expect(await said(r, PLACE)).toEqual(['step_not_open', 'step', 'The step give waits for fetch.', 0.05]);
    expect(await said(r, PICK)).toEqual(['granted', null, 'The mission grants it.', 0]);
    expect(await said(r, PICK)).toEqual(['step_not_open', 'step', 'The step fetch is done or under way.', 0.05]);
    await r.does(PLACE);
    expect(await said(r, WAIT)).toEqual([
      'mission_completed',
      'mission',
      'The mission is completed. Only stop is granted.',
      0.2,
    ]);
    expect(r.told()).toEqual(['send pick', 'send place']);
  });

  it('wait for all of their after list', async () => {
    const r = await rig({
      steps: [steps[0], { ...steps[1], after: [] }, { id: 'home', ...go('dock'), after: ['fetch', 'give'] }],
    });
    await r.does(PLACE);
    expect((await said(r, go('dock')))[2]).toBe('The step home waits for fetch and give.');
    await r.does(PICK);
    expect(await r.reason(go('dock'))).toBe('granted');
  });

  it('spend a try on a failure or a planner’s stop, and none on a halt', async () => {
    const r = await rig({ steps: [{ ...steps[0], attempts: 2 }] });
    await r.does(PICK, 'halted');
    await r.does(PICK, 'failed');
    expect(r.alerts()).toEqual([]);
    await r.gate.propose(PICK);
    r.gate.stop();
    expect(await r.does(PICK)).toMatchObject({
      reason: 'grant_spent',
      field: 'step',
      deviation: 0.05,
      message: 'The step fetch has no tries left. Nothing but stop is granted now.',
    });
    expect(r.gate.status()).toMatchObject({
      mission: { status: 'active', steps: [{ status: 'stuck', tries_left: 0 }] },
      alerts: [
        {
          alert: 'stuck',
          subject: 'fetch',
          message: 'The step fetch has no tries left. A signed update can give it more.',
          time: START,
        },
      ],
    });
  });

  it('cannot be taken twice at once', async () => {
    const r = await rig({ steps: [{ id: 'look', ...act('sense', { sensor: ['camera', 'lidar'] }) }] });
    const both = await Promise.all([r.gate.propose(CAMERA), r.gate.propose(act('sense', { sensor: 'lidar' }))]);
    expect(both.map(({ reason }) => reason)).toEqual(['granted', 'step_not_open']);
  });

  it('come before standing grants, and those before emergency grants', async () => {
    const site = { emergency: [{ ...go('dock'), when: { battery: { max: 0.15 } } }] };
    const mission = { steps: [{ id: 'home', ...go('dock') }, steps[0]], allow: [WAIT, { ...go('dock'), max_uses: 1 }] };
    const r = await rig(mission, { site, state: { battery: 0.1 } });
    for (let times = 0; times < 3; times++) await r.does(go('dock'));
    expect((await r.log('decision')).map(({ reason, grant }) => `${reason} ${grant}`)).toEqual([
      'granted home',
      'granted allow[1]',
      'emergency allow[0]',
    ]);
    expect(r.gate.status().mission.used.actions).toBe(3);
  });
});

describe('standing grants', () => {
  it('count dispatches, whatever the outcome, and never complete a mission', async () => {
    const r = await rig({ allow: [{ ...WAIT, max_uses: 2 }] });
    await r.does(WAIT, 'failed');
    await r.does(WAIT);
    expect((await said(r, WAIT)).slice(0, 2)).toEqual(['grant_spent', 'max_uses']);
    expect(await r.does(WAIT)).toMatchObject({
      deviation: 0.05,
      message: expect.stringContaining('granted 2 times, and all are used'),
    });
    expect(r.gate.status().mission.status).toBe('active');
  });

  it('open after steps, and close once all of their until list is done', async () => {
    const r = await rig({
      steps: [...steps, { id: 'home', ...go('dock') }],
      allow: [
        { ...WAIT, after: ['fetch'] },
        { ...CAMERA, until: ['fetch', 'give'] },
      ],
    });
    expect(await said(r, WAIT)).toEqual(['step_not_open', 'step', 'That is granted only after fetch.', 0.05]);
    await r.does(PICK);
    expect([await r.reason(WAIT), await r.reason(CAMERA)]).toEqual(['granted', 'granted']);
    await r.does(PLACE);
    expect(await said(r, CAMERA)).toEqual([
      'step_not_open',
      'step',
      'That was granted only until fetch and give.',
      0.05,
    ]);
  });
});

describe('budgets and time', () => {
  it('count allowed actions, and no stop or denial', async () => {
    const r = await rig({ allow: [WAIT], budget: { actions: 2 } });
    await r.does(WAIT);
    await r.does(PICK);
    await r.does(act('stop'));
    expect(await r.reason(WAIT)).toBe('granted');
    expect(await said(r, WAIT)).toEqual(['budget_spent', 'actions', "The mission's budget of actions is used.", 0.05]);
  });

  it('meter distance from poses, and then deny only motion', async () => {
    const r = await rig({ allow: [ANYWHERE, PICK], budget: { distance: 3 } });
    r.gate.link.state(pose(6.9));
    expect(await r.reason(go('bed'))).toBe('granted');
    r.gate.link.state(pose(7));
    expect(await said(r, go('bed'))).toEqual([
      'budget_spent',
      'distance',
      "The mission's 3 m of travel are used.",
      0.05,
    ]);
    expect(await r.reason(PICK)).toBe('granted');
    r.gate.link.state({ pose: null });
    expect((await said(r, go('bed'))).slice(0, 2)).toEqual(['state_unknown', 'pose']);
  });

  it('grant from the start up to, and not at, the expiry', async () => {
    const r = await rig({ allow: [WAIT], starts: new Date(START + MINUTE).toISOString() });
    expect(await said(r, WAIT)).toEqual(['mission_not_started', 'mission', 'The mission has not started yet.', 0.2]);
    r.clock.advance(MINUTE);
    expect(await r.reason(WAIT)).toBe('granted');
    r.clock.advance(30 * MINUTE - 1);
    expect(await r.reason(WAIT)).toBe('granted');
    r.clock.advance(1);
    expect(await r.reason(WAIT)).toBe('mission_expired');
  });

  it('expire in the pure check too, with no gate to end the mission', async () => {
    const { mission, progress } = (await rig({ allow: [WAIT] })).gate.mission();
    const policy = policyOf(mission);
    const at = (now) => ({ action: fill(policy, WAIT, {}), given: WAIT.args, state: {}, now, progress, answers: [] });
    expect(authorize(policy, at(mission.expires - 1))?.index).toBe(0);
    expect(authorize(policy, at(mission.expires))).toBeUndefined();
    expect(explain(policy, at(mission.expires)).violations.map(({ reason }) => reason)).toEqual(['mission_expired']);
  });

  it('allow nothing but stop and emergencies without a mission', async () => {
    const r = await rig(undefined, {
      site: { emergency: [{ ...go('dock'), when: { battery: { max: 0.15 } } }] },
      state: { battery: 0.5 },
    });
    expect(await said(r, go('dock'))).toEqual([
      'no_mission',
      'mission',
      'No mission is active. Only stop is granted.',
      0.2,
    ]);
    expect(await r.reason(act('stop'))).toBe('stop');
    r.gate.link.state({ battery: 0.1 });
    expect(await r.does(go('dock'))).toMatchObject({ reason: 'emergency', message: 'An emergency grant allows it.' });
    expect(await r.reason(go('bed'))).toBe('no_mission');
  });
});

describe('an update', () => {
  it('keeps what unchanged grants have spent, wherever they move', async () => {
    const once = { ...WAIT, max_uses: 1 };
    const r = await rig({ steps, allow: [once, once, { ...CAMERA, max_uses: 1 }], budget: { actions: 9 } });
    for (const action of [PICK, WAIT, CAMERA]) await r.does(action);
    await r.does(PLACE, 'failed');
    const allow = [{ ...CAMERA, max_uses: 1, while: { at: 'wing' } }, once, once];
    await r.activate({ steps: [{ id: 'home', ...go('dock') }, ...steps], allow }, { version: 2 });
    const { mission } = r.gate.status();
    expect(mission.steps.map(({ status, tries_left }) => `${status} ${tries_left}`)).toEqual([
      'open 3',
      'done 3',
      'open 2',
    ]);
    expect(mission.used.actions).toBe(4);
    expect([await r.reason(CAMERA), await r.reason(WAIT), await r.reason(WAIT)]).toEqual([
      'granted',
      'granted',
      'grant_spent',
    ]);
  });

  it.each([[{ id: 'again' }], [{ args: { object: 'syrup' } }], [{ when: { at: 'wing' } }], [{ action: 'place' }]])(
    'reopens a step changed by %j',
    async (change) => {
      const r = await rig({ steps });
      await r.does(PICK);
      await r.activate({ steps: [{ ...steps[0], ...change }, steps[1]] }, { version: 2 });
      expect(r.gate.status().mission.steps[0].status).toBe('open');
    },
  );

  it('completes a mission that has no step left', async () => {
    const r = await rig({ steps });
    await r.does(PICK);
    await r.activate({ steps: [steps[0]] }, { version: 2 });
    expect(r.gate.status().mission.status).toBe('completed');
  });
});
