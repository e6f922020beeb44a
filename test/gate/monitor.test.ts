import { describe, expect, it } from 'vitest';
import { ANYWHERE, act, CAMERA, go, PICK, pose, ROBOT, rig } from '../support/rig.ts';
import { ALL, drive, started } from './started.ts';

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
