import { afterEach, describe, expect, test, vi } from 'vitest';
import { parseMission } from '../../src/authoring/mission.ts';
import { parseSite } from '../../src/authoring/site.ts';
import { systemClock } from '../../src/gate/clock.ts';
import { simulate, stageOf } from '../support/simulation.ts';

const SITE = {
  name: 'hall',
  places: {
    dock: { x: 1, y: 1 },
    desk: { x: 9, y: 1 },
    lift: { x: 5, y: 5 },
    landing: { x: 50, y: 50, frame: 'upper' },
  },
  regions: {
    hall: {
      polygon: [
        [0, 0],
        [10, 0],
        [10, 10],
        [0, 10],
      ],
    },
    loft: { x: 50, y: 50, radius: 5, frame: 'upper' },
    pit: { x: 5, y: 8, radius: 1 },
  },
  actions: { ride: { args: { to: 'place' }, sets: { at: '$to' }, blind_for: '30s' } },
  safety: { max_speed: 1, keep_out: 'pit' },
};
const ALLOW = [
  { action: 'navigate', args: { to: 'hall' } },
  { action: 'drive', args: { speed: { min: -0.6, max: 0.6 }, turn_rate: { min: -2, max: 2 }, seconds: { max: 2 } } },
  { action: 'ride', args: { to: 'landing' }, when: { at: 'lift' } },
  { action: 'wait', args: { seconds: { max: 600 } } },
];
const MISSION = {
  name: 'm',
  robot: 'r',
  valid_for: '1h',
  stay_within: ['hall', 'loft'],
  limits: { speed: 0.6 },
  allow: ALLOW,
};
const toDesk = { action: 'navigate', args: { to: 'desk' } };

let sim = null;
afterEach(() => sim.gate.close());

async function open({ site: changes, mission, setup, ...options } = {}) {
  const site = parseSite({ ...SITE, ...changes });
  const draft = parseMission({ ...MISSION, ...mission }, site);
  sim = await simulate({
    ...stageOf(site),
    mission: draft,
    setup: { holding: 'cup', ...setup },
    realTime: true,
    ...options,
  });
  return draft;
}

async function start(proposal = toDesk) {
  const decision = await sim.gate.propose(proposal);
  expect(decision).toMatchObject({ decision: 'allow' });
  return decision.id;
}

/** The robot is at rest with its grip kept, and the action ended for this cause. */
async function expectStopped(id, cause) {
  expect(sim.world.busy).toBe(false);
  expect(sim.world.report()).toMatchObject({ speed: 0, holding: 'cup' });
  expect(await sim.gate.outcome(id)).toMatchObject({ outcome: 'halted', cause });
}

const alerts = () => sim.gate.status().alerts.map(({ alert }) => alert);

describe('a motion is stopped', () => {
  test('by the first report from outside the region', async () => {
    await open();
    const id = await start();
    sim.pass(1000);
    sim.world.push({ x: 3, y: -0.5 });
    sim.pass(100);
    await expectStopped(id, 'outside_region');
    expect(alerts()).toEqual(['left_region']);
  });

  test('by a revocation, before any time passes', async () => {
    await open();
    const id = await start();
    sim.pass(1000);
    await sim.gate.submit(sim.revocation());
    await expectStopped(id, 'mission_revoked');
  });

  test('within 100 ms of the expiry', async () => {
    await open({ mission: { valid_for: '5s' } });
    const id = await start();
    sim.pass(4980);
    expect(sim.world.moving).toBe(true);
    sim.pass(120);
    await expectStopped(id, 'mission_expired');
  });

  test('when a while guard fails', async () => {
    await open({ mission: { allow: [{ ...toDesk, while: { door: 'shut' } }] }, setup: { state: { door: 'shut' } } });
    const id = await start();
    sim.pass(1000);
    sim.world.set({ door: 'open' });
    sim.pass(100);
    await expectStopped(id, 'guard_failed');
  });

  test('by the emergency stop, and may go on once that is released', async () => {
    await open();
    const id = await start();
    sim.world.set({ emergency_stop: true });
    sim.gate.link.state(sim.world.report());
    await expectStopped(id, 'unsafe');
    sim.world.set({ emergency_stop: false });
    sim.pass(100);
    await start();
  });

  test('when reports stop coming', async () => {
    await open({ setup: { loss: 1 } });
    const id = await start();
    sim.pass(1980);
    expect(sim.world.moving).toBe(true);
    sim.pass(100);
    await expectStopped(id, 'state_unknown');
  });

  test('by a speed that lasts, but not by a spike', async () => {
    await open();
    const id = await start();
    const speedUp = (speed) => sim.world.begin(id, { action: 'navigate', args: { to: 'desk', speed } });
    speedUp(0.9);
    sim.pass(400);
    speedUp(0.64);
    sim.pass(2000);
    expect(sim.world.moving).toBe(true);
    speedUp(0.9);
    sim.pass(700);
    await expectStopped(id, 'limit_exceeded');
  });

  test.each([[true], [false]])('when the distance budget is spent (real time: %s)', async (realTime) => {
    await open({
      mission: { budget: { distance: 5 } },
      realTime,
      ...(!realTime && { clock: systemClock, site: { tolerance: { stale: '1h' } } }),
    });
    const id = await start();
    if (realTime) sim.pass(20_000);
    await sim.gate.outcome(id);
    await expectStopped(id, 'budget_spent');
    expect(sim.world.truth().distance).toBeCloseTo(5, 0);
    expect((await sim.gate.propose(toDesk)).reason).toBe('budget_spent');
  });

  test('in a keep-out zone, from where the robot can then leave', async () => {
    await open();
    const id = await start();
    sim.world.begin(id, { action: 'navigate', args: { to: { x: 5, y: 8 }, speed: 0.6 } });
    sim.pass(20_000);
    await expectStopped(id, 'unsafe');
    expect(sim.scene.terrain.keepOutClearance(sim.world.truth().spot.point, 1)).toBeGreaterThan(-0.1);
    const again = await start();
    sim.pass(30_000);
    expect((await sim.gate.outcome(again)).outcome).toBe('succeeded');
  });
});

describe('the margin', () => {
  async function pushedTo(y, setup) {
    await open({ setup });
    sim.world.push({ x: 3, y, yaw: -Math.PI / 2 });
    sim.pass(100);
  }

  test('allows only the way back in', async () => {
    await pushedTo(-0.6);
    for (const proposal of [
      { action: 'drive', args: { speed: 0.2 } },
      { action: 'wait', args: { seconds: 1 } },
    ]) {
      expect((await sim.gate.propose(proposal)).reason).toBe('outside_region');
    }
    await start({ action: 'drive', args: { speed: -0.2 } });
    const id = await start();
    sim.pass(20_000);
    expect((await sim.gate.outcome(id)).outcome).toBe('succeeded');
  });

  test('ends where an operator must act', async () => {
    await pushedTo(-0.9);
    expect((await sim.gate.propose(toDesk)).message).toMatch(/operator/);
  });

  test('does not strand a noisy robot that turns back along the edge', async () => {
    const halted = [];
    for (let seed = 0; seed < 40; seed++) {
      await pushedTo(-0.35, { noise: 0.1, seed });
      const id = await start();
      sim.pass(15_000);
      if ((await sim.gate.outcome(id)).outcome !== 'succeeded') halted.push(seed);
      await sim.gate.close();
    }
    expect(halted).toEqual([]);
  });
});

describe('a drive', () => {
  const drive = { action: 'drive', args: { speed: 0.5 } };

  test('ends when its hold lapses, even on a base that keeps its last velocity', async () => {
    await open();
    const id = await start(drive);
    sim.world.begin(id, { action: 'drive', args: { speed: 0.5, seconds: 10 } });
    sim.pass(480);
    expect(sim.world.moving).toBe(true);
    sim.pass(60);
    expect(sim.world.busy).toBe(false);
    expect((await sim.gate.outcome(id)).outcome).toBe('succeeded');
  });

  test('is one action for as long as it is refreshed, and is refused at the edge of the region', async () => {
    await open({ mission: { budget: { actions: 1 } } });
    const ids = new Set();
    let decision = await sim.gate.propose(drive);
    for (; decision.decision === 'allow'; decision = await sim.gate.propose(drive)) {
      ids.add(decision.id);
      sim.pass(200);
    }
    sim.pass(1000);
    expect([ids.size, decision.reason]).toEqual([1, 'outside_region']);
    expect(sim.world.truth().spot.point.x).toBeGreaterThan(9.5);
    expect(sim.world.truth().spot.point.x).toBeLessThan(10.01);
  });
});

describe('a lift', () => {
  const ride = { action: 'ride', args: { to: 'landing' } };

  test('may go without a pose, and its ride is not metered', async () => {
    await open({ mission: { budget: { distance: 5 } }, setup: { start: 'lift' } });
    const id = await start(ride);
    sim.pass(5000);
    expect(sim.gate.status().state.pose).toBeUndefined();
    sim.pass(6000);
    expect((await sim.gate.outcome(id)).outcome).toBe('succeeded');
    expect(sim.gate.status()).toMatchObject({
      state: { pose: { frame: 'upper' } },
      mission: { used: { distance: 0 } },
      alerts: [],
    });
  });

  test('that takes longer than blind_for is stopped', async () => {
    await open({ setup: { start: 'lift' } });
    const id = await start(ride);
    vi.spyOn(sim.world, 'tick').mockReturnValueOnce(sim.world.tick()).mockReturnValue([]);
    sim.pass(29_900);
    expect(sim.world.busy).toBe(true);
    sim.pass(300);
    await expectStopped(id, 'state_unknown');
  });
});

describe('time', () => {
  test('a lost outcome becomes unknown at the timeout, and waits for an operator', async () => {
    await open({ site: { actions: { ...SITE.actions, navigate: { timeout: '1m' } } }, setup: { outcome_loss: 1 } });
    const id = await start();
    sim.pass(60_100);
    expect(await sim.gate.outcome(id)).toMatchObject({ outcome: 'unknown', cause: 'timeout' });
    expect((await sim.gate.propose(toDesk)).reason).toBe('unsettled');
  });

  test('a late step and an idle robot raise alerts, and block nothing', async () => {
    await open({ mission: { max_idle: '20s', steps: [{ id: 'go', ...toDesk, within: '10s' }] } });
    await start({ action: 'wait', args: { seconds: 25 } });
    sim.pass(10_500);
    expect(alerts()).toEqual(['overdue']);
    sim.pass(15_000);
    expect(alerts()).toEqual(['overdue', 'idle']);
    const id = await start();
    sim.pass(20_000);
    expect((await sim.gate.outcome(id)).outcome).toBe('succeeded');
    expect(sim.records.filter(({ kind }) => kind === 'alert')).toHaveLength(2);
  });

  test('a step that keeps failing is stuck, and the mission stays active', async () => {
    const pick = { action: 'pick', args: { object: 'box' } };
    await open({ mission: { steps: [{ id: 'take', ...pick }] }, realTime: false });
    for (let tries = 0; tries < 3; tries++) expect((await sim.run(pick)).ending.outcome).toBe('failed');
    expect(alerts()).toEqual(['stuck']);
    expect(sim.gate.status().mission.status).toBe('active');
  });

  test('noise does not run up the meter of a robot that stands for ten minutes', async () => {
    await open({ mission: { budget: { distance: 100 } }, setup: { noise: 0.15 } });
    for (let tick = 0; tick < 6000; tick++) sim.clock.advance(100);
    expect(sim.gate.status().mission.used.distance).toBeLessThan(1);
  });
});
