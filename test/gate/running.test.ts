import { describe, expect, it } from 'vitest';
import { PoseTrail } from '../../src/gate/pose-trail.ts';
import { ANYWHERE, act, CAMERA, go, MINUTE, PICK, pose, ROBOT, rig, START, settle } from '../support/rig.ts';

const drive = (speed, more) => act('drive', { speed, ...more });
const SPEAK = act('speak', { text: { from: 'any' } });
const ALL = {
  allow: [ANYWHERE, PICK, CAMERA, SPEAK, act('drive'), act('wait'), act('ride', { to: 'bed' })],
  limits: { speed: 0.6, seconds: 60 },
};

/** Starts an action, and returns a function that says why it has ended, if it has. */
async function started(mission, action, options) {
  const r = await rig(mission, options);
  const { id, reason } = await r.gate.propose(action);
  expect(reason).toBe('granted');
  r.told();
  const ended = async () => (r.running().includes(action.action) ? undefined : (await r.gate.outcome(id)).cause);
  return { ...r, id, ended, report: r.gate.link.state, message: async () => (await r.gate.outcome(id)).message };
}

describe('one action runs at a time', () => {
  it('denies another as busy, lets concurrent ones by, and takes a repeat as no change', async () => {
    const r = await started(ALL, PICK);
    expect(await r.gate.propose(go('bed'))).toMatchObject({
      reason: 'busy',
      deviation: 0,
      message: 'The robot is busy with pick. Wait for it to end, or stop it.',
    });
    expect(await r.gate.propose(PICK)).toMatchObject({
      decision: 'allow',
      reason: 'already_running',
      id: r.id,
      message: 'That action is already running.',
    });
    for (let line = 1; line < 16; line++) await r.gate.propose(act('speak', { text: `${line}` }));
    expect([r.sent.length, await r.reason(CAMERA)]).toEqual([16, 'busy']);
    r.gate.link.outcome(r.id, 'succeeded');
    expect(await r.reason(go('bed'))).toBe('granted');
  });

  it('lets a motion replace a motion, at the cost of a try', async () => {
    const r = await started(
      { ...ALL, steps: [{ id: 'there', ...go('bed'), attempts: 2 }], allow: ALL.allow.slice(1) },
      go('bed'),
    );
    expect(await r.reason(PICK)).toBe('busy');
    await r.does(CAMERA);
    const second = await r.gate.propose(go('bed', { speed: 0.1 }));
    expect(r.sent.map(({ replaces }) => replaces)).toEqual([undefined, undefined, r.id]);
    expect(await r.gate.outcome(r.id)).toEqual({ outcome: 'cancelled', cause: 'replaced' });
    expect(await r.reason(go('bed', { speed: 0.2 }))).toBe('grant_spent');
    await r.gate.propose(drive(0.1));
    expect([r.sent.at(-1).replaces, r.told()]).toEqual([second.id, ['send sense', 'send navigate', 'send drive']]);
  });

  it('keeps the first outcome, and takes none for an action that was not sent', async () => {
    const r = await rig({ steps: [{ id: 'fetch', ...PICK }] });
    r.store.hold();
    const decision = r.gate.propose(PICK);
    r.gate.link.outcome(r.gate.status().running[0].id, 'succeeded');
    await r.store.release();
    const { id } = await decision;
    const endings = [r.gate.outcome(id), r.gate.outcome(id)];
    r.gate.link.outcome(id, 'failed', 'slipped');
    r.gate.link.outcome(id, 'succeeded');
    for (const ending of endings)
      expect(await ending).toEqual({ outcome: 'failed', cause: 'robot', message: 'slipped' });
    expect(await r.gate.outcome(999)).toEqual({
      outcome: 'unknown',
      cause: 'forgotten',
      message: 'No recent action has the id 999.',
    });
  });

  it('takes no other action with the same arguments for a repeat', async () => {
    const r = await started({ allow: [PICK, act('place', PICK.args)] }, PICK);
    expect(await r.reason(act('place', PICK.args))).toBe('busy');
    expect(r.gate.status().mission.granted).toEqual(['pick(object: pills)', 'place(object: pills)']);
  });

  it('stops the robot on an unknown outcome, and on a revocation while nothing runs', async () => {
    const r = await started(ALL, PICK);
    r.gate.link.outcome(r.id, 'unknown');
    expect(r.told()).toEqual(['stop']);
    await r.sign('revocation', { mission: 'm' });
    expect(r.told()).toEqual(['stop']);
  });

  it('remembers only recent endings', async () => {
    const r = await rig(ALL);
    const ids = [];
    for (let times = 0; times < 257; times++) ids.push((await r.does(PICK)).id);
    await r.gate.propose(PICK);
    expect([(await r.gate.outcome(ids[0])).cause, (await r.gate.outcome(ids[1])).cause]).toEqual([
      'forgotten',
      'robot',
    ]);
  });

  it('stops a sensor when the mission completes', async () => {
    const r = await started({ steps: [{ id: 'fetch', ...PICK }], allow: [CAMERA] }, CAMERA);
    await r.does(PICK);
    expect([await r.ended(), r.told()]).toEqual(['mission_completed', ['send pick', 'stop']]);
  });
});

describe('drive and wait', () => {
  it('count a stream as one action, check each refresh, and send zero when the hold lapses', async () => {
    const r = await started(
      { allow: [CAMERA, { ...act('drive'), max_uses: 1 }], limits: { speed: 0.6 }, budget: { actions: 1 } },
      drive(0.5),
    );
    r.clock.advance(400);
    expect(await r.gate.propose(drive(0.5))).toMatchObject({ reason: 'granted', id: r.id });
    expect(await r.gate.propose(drive(0.4))).toMatchObject({ reason: 'granted', id: r.id });
    expect(await r.reason(drive(0.7))).toBe('limit_exceeded');
    r.clock.advance(480);
    expect([r.told(), r.sent.at(-1).replaces, r.gate.status().running[0].args.speed]).toEqual([
      ['send drive', 'send drive'],
      undefined,
      0.4,
    ]);
    r.clock.advance(20);
    expect(r.told()).toEqual(['stop']);
    expect(await r.gate.outcome(r.id)).toEqual({ outcome: 'succeeded', cause: 'elapsed' });
    expect(await r.reason(drive(0.5))).toBe('grant_spent');
  });

  it('lapse under an emergency grant too, when the clock is set back', async () => {
    const r = await rig(undefined, {
      site: { emergency: [{ ...drive(0.1), when: { alarm: true } }] },
      state: { alarm: true },
    });
    await r.gate.propose(drive(0.1));
    r.clock.set(0);
    r.clock.advance(500);
    expect([r.told(), r.running()]).toEqual([['send drive', 'stop'], []]);
  });

  it('start a new stream under another grant, and leave a sensor running', async () => {
    const r = await started({ allow: [drive(0.1), drive(0.2), CAMERA] }, drive(0.1));
    await r.gate.propose(CAMERA);
    await r.gate.propose(drive(0.1));
    const { id } = await r.gate.propose(drive(0.2));
    expect(r.sent.at(-1)).toMatchObject({ id, replaces: r.id });
    r.clock.advance(500);
    expect([r.told().at(-1), r.running(), r.gate.status().running[0].args]).toEqual([
      `cancel ${id}`,
      ['sense'],
      CAMERA.args,
    ]);
  });

  it('do not keep the last velocity while a refresh waits for the disk', async () => {
    const r = await started(ALL, drive(0.5));
    r.store.hold();
    r.clock.advance(300);
    const refresh = r.gate.propose(drive(0.4));
    r.clock.advance(180);
    expect(r.told()).toEqual([]);
    r.clock.advance(20);
    r.clock.advance(20);
    expect(r.told()).toEqual([`cancel ${r.id}`]);
    await r.store.release();
    expect([(await refresh).decision, r.told()]).toEqual(['allow', ['send drive']]);
  });

  it('never count as done before the robot has them', async () => {
    const r = await rig(ALL);
    r.store.hold();
    const decision = r.gate.propose(act('wait', { seconds: 1 }));
    r.clock.advance(2000);
    await r.store.release();
    r.clock.advance(20);
    expect(r.told()).toEqual(['send wait', `cancel ${(await decision).id}`]);
  });

  it('take an all-zero drive, however it is dressed, as a stop', async () => {
    const r = await rig();
    for (const stop of [drive(0, { lateral: 0, turn_rate: 0, junk: 1 }), { action: 'stop', args: 7, why: 'x' }]) {
      expect(await r.gate.propose(stop)).toEqual({
        decision: 'allow',
        reason: 'stop',
        field: null,
        message: 'The robot was told to stop.',
        deviation: 0,
        provenance: {},
        record: (await r.last()).seq,
      });
    }
    expect([r.told(), await r.last()]).toMatchObject([['stop', 'stop'], { kind: 'stop', by: 'planner' }]);
    expect(await r.reason(drive(0, { turn_rate: 1 }))).toBe('no_mission');
  });
});

describe('an unknown outcome', () => {
  const STEP = { steps: [{ id: 'ride', ...act('ride', { to: 'bed' }) }], allow: [PICK] };
  const settles = (r, id, outcome, gate = 'gate-1') => r.sign('settlement', { robot: ROBOT, gate, id, outcome });

  it('follows a timeout, and blocks all but emergencies until an operator settles it', async () => {
    const site = { emergency: [{ ...go('dock'), when: { at: 'wing' } }] };
    const r = await started(STEP, act('ride', { to: 'bed' }), { site });
    r.clock.advance(MINUTE - 20);
    expect(await r.ended()).toBeUndefined();
    r.clock.advance(20);
    expect([r.told(), await r.ended()]).toEqual([['stop'], 'timeout']);
    expect(await r.does(PICK)).toMatchObject({
      reason: 'unsettled',
      message: expect.stringContaining('an operator must settle'),
    });
    expect(await r.reason(go('far'))).toBe('unsettled');
    expect(await r.reason(go('dock'), 'unknown')).toBe('emergency');
    const [first, second] = r.gate.status().unsettled;
    expect(r.gate.status().alerts[0].message).toBe(
      `Nobody knows how action ${r.id} (ride) ended. An operator must settle it.`,
    );
    expect((await settles(r, r.id, 'succeeded', 'gate-2')).message).toBe(`This gate has no unsettled action ${r.id}.`);
    expect((await settles(r, 1, 'succeeded')).reason).toBe('not_applicable');
    expect((await settles(r, first.id, 'succeeded')).message).toBe(`Action ${r.id} is settled as succeeded.`);
    expect([r.gate.status().mission.status, r.alerts()]).toEqual(['completed', [`unsettled ${second.id}`]]);
    expect(r.gate.status().unsettled).toEqual([second]);
  });

  it('follows a crash: the robot is stopped, and nothing is sent again', async () => {
    const r = await started(STEP, act('ride', { to: 'bed' }));
    const next = await r.restart();
    expect(new Set(next.told())).toEqual(new Set(['stop']));
    expect((await next.log()).slice(-3)).toMatchObject([
      { kind: 'start' },
      { outcome: 'unknown', cause: 'restart' },
      { kind: 'alert' },
    ]);
    await next.activate(
      {
        steps: [
          { id: 'first', ...PICK },
          { ...STEP.steps[0], after: [] },
        ],
      },
      { version: 2 },
    );
    await settles(next, r.id, 'failed');
    expect(next.gate.status().mission.steps[1]).toMatchObject({ status: 'open', tries_left: 2 });
  });

  it.each([
    [ALL, drive(0.1), 0],
    [ALL, act('wait', { seconds: 5 }), 0],
    [ALL, CAMERA, 0],
    [ALL, PICK, 1],
    [{ steps: [{ id: 'look', ...CAMERA }] }, CAMERA, 1],
    [{ steps: [{ id: 'fetch', ...PICK }], allow: [CAMERA] }, CAMERA, 0],
  ])('needs settling only where it leaves doubt (%#)', async (mission, action, count) => {
    expect((await (await started(mission, action)).restart()).gate.status().unsettled).toHaveLength(count);
  });

  it.each([
    ['throws', () => JSON.parse('')],
    ['rejects', async () => JSON.parse('')],
  ])('follows a driver that %s', async (_, send) => {
    const r = await rig(ALL, { driver: { send } });
    const { id } = await r.gate.propose(PICK);
    expect(await r.gate.outcome(id)).toMatchObject({
      outcome: 'unknown',
      cause: 'driver_error',
      message: expect.stringContaining('JSON'),
    });
    expect(r.told()).toEqual(['stop']);
  });

  it.each(['stop', 'cancel'])('halts when the driver fails to %s a robot that was acting', async (call) => {
    const r = await rig(ALL, { driver: { [call]: () => Promise.reject(new Error('no link')) } });
    await settle();
    expect(r.gate.status().halt).toBeNull();
    await r.gate.propose(act('wait', { seconds: 1 }));
    if (call === 'stop') r.gate.stop();
    r.clock.advance(1000);
    await settle();
    expect(r.gate.status().halt.message).toBe('The driver could not stop the robot: no link');
  });
});

describe('authority is checked while the robot moves', () => {
  const INSIDE = { ...ALL, stay_within: ['wing'], margin: 1 };

  it('stops at the expiry, not at a hold’s later end', async () => {
    const r = await started({ ...ALL, valid_for: '2s' }, drive(0.1, { seconds: 3 }));
    r.clock.advance(5000);
    expect([r.told(), await r.ended()]).toEqual([['stop'], 'mission_expired']);
  });

  it.each([
    ['a hold lapses', ALL, drive(0.5, { seconds: 0.237 }), {}, 237, 1],
    ['a short hold lapses', ALL, drive(0.5, { seconds: 0.013 }), {}, 13, 1],
    ['the pose goes stale', INSIDE, go('bed'), { site: { tolerance: { stale: '1234ms' } } }, 1234, 2],
    ['the mission expires', { ...ALL, valid_for: '1234ms' }, go('bed'), {}, 1234, 1],
    [
      'too high a speed has lasted',
      ALL,
      go('bed'),
      { site: { tolerance: { for: '130ms' } }, state: { speed: 0.9 } },
      130,
      20,
    ],
  ])('stops with no report when %s, and not a tick later', async (_, mission, action, options, due, late) => {
    const r = await started(mission, action, options);
    let time = 0;
    for (; r.told().length === 0 && time < 2000; time++) r.clock.advance(1);
    expect(time).toBeGreaterThanOrEqual(due);
    expect(time).toBeLessThanOrEqual(due + late);
  });

  it('stops in the very update that leaves the region, and raises one alert', async () => {
    const r = await started(INSIDE, go('bed'));
    r.report(pose(15.29));
    expect(r.told()).toEqual([]);
    r.report(pose(15.31));
    expect([r.told()[0], await r.ended(), await r.message()]).toEqual([
      'stop',
      'outside_region',
      'The robot left wing.',
    ]);
    for (const x of [15.2, 15.4, 15.5]) r.report(pose(x));
    expect([r.told(), r.gate.status().alerts]).toMatchObject([
      [],
      [{ alert: 'left_region', subject: ROBOT, message: "The robot left its mission's region." }],
    ]);
    await r.gate.propose(go('bed'));
    expect(r.alerts()).toEqual([]);
  });

  it('stops a robot that is pushed out while idle, but not one on an emergency', async () => {
    const r = await rig(INSIDE, {
      site: { emergency: [{ ...go('far'), when: { alarm: true } }] },
      state: { alarm: true, ...pose(4) },
    });
    r.gate.link.state(pose(4));
    await r.gate.propose(go('far'));
    r.gate.link.state(pose(19));
    expect(r.told()).toEqual(['send navigate']);
    r.gate.link.outcome(r.sent[0].id, 'succeeded');
    r.gate.link.state(pose(19));
    expect(r.told()).toEqual([]);
    for (const x of [4, 15.2, 19]) r.gate.link.state(pose(x));
    expect([r.told(), await r.last('stop')]).toMatchObject([['stop'], { by: 'gate' }]);
  });

  it.each([
    [[16.29, 15.5, 14.9, 15.9], undefined],
    [[16.31], 'outside_region'],
    [[14.9, 14, 15.31], 'outside_region'],
    [[14.9, 14.4, 15.31], undefined],
  ])('lets it come back from the margin by way of %j', async (path, cause) => {
    const r = await started(INSIDE, go('bed'), { state: pose(16) });
    for (const x of path) r.report(pose(x));
    expect(await r.ended()).toBe(cause);
  });

  it('ends only the action whose while guard fails', async () => {
    const r = await started({ allow: [ANYWHERE, { ...CAMERA, while: { at: 'pharmacy' } }] }, CAMERA);
    await r.gate.propose(go('bed'));
    r.report(pose(6));
    expect([r.told(), await r.ended(), r.running()]).toEqual([
      ['send navigate', `cancel ${r.id}`],
      'guard_failed',
      ['navigate'],
    ]);
  });

  it.each([
    [ALL, 0.6],
    [{ allow: [go('bed', { speed: { max: 0.3 } })], limits: { speed: 0.6 } }, 0.3],
    [{ allow: [go('bed', { speed: { min: 0.1 } })], limits: { speed: 0.6 } }, 0.6],
  ])('stops a speed above the limit once it has lasted (%#)', async (mission, limit) => {
    const r = await started(mission, go('bed', { speed: 0.2 }));
    for (const [speed, time] of [
      [limit + 0.04, 900],
      [limit + 0.06, 480],
      [0, 0],
      [-limit - 0.06, 480],
    ]) {
      r.report({ speed });
      r.clock.advance(time);
    }
    expect(await r.ended()).toBeUndefined();
    r.clock.advance(20);
    expect([await r.ended(), await r.message()]).toEqual([
      'limit_exceeded',
      `The robot went faster than ${limit} m/s.`,
    ]);
  });

  it('stops it sooner once the robot has gone far, and bounds only motions by their own grant', async () => {
    const r = await started(ALL, go('bed'));
    await r.gate.propose(CAMERA);
    for (const x of [4, 5.59]) r.report({ speed: 2, ...pose(x) });
    expect(await r.ended()).toBeUndefined();
    r.report(pose(5.61));
    expect(await r.ended()).toBe('limit_exceeded');
    r.clock.advance(1000);
    expect([await r.ended(), r.running()]).toEqual(['limit_exceeded', ['sense']]);

    const reversing = await started({ allow: [drive({ min: -1, max: 0.2 })] }, drive(-1));
    const sideways = await started(
      { allow: [drive({ max: 0.2 }, { lateral: { max: 1 } })] },
      drive(0.1, { lateral: 1 }),
    );
    for (const each of [reversing, sideways]) {
      for (const x of [4, 9]) each.report({ speed: 1, ...pose(x) });
      expect(await each.ended()).toBeUndefined();
    }
  });

  it('stops when the distance is used, and remembers it across a crash', async () => {
    const r = await started({ ...ALL, budget: { distance: 8 } }, go('far'));
    await r.gate.propose(CAMERA);
    for (const x of [8.9, 9.6]) {
      r.report(pose(x));
      r.clock.advance(250);
    }
    expect((await r.log('meter')).map(({ distance }) => distance)).toEqual([5.6]);
    r.report(pose(12));
    expect([await r.ended(), r.running()]).toEqual(['budget_spent', ['sense']]);
    r.gate.stop();
    const next = await r.restart();
    next.gate.link.state(pose(5));
    expect([await next.reason(go('bed')), next.gate.status().mission.used.distance]).toEqual(['budget_spent', 9]);
  });

  it.each([
    [ALL, { pose: null }, "The robot's state pose was lost."],
    [ALL, { speed: null }, "The robot's state speed was lost."],
    [INSIDE, { pose: null }, "The robot's state pose is missing or stale."],
    [{ ...ALL, budget: { distance: 9 } }, { pose: null }, "The robot's state pose is missing or stale."],
  ])('stops a motion when state is lost (%#)', async (mission, loss, message) => {
    const r = await started(mission, go('bed'), { state: { speed: 0, ...pose(4) } });
    r.report(loss);
    expect([r.told(), await r.ended(), await r.message()]).toEqual([['stop'], 'state_unknown', message]);
  });

  it('does not miss state that nothing needed', async () => {
    const picking = await started(ALL, PICK, { state: { speed: 0, ...pose(4) } });
    picking.report({ pose: null, speed: null });
    const unlimited = await started({ allow: [ANYWHERE] }, go('bed'), { state: { speed: 0 } });
    unlimited.report({ speed: null });
    expect([await picking.ended(), await unlimited.ended()]).toEqual([undefined, undefined]);
  });

  it('takes state as lost once it is stale', async () => {
    const r = await started(INSIDE, go('bed'), { site: { tolerance: { stale: '2s' } } });
    r.clock.advance(2000);
    expect(r.told()).toEqual([]);
    r.clock.advance(20);
    expect(r.told()).toEqual(['stop']);
  });

  it('excuses a missing pose, and nothing else, for blind_for', async () => {
    const mission = {
      ...INSIDE,
      allow: [{ ...act('ride', { to: 'bed' }), while: { at: 'wing', door: 'shut' } }],
      limits: {},
      budget: { distance: 99 },
    };
    const options = { state: { door: 'shut', ...pose(4) } };
    const [long, open, gone] = await Promise.all(
      [1, 2, 3].map(() => started(mission, act('ride', { to: 'bed' }), options)),
    );
    long.clock.advance(9000);
    long.report({ pose: null });
    long.clock.advance(10_000);
    expect(await long.ended()).toBeUndefined();
    long.clock.advance(20);
    open.report({ pose: null, door: null });
    gone.report(pose(50));
    expect([await long.ended(), await open.ended(), await gone.ended()]).toEqual([
      'state_unknown',
      'state_unknown',
      'guard_failed',
    ]);
  });

  it('asks the safety rules on each update, about the latest refresh', async () => {
    const watch = ({ args }, { near, shaky, broken }) => {
      if (broken) throw new Error('no sensor');
      if (shaky) return { message: 'shaky', measured: true };
      return near && args.speed > 0.3 ? { message: 'too near' } : undefined;
    };
    const safety = { rules: ['own'], ceilings: () => ({}), check: () => undefined, watch };
    const [near, shaky, broken] = await Promise.all(
      [1, 2, 3].map(() => started(ALL, drive(0.1, { seconds: 5 }), { safety })),
    );
    near.report({ near: true });
    await near.gate.propose(drive(0.5));
    shaky.report({ shaky: true });
    expect(await shaky.ended()).toBeUndefined();
    shaky.clock.advance(500);
    broken.report({ broken: true });
    expect(
      await Promise.all([near, shaky, broken].map(async (r) => `${await r.ended()}: ${await r.message()}`)),
    ).toEqual(['unsafe: too near', 'unsafe: shaky', 'unsafe: A safety rule failed: "no sensor".']);
    expect(near.told()).toEqual(['stop']);
  });
});

describe('navigation that reports no outcome', () => {
  const abilities = { untilArrival: ['navigate'] };
  const ROUTES = { allow: [go({ from: 'any' }, { via: { from: 'any' } })] };

  it.each([
    [go('bed'), [pose(11.5)], 'arrived'],
    [go('bed'), [pose(11.4)], undefined],
    [go('bed'), [{ speed: -0.1, ...pose(12) }], undefined],
    [go('bed'), [{ speed: 0.05, ...pose(12) }], 'arrived'],
    [go({ x: 8, y: 3 }), [pose(7.8, 3, { yaw: 2 })], 'arrived'],
    [go({ x: 8, y: 3, yaw: 3.1 }), [pose(8, 3, { yaw: -3.1 })], 'arrived'],
    [go({ x: 8, y: 3, yaw: 1 }), [pose(8, 3, { yaw: -1 })], undefined],
    [go({ x: 8, y: 3, yaw: 1 }), [pose(8)], 'arrived'],
    [go('pharmacy'), [pose(4)], 'arrived'],
    [go('pharmacy', { via: ['bed'] }), [pose(4)], undefined],
    [go('pharmacy', { via: ['bed'] }), [pose(12), pose(4)], 'arrived'],
  ])('%j after %j', async (action, reports, cause) => {
    const r = await started(ROUTES, action, { abilities });
    for (const report of reports) r.report(report);
    expect(await r.ended()).toBe(cause);
    if (cause) expect([(await r.gate.outcome(r.id)).outcome, r.told()]).toEqual(['succeeded', [`cancel ${r.id}`]]);
  });

  it('arrives by name without coordinates, and only for the motions that the driver lists', async () => {
    const bare = await started(ROUTES, go('bed'), {
      abilities,
      site: { places: ['bed', 'dock'] },
      state: { at: 'dock' },
    });
    bare.report({ at: 'dock' });
    expect(await bare.ended()).toBeUndefined();
    bare.report({ at: 'bed' });
    const riding = await started(ALL, act('ride', { to: 'bed' }), { abilities });
    riding.report(pose(12));
    expect([await bare.ended(), await riding.ended()]).toEqual(['arrived', undefined]);
  });
});

describe('delays', () => {
  const steps = [
    { id: 'fetch', ...PICK, within: '1m' },
    { id: 'home', ...go('dock'), within: '2m' },
    { id: 'look', ...CAMERA, after: [], within: '1m' },
  ];

  it('raise an alert once a step is overdue from its opening, and block nothing', async () => {
    const r = await rig({ steps });
    expect(r.gate.status().mission.steps).toEqual([
      { id: 'fetch', grant: 'pick(object: pills)', status: 'open', tries_left: 3, due: START + MINUTE },
      { id: 'home', grant: 'navigate(to: dock)', status: 'waiting', tries_left: 3 },
      expect.anything(),
    ]);
    r.clock.advance(MINUTE);
    expect(r.alerts()).toEqual([]);
    r.clock.advance(4 * MINUTE);
    expect((await r.last('alert')).message).toBe('The step look is overdue.');
    await r.does(PICK, 'failed');
    const { id } = await r.gate.propose(PICK);
    expect([r.alerts(), r.gate.status().mission.steps[0].status]).toEqual([
      ['overdue fetch', 'overdue look'],
      'running',
    ]);
    r.gate.link.outcome(id, 'succeeded');
    expect([r.alerts(), r.gate.status().mission.steps.map(({ due }) => due)]).toEqual([
      ['overdue look'],
      [undefined, START + 7 * MINUTE, START + MINUTE],
    ]);
    await r.sign('revocation', { mission: 'm' });
    expect([r.alerts(), r.gate.status().mission.granted]).toEqual([[], []]);
  });

  it('count waiting as idle, and nothing else', async () => {
    const r = await started({ ...ALL, max_idle: '1m' }, PICK);
    r.clock.advance(2 * MINUTE);
    r.gate.link.outcome(r.id, 'succeeded');
    r.clock.advance(MINUTE);
    expect(r.alerts()).toEqual([]);
    await r.does(act('wait', { seconds: 1 }));
    await r.gate.propose(act('wait', { seconds: 9 }));
    r.clock.advance(1);
    expect(r.gate.status().alerts).toMatchObject([
      { alert: 'idle', subject: 'm', message: expect.stringContaining('nothing for 60 s') },
    ]);
    await r.does(CAMERA);
    expect(r.alerts()).toEqual([]);
  });
});

describe('trusted state', () => {
  it('is inferred on success, only where the robot does not report it', async () => {
    const mission = { allow: [ANYWHERE, PICK, act('place', { object: 'pills' }), drive(0.1)] };
    const r = await rig(mission, { abilities: { reports: [] }, state: {} });
    const state = () => r.gate.status().state;
    await r.does(go('bed'));
    await r.does(PICK);
    await r.does(act('place', { object: 'pills' }), 'failed');
    expect(state()).toEqual({ at: 'bed', holding: 'pills' });
    await r.does(act('place', { object: 'pills' }));
    await r.does(go('dock'), 'failed');
    expect(state()).toStrictEqual({ holding: 'none' });
    for (const away of [go({ x: 1, y: 1 }), drive(0.1)]) {
      await r.does(go('bed'));
      await r.does(away);
      expect(state()).toStrictEqual({ holding: 'none' });
    }

    const posed = await rig(mission, { abilities: { reports: ['pose'] } });
    await posed.does(go('bed'));
    await posed.does(PICK);
    expect(posed.gate.status().state).toEqual({ holding: 'pills', ...pose(4) });
  });

  it('leaves a bounded trail, for drawings', async () => {
    const { gate } = await rig();
    for (const x of [4.1, 5, 6]) gate.link.state(pose(x));
    expect(gate.trail(1)).toEqual({ poses: [pose(5).pose, pose(6).pose], next: 3 });
    const trail = new PoseTrail(0.5);
    for (let x = 0; x <= 20_000; x++) trail.add({ x, y: 0 });
    expect([trail.since().poses.length, trail.since(20_000)]).toEqual([
      10_001,
      { poses: [{ x: 20_000, y: 0 }], next: 20_001 },
    ]);
  });

  it('takes all of a report or none of it', async () => {
    const { gate } = await rig(undefined, { state: { battery: 1 } });
    expect(() => gate.link.state({ door: 'shut', battery: 55 })).toThrow("The robot's state battery cannot be 55: ");
    expect(() => gate.link.state({ 'a b': 1 })).toThrow('"a b" cannot be a key');
    expect(() => gate.link.state(pose(Number.NaN))).toThrow('pose cannot be');
    const many = Object.fromEntries(Array.from({ length: 128 }, (_, key) => [`k${key}`, key]));
    expect(() => gate.link.state(many)).toThrow('at most 128 keys');
    expect(gate.status().state).toEqual({ battery: 1 });
    gate.link.state({ battery: null });
    gate.link.state(many);
    gate.link.state(many);
    expect(gate.status().state).toEqual(many);
  });

  it('goes stale by the stricter of the site and the token', async () => {
    const r = await rig();
    await r.activate(ALL, { change: { tolerance: { ...r.site.tolerance, stale: 1000 } } });
    r.clock.advance(600);
    r.gate.link.state({ battery: 1 });
    r.clock.advance(401);
    expect(r.gate.status().state).toEqual({ battery: 1 });
    await r.sign('revocation', { mission: 'm' });
    expect(r.gate.status().state).toEqual({ battery: 1, ...pose(4) });
  });

  it('meters neither noise, nor a change of floor, nor an earlier mission’s travel', async () => {
    const r = await rig();
    r.gate.link.state(pose(10));
    await r.activate(ALL);
    const used = () => r.gate.status().mission.used.distance;
    for (const x of [10.5, 9.5, 10.5, 10]) r.gate.link.state(pose(x));
    for (const x of [11, 9, 10]) r.gate.link.state({ speed: 0, ...pose(x) });
    expect(used()).toBe(0);
    for (const x of [11, 10, 10.5]) r.gate.link.state({ speed: -1, ...pose(x) });
    r.gate.link.state(pose(50, 50, { frame: 'roof' }));
    expect(used()).toBe(2.5);
    await r.sign('revocation', { mission: 'm' });
    await r.activate(ALL, { id: 'next' });
    r.gate.link.state(pose(51, 50, { frame: 'roof' }));
    expect(used()).toBe(1);
  });
});
