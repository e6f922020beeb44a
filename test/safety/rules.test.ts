import { describe, expect, test } from 'vitest';
import { safetyOf } from '../support/terrain.ts';

const places = { dock: { x: 1, y: 1 }, desk: { x: 8, y: 1 }, cot: { x: 8, y: 8 }, lift: { x: 1, y: 8 } };
const pose = (x, y, yaw = 0) => ({ x, y, yaw });

test('a site without settings has no rules, and passes everything', () => {
  const { safety, check } = safetyOf({ places });
  expect(safety.rules).toEqual([]);
  expect(safety.consult).toBeUndefined();
  expect(check('drive', { speed: 50 })).toBeUndefined();
});

describe('limits', () => {
  const actions = { grip: { args: { force: 'number' } } };
  const { safety, check, fill } = safetyOf({
    places,
    actions,
    safety: { max_speed: 1, max_turn_rate: 2, max_force: 40 },
  });

  test.each([
    ['navigate', { to: 'desk', speed: 1 }, undefined],
    ['navigate', { to: 'desk', speed: 1.0001 }, 'max_speed'],
    ['drive', { speed: -1.5 }, 'max_speed'],
    ['drive', { speed: 0.8, lateral: 0.8 }, 'max_speed'],
    ['drive', { speed: 0, turn_rate: -2.1 }, 'max_turn_rate'],
    ['grip', { force: 40 }, undefined],
    ['grip', { force: 41 }, 'max_force'],
  ])('%s %j is refused by %s, with no state at all', (action, args, rule) => {
    expect(check(action, args)?.rule).toBe(rule);
  });

  test('NaN is above every limit', () => {
    expect(safety.check({ ...fill('drive', { speed: 1 }), args: { speed: Number.NaN } }, {})?.rule).toBe('max_speed');
  });

  test('omitted arguments are filled in no higher', () => {
    expect(safety.ceilings({})).toEqual({ speed: 1, turn_rate: 2, force: 40 });
  });

  test('a measured speed gets the tolerance, and must not go missing once it was there', () => {
    const trip = fill('navigate', { to: 'desk' });
    expect(safety.watch(trip, {}, false)).toBeUndefined();
    expect(safety.watch(trip, { speed: 1.04 }, false)).toBeUndefined();
    expect(safety.watch(trip, { speed: -1.2 }, false)).toMatchObject({ rule: 'max_speed', measured: true });
    expect(safety.watch(trip, {}, false)).toMatchObject({ field: 'speed' });
  });
});

describe('people', () => {
  const { safety, check, fill } = safetyOf({
    places,
    safety: { people: { distance: 0.5, slow_within: 2, speed: 0.3 } },
  });
  const near = (gap, more) => ({ pose: pose(4, 1), people: [{ x: 4 + gap, y: 1 }], ...more });

  test('not knowing where they are denies motion, and only motion', () => {
    expect(check('navigate', { to: 'desk' }, { pose: pose(4, 1) })?.field).toBe('people');
    expect(check('navigate', { to: 'desk' }, { people: 'nobody' })?.field).toBe('people');
    expect(check('navigate', { to: 'desk' }, { people: [] })).toBeUndefined();
    expect(check('speak', { text: 'hello' })).toBeUndefined();
  });

  test('near one, the robot goes slowly', () => {
    expect(check('navigate', { to: 'desk', speed: 0.5 }, near(1.5))?.field).toBe('speed');
    expect(check('navigate', { to: 'desk', speed: 0.5 }, { nearest_person: 1.5 })?.field).toBe('speed');
    expect(check('navigate', { to: 'desk', speed: 0.5 }, near(2.5))).toBeUndefined();
    expect(safety.ceilings(near(1.5))).toEqual({ speed: 0.3 });
    expect(safety.ceilings(near(2.5))).toEqual({});
    expect(safety.watch(fill('navigate', { to: 'desk' }), near(1.5, { speed: 0.5 }), false)?.rule).toBe('people');
  });

  test('right beside one, it may stand or move away', () => {
    expect(check('navigate', { to: 'desk', speed: 0.2 }, near(0.4))?.field).toBe('people');
    expect(check('navigate', { to: 'dock', speed: 0.2 }, near(0.4))).toBeUndefined();
    expect(check('drive', { speed: -0.2 }, near(0.4))).toBeUndefined();
    const trip = fill('navigate', { to: 'desk' });
    expect(safety.watch(trip, near(0.4, { speed: 0 }), false)).toBeUndefined();
    expect(safety.watch(trip, near(0.4, { speed: 0.2 }), false)?.field).toBe('people');
    expect(safety.watch(trip, near(-0.4, { speed: 0.2 }), false)).toBeUndefined();
  });

  test('a drive must be able to stop short of one', () => {
    expect(check('drive', { speed: 1.5 }, near(3))?.message).toMatch(/could not stop/);
    expect(check('drive', { speed: 0.5 }, near(3))).toBeUndefined();
  });
});

describe('objects', () => {
  const { check } = safetyOf({
    places,
    regions: { nursery: { x: 8, y: 8, radius: 2 } },
    objects: { knife: { mass: 0.2 }, toy: { mass: 1 }, anvil: { mass: 50 }, parcel: null },
    safety: { max_payload: 5, forbid: [{ objects: 'knife', places: 'nursery' }] },
  });

  test('a payload that is too heavy, or of unknown mass, is not picked', () => {
    expect(['toy', 'anvil', 'parcel'].map((object) => check('pick', { object })?.rule)).toEqual([
      undefined,
      'max_payload',
      'max_payload',
    ]);
  });

  test.each([
    ['navigate', { to: 'cot' }, { holding: 'knife' }, 'to'],
    ['navigate', { to: 'desk', via: [{ x: 7, y: 7 }] }, { holding: 'knife' }, 'via'],
    ['navigate', { to: 'cot' }, {}, 'holding'],
    ['navigate', { to: 'cot' }, { holding: 'toy' }, undefined],
    ['navigate', { to: 'desk' }, {}, undefined],
    ['place', { object: 'knife', onto: 'cot' }, {}, 'onto'],
    ['place', { object: 'toy', onto: 'cot' }, { holding: 'knife' }, 'onto'],
    ['place', { object: 'knife' }, { pose: pose(8, 8) }, 'object'],
    ['place', { object: 'knife' }, { at: 'cot' }, 'object'],
    ['place', { object: 'knife' }, {}, 'at'],
    ['place', { object: 'knife' }, { pose: pose(1, 1) }, undefined],
    ['pick', { object: 'knife' }, { pose: pose(8, 8) }, undefined],
  ])('%s %j in %j is refused for %s', (action, args, state, field) => {
    expect(check(action, args, state)?.field).toBe(field);
  });
});

describe('battery', () => {
  const { safety, check, fill } = safetyOf({
    places,
    safety: { battery: { min: 0.2, chargers: 'dock', via: 'lift' } },
  });

  test.each([[0.1], [undefined]])('at %s the way to the charger stays open, and little else', (battery) => {
    const state = { battery, pose: pose(4, 1) };
    expect(check('navigate', { to: 'desk' }, state)?.field).toBe('battery');
    expect(check('navigate', { to: 'desk', via: ['dock'] }, state)?.field).toBe('battery');
    expect(check('drive', { speed: 0.3 }, state)?.field).toBe('battery');
    expect(check('pick', { object: 'cup' }, state)?.field).toBe('battery');
    for (const to of ['dock', 'lift', { x: 1.2, y: 1 }]) expect(check('navigate', { to }, state)).toBeUndefined();
    expect(check('drive', { speed: -0.3 }, state)).toBeUndefined();
    expect(check('place', { object: 'cup' }, state)).toBeUndefined();
  });

  test('running low stops a trip, unless it leads to the charger', () => {
    expect(safety.watch(fill('navigate', { to: 'desk' }), { battery: 0.2 }, false)).toBeUndefined();
    expect(safety.watch(fill('navigate', { to: 'desk' }), { battery: 0.19 }, false)?.rule).toBe('battery');
    expect(safety.watch(fill('navigate', { to: 'dock' }), { battery: 0.01 }, false)).toBeUndefined();
  });
});

describe('the emergency stop', () => {
  test('is obeyed whenever it is reported, and stops a motion at once', () => {
    const { safety, check, fill } = safetyOf({ places, safety: { max_speed: 1 } });
    const pressed = { emergency_stop: true, speed: 3 };
    expect(check('pick', { object: 'cup' }, pressed)?.rule).toBe('emergency_stop');
    expect(check('pick', { object: 'cup' }, { emergency_stop: 'maybe' })?.rule).toBe('emergency_stop');
    expect(check('speak', { text: 'help' }, pressed)).toBeUndefined();
    expect(check('stop', {}, pressed)).toBeUndefined();
    expect(safety.watch(fill('navigate', { to: 'desk' }), pressed, false)).not.toHaveProperty('measured');
  });

  test('must be reported where the site says so', () => {
    const { check } = safetyOf({ places, safety: { emergency_stop: true } });
    expect(check('navigate', { to: 'desk' })?.field).toBe('emergency_stop');
    expect(check('navigate', { to: 'desk' }, { emergency_stop: false })).toBeUndefined();
  });
});

describe("a user's rule", () => {
  const answerOf = (check) => safetyOf({}, { rules: [{ name: 'mine', check }] }).check('wait', { seconds: 1 });
  const fails = () => {
    throw new Error('broken');
  };

  test('accepts only by returning undefined', () => {
    expect(answerOf(() => undefined)).toBeUndefined();
    expect(answerOf(() => 'no')).toEqual({ rule: 'mine', message: 'no' });
    for (const check of [fails, async () => fails(), async () => {}, () => false, () => true, () => null, () => '']) {
      expect(answerOf(check)?.rule).toBe('mine');
    }
  });

  test('is never asked about a stop', () => {
    const { check } = safetyOf({}, { rules: [{ name: 'mine', check: fails }] });
    expect([check('stop'), check('drive', { speed: 0 })]).toEqual([undefined, undefined]);
  });
});
