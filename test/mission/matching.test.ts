import { describe, expect, it } from 'vitest';
import { ANYWHERE, act, go, PICK, pose, rig } from '../support/rig.ts';

const decide = async (grants, action, { terms, ...options } = {}) =>
  (await rig({ allow: [grants].flat(), ...terms }, options)).does(action);
const verdict = async (...args) => {
  const { reason, field } = await decide(...args);
  return field ? `${reason} ${field}` : reason;
};
const wait = (seconds) => act('wait', { seconds });
const drive = (args) => act('drive', args);
const BARE = { site: { places: ['dock', 'bed', 'far'], regions: {} }, state: { at: 'dock' } };
const MIXED = { site: { places: { dock: { x: 1, y: 1, radius: 0.5 }, attic: null } } };

describe('a value meets its constraint, or is denied', () => {
  it.each([
    ['pills', 'pills', 'granted'],
    ['pills', 'syrup', 'value_not_granted object'],
    ['pills', 'Pills', 'value_not_granted object'],
    [['pills', 'syrup'], 'syrup', 'granted'],
    [{ not: 'pills' }, 'syrup', 'granted'],
    [{ not: 'pills' }, 'pills', 'value_not_granted object'],
    [{ not: 'pills' }, 'knife', 'value_not_granted object'],
    [{ from: 'any' }, 'syrup', 'granted'],
    [{ from: 'any' }, 'knife', 'value_not_granted object'],
  ])('object %j against %j', async (object, given, expected) => {
    expect(await verdict(act('pick', { object }), act('pick', { object: given }))).toBe(expected);
  });

  it.each([
    [{ min: 2, max: 5 }, [2, 5], [1.99, 5.01]],
    [{ min: 2 }, [2, 9999], [1]],
    [{ max: 5 }, [0], [6]],
    [{ not: { min: 2, max: 5 } }, [1, 6], [2, 5]],
    [[1, 3], [3], [2]],
  ])('number %j', async (seconds, good, bad) => {
    const { reason } = await rig({ allow: [wait(seconds)] });
    for (const value of good) expect(await reason(wait(value))).toBe('granted');
    for (const value of bad) expect(await reason(wait(value))).toBe('value_not_granted');
  });

  it.each([
    ['bed', ['bed', { x: 12.5, y: 3 }], ['dock', { x: 12.51, y: 3 }, { x: 12, y: 3, frame: 'roof' }, 'nowhere']],
    ['wing', ['bed', 'bed', { x: 15, y: 6 }], ['far', 'far', 'wing', { x: 15.01, y: 6 }]],
    [{ not: 'wing' }, ['far', { x: 16, y: 0 }], ['bed', 'nowhere', { x: 2, y: 2 }]],
    [{ from: 'any' }, ['far', { x: 99, y: 99 }], ['nowhere', 'wing']],
    [
      ['dock', { x: 7, y: 2 }, { x: 8, y: 2, yaw: 1 }],
      ['dock', { x: 7, y: 2, yaw: 3 }, { x: 8, y: 2, yaw: 1 }],
      ['bed', { x: 7.01, y: 2 }, { x: 8, y: 2 }],
    ],
  ])('place %j', async (to, good, bad) => {
    const { reason } = await rig({ allow: [go(to)] });
    for (const value of good) expect(await reason(go(value)), JSON.stringify(value)).toBe('granted');
    for (const value of bad) expect(await reason(go(value)), JSON.stringify(value)).toBe('value_not_granted');
  });

  it('cannot tell that a point is not at a place without coordinates', async () => {
    expect(await verdict(go({ not: 'far' }), go({ x: 1, y: 1 }), BARE)).toBe('value_not_granted to');
    expect(await verdict(go({ not: 'far' }), go('bed'), BARE)).toBe('granted');
    expect(await verdict(go({ not: 'wing' }), go('attic'), MIXED)).toBe('value_not_granted to');
    expect(await verdict(go({ not: ['wing', 'dock'] }), go('attic'), MIXED)).toBe('value_not_granted to');
    expect(await verdict(go({ not: 'dock' }), go('attic'), MIXED)).toBe('granted');
  });

  it('checks each waypoint, and each argument against its own constraint', async () => {
    const grant = go('far', { via: 'wing' });
    expect(await verdict(grant, go('far', { via: ['dock', { x: 2, y: 2 }] }))).toBe('granted');
    expect(await verdict(grant, go('far', { via: ['dock', 'far'] }))).toBe('value_not_granted via');
    const open = go('far', { via: { from: 'any' } });
    expect(await verdict(open, go('far', { via: ['dock', 'nowhere'] }))).toBe('value_not_granted via');
  });

  it('takes any object where the site lists none', async () => {
    expect(
      await verdict(act('pick', { object: { from: 'any' } }), act('pick', { object: 'knife' }), {
        site: { objects: undefined },
      }),
    ).toBe('granted');
  });
});

describe('arguments', () => {
  it('never skips a constraint because its argument was left out', async () => {
    expect(await verdict(go('bed', { speed: { max: 0.3 } }), go('bed'))).toBe('value_not_granted speed');
    expect(await verdict(act('grip', { force: { max: 5 } }), act('grip'))).toBe('value_not_granted force');
    for (const onto of ['bed', { from: 'any' }, { not: 'bed' }]) {
      expect(await verdict(act('place', { object: 'pills', onto }), act('place', { object: 'pills' }))).toBe(
        'value_not_granted onto',
      );
    }
    expect(await verdict(go('bed', { speed: { not: 1 } }), go('bed'))).toBe('value_not_granted speed');
  });

  it('denies one that the grant does not name, unless it is limited or at its default', async () => {
    expect(await verdict(go('bed'), go('bed', { speed: 0.1 }))).toBe('argument_not_granted speed');
    expect(await verdict(go('bed'), go('bed', { via: ['dock'] }))).toBe('argument_not_granted via');
    expect(await verdict(go('bed'), go('bed', { via: [] }))).toBe('granted');
    expect(await verdict(act('grip'), act('grip', { force: 10 }))).toBe('granted');
    expect(await verdict(act('grip'), act('grip', { force: 9 }))).toBe('argument_not_granted force');
    expect(await verdict(go('bed'), go('bed', { speed: 0.1 }), { terms: { limits: { speed: 0.6 } } })).toBe('granted');
  });

  it.each([
    [go('bed'), { speed: 0.6 }, {}, { to: 'bed', via: [], speed: 0.6 }],
    [go('bed'), { speed: 0.6 }, { max_speed: 0.4 }, { to: 'bed', via: [], speed: 0.4 }],
    [go('bed'), {}, { max_speed: 0.4 }, { to: 'bed', via: [], speed: 0.4 }],
    [go('bed'), {}, {}, { to: 'bed', via: [] }],
    [act('grip'), { force: 4 }, {}, { force: 4 }],
    [act('grip'), { force: 30 }, {}, { force: 10 }],
    [act('pull'), { force: 4, rate: 9 }, {}, { force: -4, rate: 2 }],
  ])('fills in %j under %j and %j', async (action, limits, safety, args) => {
    const actions = {
      grip: { args: { force: { type: 'number', default: 10 } } },
      pull: { args: { force: { type: 'number', default: -10 }, rate: { type: 'number', optional: true, max: 2 } } },
    };
    const { does, sent } = await rig({ allow: [action], limits }, { site: { safety, actions } });
    await does(action);
    expect(sent[0].args).toStrictEqual(args);
  });

  it.each([
    [act('fly'), 'unknown_action', 'action', 'There is no action "fly".', 0.15],
    [act('constructor'), 'unknown_action', 'action', 'There is no action "constructor".', 0.15],
    [
      go('bed', { tree: 1 }),
      'invalid_argument',
      'tree',
      'navigate has no argument "tree"; it takes speed, to, via.',
      0.05,
    ],
    [go('bed', { 'a\nb': 1 }), 'invalid_argument', 'args', 'navigate has no argument "a\\nb"', 0.05],
    [act('navigate'), 'invalid_argument', 'to', 'The argument to is missing.', 0.15],
    [act('wait'), 'invalid_argument', 'seconds', 'The argument seconds is missing.', 0.05],
    [go(7), 'invalid_argument', 'to', 'must be the name of a place, or {x, y}', 0.15],
    [go({ x: 1, y: 1, w: 1 }), 'invalid_argument', 'to', 'must be the name of a place', 0.15],
    [go('bed', { via: 'dock' }), 'invalid_argument', 'via', 'must be a list of at most 1000 places', 0.15],
    [go('bed', { via: Array(1001).fill('dock') }), 'invalid_argument', 'via', 'at most 1000 places', 0.15],
    [go('bed', { via: [null] }), 'invalid_argument', 'via', 'must be the name of a place', 0.15],
    [go('bed', { speed: -1 }), 'invalid_argument', 'speed', 'must be at least 0', 0.05],
    [go('bed', { speed: Number.NaN }), 'invalid_argument', 'speed', 'must be a number', 0.05],
    [go('bed', { speed: '0.1' }), 'invalid_argument', 'speed', 'must be a number', 0.05],
    [act('grip', { force: 41 }), 'invalid_argument', 'force', 'must be at most 40', 0.05],
    [act('lamp', { lit: 1 }), 'invalid_argument', 'lit', 'must be true or false', 0.05],
    [act('speak', { text: 1 }), 'invalid_argument', 'text', 'must be text', 0.05],
    [act('pick', { object: ['pills'] }), 'invalid_argument', 'object', 'must be a name', 0.15],
    [PICK, 'action_not_granted', 'action', 'The mission does not grant pick.', 0.15],
    [act('lamp', { lit: true }), 'action_not_granted', 'action', 'does not grant lamp', 0.15],
    [act('grip', { force: 40 }), 'action_not_granted', 'action', 'does not grant grip', 0.15],
    [go('bed', { speed: 1 }), 'limit_exceeded', 'speed', 'The mission limits speed to 0.6.', 0.05],
    [
      go('bed', { via: Array(1000).fill('dock') }),
      'argument_not_granted',
      'via',
      'The argument via is not granted.',
      0.15,
    ],
    [go('nowhere'), 'value_not_granted', 'to', 'The mission knows no such place.', 0.15],
  ])('denies %j', async (action, reason, field, message, deviation) => {
    const decision = await decide([ANYWHERE, act('wait')], action, { terms: { limits: { speed: 0.6, seconds: 5 } } });
    expect(decision).toMatchObject({
      decision: 'deny',
      reason,
      field,
      deviation,
      message: expect.stringContaining(message),
    });
    expect(decision.message).toMatch(/ Granted now: navigate\(to: anything\); wait\(\)\.$/);
  });

  it('limits the length of the whole velocity, forwards or backwards', async () => {
    const { reason } = await rig({ allow: [drive({ lateral: { min: -1, max: 1 } })], limits: { speed: 0.5 } });
    expect(await reason(drive({ speed: -0.5 }))).toBe('granted');
    expect(await reason(drive({ speed: -0.51 }))).toBe('limit_exceeded');
    expect(await reason(drive({ speed: 0.3, lateral: 0.4 }))).toBe('granted');
    expect(await reason(drive({ speed: 0.4, lateral: 0.4 }))).toBe('limit_exceeded');
  });

  it('sends signed coordinates, waypoints first, and puts a bare point in the present frame', async () => {
    const { does, sent, gate } = await rig({
      allow: [go({ from: 'any' }, { via: { from: 'any' } }), act('speak', { text: { from: 'any' } })],
    });
    await does(go('bed', { via: [{ x: 2, y: 2 }] }));
    expect(sent[0].targets).toStrictEqual([
      { arg: 'via', point: { x: 2, y: 2 } },
      { arg: 'to', name: 'bed', point: { x: 12, y: 3 }, radius: 0.5 },
    ]);
    gate.link.state(pose(1, 1, { frame: 'roof' }));
    await does(go({ x: 2, y: 2 }));
    await does(go({ x: 2, y: 2, frame: 'map' }));
    await does(act('speak', { text: 'bed' }));
    expect(sent.slice(1).map(({ args }) => args.to?.frame)).toEqual(['roof', 'map', undefined]);
    expect(sent[3].targets).toEqual([]);
  });
});

describe('guards', () => {
  const guarded = (when, state, options) => verdict({ ...PICK, when }, PICK, { state, ...options });

  it.each([
    [{ at: 'bed' }, pose(12.79), 'granted'],
    [{ at: 'bed' }, pose(12.81), 'guard_failed at'],
    [{ at: { not: 'bed' } }, pose(12.79), 'guard_failed at'],
    [{ at: { not: 'bed' } }, pose(12.81), 'granted'],
    [{ at: { not: 'bed' } }, {}, 'state_unknown at'],
    [{ at: 'bed' }, { at: 'bed' }, 'state_unknown at'],
    [{ at: 'wing' }, { at: ['attic', 'wing'] }, 'state_unknown at'],
    [{ at: 'bed' }, { at: 'bed', ...pose(1) }, 'guard_failed at'],
    [{ battery: { min: 0.2 } }, { battery: 0.2 }, 'granted'],
    [{ battery: { min: 0.2 } }, { battery: 0.19 }, 'guard_failed battery'],
    [{ battery: { min: 0.2 } }, {}, 'state_unknown battery'],
    [{ speed: { min: 0.2, max: 0.3 } }, { speed: 0.34 }, 'granted'],
    [{ speed: { min: 0.2, max: 0.3 } }, { speed: 0.16 }, 'granted'],
    [{ speed: { min: 0.2, max: 0.3 } }, { speed: 0.36 }, 'guard_failed speed'],
    [{ speed: 0 }, { speed: 0.05 }, 'granted'],
    [{ speed: [0, 1] }, { speed: 0.97 }, 'granted'],
    [{ speed: 0 }, { speed: 0.06 }, 'guard_failed speed'],
    [{ speed: { not: 0 } }, {}, 'state_unknown speed'],
    [{ door: { not: 'open' } }, { door: 'shut' }, 'granted'],
    [{ door: { not: 'open' } }, {}, 'state_unknown door'],
    [{ door: { not: 'open' } }, { door: ['ajar', 'open'] }, 'guard_failed door'],
    [{ door: { not: 'open' } }, { door: { x: 1, y: 1 } }, 'state_unknown door'],
    [{ load: { not: { max: 3 } } }, { load: 'heavy' }, 'state_unknown load'],
  ])('%j in %j', async (when, state, expected) => {
    expect(await guarded(when, state)).toBe(expected);
  });

  it('reads the reported place where there are no coordinates', async () => {
    expect(await guarded({ at: 'bed' }, { at: 'bed' }, { site: BARE.site })).toBe('granted');
    expect(await guarded({ at: 'bed' }, { at: ['dock', 'bed'], ...pose(1) }, { site: BARE.site })).toBe('granted');
    expect(await guarded({ at: 'bed' }, { at: 'dock' }, { site: BARE.site })).toBe('guard_failed at');
    expect(await guarded({ at: { not: 'bed' } }, pose(1), { site: BARE.site })).toBe('state_unknown at');
    const abilities = { reports: ['at'] };
    expect(await guarded({ at: 'wing' }, { at: 'bed' }, { abilities })).toBe('granted');
    expect(await guarded({ at: { not: 'wing' } }, { at: 'lobby' }, { abilities })).toBe('state_unknown at');
    expect(await guarded({ at: ['dock', 'attic'] }, pose(1, 1), MIXED)).toBe('granted');
    expect(await guarded({ at: ['dock', 'attic'] }, pose(9), MIXED)).toBe('state_unknown at');
    expect(await guarded({ at: ['dock', 'attic'] }, { at: 'attic', ...pose(9) }, MIXED)).toBe('granted');
    expect(await guarded({ at: ['dock', 'attic'] }, { at: 'lobby', ...pose(1, 1) }, MIXED)).toBe('granted');
  });

  it('compares the pose with a signed point', async () => {
    const { gate, reason, token } = await rig();
    const allow = [
      {
        ...PICK,
        when: {
          pose: [
            { x: 0, y: 0 },
            { x: 7, y: 3 },
          ],
        },
      },
      { action: 'wait', args: { seconds: 1 }, when: { at: ['bed', { x: 7, y: 3 }] } },
    ];
    await gate.submit(token({ allow: [PICK, wait(1)] }, { change: { allow } }));
    const at = async (state) => {
      gate.link.state(state);
      return [await reason(PICK), await reason(wait(1))];
    };
    expect(await at(pose(0.3, 0))).toEqual(['granted', 'guard_failed']);
    expect(await at(pose(7.2))).toEqual(['granted', 'granted']);
    expect(await at(pose(12))).toEqual(['guard_failed', 'granted']);
    expect(await at({ pose: null })).toEqual(['state_unknown', 'state_unknown']);
  });

  it('holds a while guard at the start too, and says what it wants', async () => {
    const { message } = await decide(
      { ...PICK, when: { battery: { min: 0.1 } }, while: { at: { not: 'pharmacy' } } },
      PICK,
      { state: { battery: 1, ...pose(4) } },
    );
    expect(message).toBe(
      "The robot's state at must be anything but pharmacy. Granted now: pick(object: pills) when battery: 0.1 or more while at: anything but pharmacy.",
    );
  });

  it('lets missing state pass only where that was signed', async () => {
    const terms = { unenforced: ['battery'] };
    expect(await guarded({ battery: { min: 0.2 } }, {}, { terms })).toBe('granted');
    expect(await guarded({ battery: { min: 0.2 } }, { battery: 0.1 }, { terms })).toBe('guard_failed battery');
  });
});

describe('stay_within', () => {
  const terms = { stay_within: ['wing'], margin: 1, limits: { speed: 1, turn_rate: 1 } };
  const grants = [
    go({ from: 'any' }, { via: { from: 'any' } }),
    PICK,
    act('drive'),
    act('place', { object: 'pills', onto: 'bed' }),
  ];
  const east = (x) => pose(x, 3, { yaw: 0 });

  it.each([
    [east(4), go('bed'), 'granted'],
    [east(4), go('far'), 'outside_region to', 'The argument to must lie within wing.'],
    [east(4), go('bed', { via: ['far'] }), 'outside_region via'],
    [{}, PICK, 'state_unknown pose', "The robot's state pose is missing or stale."],
    [east(15.29), PICK, 'granted'],
    [east(15.31), PICK, 'outside_region pose', 'The robot may only move back within wing.'],
    [east(15.31), act('place', { object: 'pills', onto: 'bed' }), 'outside_region pose'],
    [east(16.29), go('bed'), 'granted'],
    [east(16.31), go('bed'), 'outside_region pose', 'An operator must bring the robot back within wing.'],
    [east(14.5), drive({ speed: 1 }), 'granted'],
    [east(14.6), drive({ speed: 1 }), 'outside_region speed', 'That would take the robot out of wing.'],
    [east(16), drive({ speed: -0.2 }), 'granted'],
    [east(16), drive({ speed: 0.2 }), 'outside_region pose', 'may only move back'],
    [east(16), drive({ speed: 0, turn_rate: 1 }), 'granted'],
    [pose(5, 7, { yaw: 0 }), drive({ speed: 0.2 }), 'outside_region pose'],
  ])('at %j, %j', async (state, action, expected, message = '') => {
    const decision = await decide(grants, action, { terms, state });
    expect([decision.reason, decision.field].filter(Boolean).join(' ')).toBe(expected);
    expect(decision.message).toContain(message);
  });

  it('bounds Nav2’s behaviours as the drives that they amount to', async () => {
    const site = { actions: { back_up: { args: { distance: 'number', speed: 'number' }, motion: true } } };
    const backs = (state) =>
      verdict(act('back_up', { distance: 1 }), act('back_up', { distance: 1, speed: 0.1 }), {
        terms: { ...terms, limits: { speed: 1 } },
        site,
        state,
      });
    expect([await backs(east(16)), await backs(east(0.5))]).toEqual(['granted', 'outside_region speed']);
  });

  it('takes no motion without a target as leading back in', async () => {
    const site = { actions: { wander: { args: {}, motion: true } } };
    const options = { terms: { stay_within: ['wing'] }, site, state: east(15.5) };
    expect(await verdict(act('wander'), act('wander'), options)).toBe('outside_region pose');
  });

  it('bounds a sideways drive, and a robot without coordinates', async () => {
    expect(
      await verdict(drive({ lateral: { max: 1 } }), drive({ speed: 0, lateral: 1 }), { terms, state: pose(5, 5.9) }),
    ).toBe('outside_region speed');
    const bare = { ...BARE, terms: { ...terms, stay_within: ['dock', 'bed'] } };
    expect(await verdict([ANYWHERE, act('drive')], drive({ speed: 1 }), bare)).toBe('granted');
    expect(await verdict([ANYWHERE, act('drive')], go('far'), bare)).toBe('outside_region to');
    expect(await verdict([ANYWHERE, act('drive')], go('bed'), { ...bare, state: { at: 'far' } })).toBe(
      'outside_region pose',
    );
  });
});

describe('a denial', () => {
  it('names the nearest grant, and scores each violated part once', async () => {
    const grants = [
      go('dock', { speed: 0.1, via: 'dock' }),
      { ...go('bed'), when: { battery: { min: 0.5 } } },
      { ...go('bed'), when: { door: 'shut' } },
    ];
    const { does, last } = await rig({ allow: grants, stay_within: ['wing'], limits: { speed: 0.6 } });
    expect(await does(go('bed'))).toMatchObject({ reason: 'state_unknown', field: 'battery', deviation: 0.05 });
    expect(await does(go('far', { speed: 2, via: ['far'] }))).toMatchObject({
      reason: 'value_not_granted',
      field: 'speed',
      deviation: 0.3,
    });
    expect((await last()).violated.sort()).toEqual(['parameter', 'place', 'region']);
  });

  it('gives the foremost of its reasons', async () => {
    const grant = { ...go('bed'), when: { battery: { min: 0.5 } } };
    const options = { terms: { limits: { speed: 0.6 } }, state: { battery: 0.1 } };
    expect(await verdict(grant, go('bed', { speed: 2 }), options)).toBe('limit_exceeded speed');
  });

  it('keeps its advice short', async () => {
    const allow = [
      act('speak', { text: [...'abcdefghij'] }),
      go({ x: 1, y: 2 }),
      wait({ min: 1, max: 2 }),
      act('sense', { sensor: { from: ['operator', 'state'] } }),
      act('lamp', { lit: true }),
      act('grip'),
      wait(9),
    ];
    expect((await decide(allow, PICK)).message).toBe(
      'The mission does not grant pick. Granted now: speak(text: a or b or c or d or e or f or g or h or 2 more); navigate(to: {"x":1,"y":2}); wait(seconds: 1 to 2); sense(sensor: as given by operator or state); lamp(lit: true); and more.',
    );
    expect((await decide(act('speak', { text: [...'abcdefgh'] }), PICK)).message).toContain('g or h).');
  });
});
