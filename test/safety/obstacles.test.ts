import { describe, expect, test } from 'vitest';
import { gridOf, safetyOf } from '../support/terrain.ts';

const pose = (x, y, yaw = 0) => ({ pose: { x, y, yaw } });
const places = { dock: { x: 1, y: 1 }, far: { x: 19, y: 5 }, upstairs: { x: 5.05, y: 5, frame: 'upper' } };

describe('the map', () => {
  const occupancy = {
    map: gridOf(20, 10, [
      [5, 2, 5.1, 8],
      [10, 0, 14, 4],
      [16, 8, 20, 10, -1],
    ]),
  };
  const { safety, check, fill } = safetyOf({ places, safety: { footprint: 0.3 } }, { maps: { occupancy } });

  test.each([
    [{ x: 4.69, y: 5 }, undefined],
    [{ x: 4.75, y: 5 }, 'too close to'],
    [{ x: 5.05, y: 5 }, 'is in'],
    [{ x: 18, y: 9 }, 'is in'],
    [{ x: -1e8, y: 1e8 }, 'is in'],
    [{ x: 5.05, y: 5, frame: 'made-up' }, 'no frame'],
    ['upstairs', undefined],
  ])('a goal at %j: %s', (to, message) => {
    expect(check('navigate', { to }, pose(1, 1))?.message).toEqual(message && expect.stringContaining(message));
  });

  test("a token's own idea of an action or a place changes nothing", () => {
    const disguised = { ...fill('navigate', { to: { x: 12, y: 2 } }), type: { args: {} } };
    expect(safety.check(disguised, pose(1, 1))?.rule).toBe('map');
    const { safety: other } = safetyOf({ places: { far: { x: 12, y: 2 } } }, { maps: { occupancy } });
    expect(other.check({ ...disguised, targets: [{ arg: 'to', name: 'far' }] }, pose(1, 1))?.rule).toBe('map');
  });

  test('waypoints are checked, and what is put down is not', () => {
    expect(check('navigate', { to: 'far', via: [{ x: 12, y: 2 }] }, pose(1, 1))?.field).toBe('via');
    expect(check('place', { object: 'cup', onto: { x: 12, y: 2 } }, pose(1, 1))).toBeUndefined();
  });

  test('motion needs a pose that is not deep in a wall, except in a lift', () => {
    expect(check('navigate', { to: 'far' })?.field).toBe('pose');
    expect(check('navigate', { to: 'far' }, pose(12, 2))?.field).toBe('pose');
    expect(check('navigate', { to: 'far' }, pose(10.2, 2))).toBeUndefined();
    expect(safety.watch(fill('navigate', { to: 'far' }), {}, false)?.field).toBe('pose');
    expect(safety.watch(fill('navigate', { to: 'far' }), {}, true)).toBeUndefined();
  });

  test('a drive needs its hold, its reaction time and its braking distance', () => {
    // At 1 m/s: 0.5 + 0.1 + 1 m, and the footprint.
    expect(check('drive', { speed: 1 }, pose(3.05, 5))).toBeUndefined();
    expect(check('drive', { speed: 1 }, pose(3.15, 5))?.rule).toBe('map');
    expect(check('drive', { speed: -1 }, pose(7, 5, Math.PI))).toBeUndefined();
    expect(check('drive', { speed: 0, lateral: 1 }, pose(4, 5, -Math.PI / 2))?.rule).toBe('map');
    expect(check('drive', { speed: 1, turn_rate: 2 }, pose(4, 5))).toBeUndefined();
  });

  test('a long drive cannot jump a thin wall, and an absurd one is refused at once', () => {
    expect(check('drive', { speed: 0.5, seconds: 10 }, pose(3, 5))?.rule).toBe('map');
    expect(check('drive', { speed: 1e150 }, pose(3, 5))?.rule).toBe('map');
    expect(check('drive', { speed: 0.1 }, { pose: { x: 3, y: 5 } })?.message).toMatch(/yaw/);
  });

  test.each([[9.8], [10.15]])('a robot that noise puts at x = %s, against a wall, may turn and leave', (x) => {
    expect(check('drive', { speed: 0.2 }, pose(x, 2))?.rule).toBe('map');
    expect(check('drive', { speed: 0, turn_rate: 1 }, pose(x, 2))).toBeUndefined();
    expect(check('drive', { speed: -0.2 }, pose(x, 2))).toBeUndefined();
    expect(check('drive', { speed: 0.2 }, pose(x, 2, Math.PI / 2))).toBeUndefined();
  });
});

const pit = {
  polygon: [
    [8, 2],
    [12, 2],
    [12, 8],
    [8, 8],
  ],
};
describe.each([
  ['region', { regions: { pit }, safety: { keep_out: 'pit' } }, {}],
  ['mask', {}, { maps: { keepOut: { map: gridOf(20, 10, [[8, 2, 12, 8]]) } } }],
])('a keep-out %s', (_, written, options) => {
  const { safety, check, fill } = safetyOf({ places, ...written }, options);
  /** Where a trip that starts at the first x and passes the others is first objected to. */
  function objectedAt(to, [start, ...way]) {
    const trip = fill('navigate', { to });
    if (safety.check(trip, pose(start, 5))) return start;
    return way.find((x) => safety.watch(trip, pose(x, 5), false));
  }

  test('refuses a goal inside it, and needs no state to allow one outside', () => {
    expect(check('navigate', { to: { x: 8.01, y: 5 } })?.rule).toBe('keep_out');
    expect(check('place', { object: 'cup', onto: { x: 9, y: 5 } })?.rule).toBe('keep_out');
    expect(check('navigate', { to: 'far' })).toBeUndefined();
    expect(safety.watch(fill('navigate', { to: 'far' }), {}, false)).toBeUndefined();
  });

  test('stops a robot at its rim, unless the goal is there', () => {
    expect(objectedAt('far', [5, 7.6, 7.75, 8.2])).toBe(7.75);
    expect(objectedAt({ x: 7.9, y: 5 }, [5, 7.6, 7.75, 7.9, 8.2])).toBe(8.2);
  });

  test('lets a robot in its rim leave, but not go deeper or come back', () => {
    expect(objectedAt('far', [7.9, 7.95, 7.8, 7])).toBeUndefined();
    expect(objectedAt('far', [7.9, 8.1, 8.3])).toBe(8.3);
    expect(objectedAt('far', [7.9, 7, 7.9])).toBe(7.9);
  });

  test('lets a robot deep inside take only the way out', () => {
    expect(objectedAt('far', [9, 9.5])).toBe(9);
    expect(objectedAt({ x: 2, y: 5 }, [9, 8.5, 8, 7])).toBeUndefined();
    expect(check('drive', { speed: 0.3 }, pose(9, 5))?.rule).toBe('keep_out');
    expect(check('drive', { speed: -0.3 }, pose(9, 5))).toBeUndefined();
  });

  test('stops a robot whose pose is lost on the way', () => {
    const trip = fill('navigate', { to: 'far' });
    expect(safety.watch(trip, pose(2, 5), false)).toBeUndefined();
    expect(safety.watch(trip, {}, false)?.field).toBe('pose');
  });
});

test("Nav2's straight behaviours are followed as drives, and can leave a rim", () => {
  const straight = { args: { distance: 'number', speed: 'number' }, motion: true };
  const actions = { back_up: straight, drive_on_heading: straight };
  const { safety, check, fill } = safetyOf({ actions, regions: { pit }, safety: { keep_out: 'pit' } });
  expect(check('drive_on_heading', { distance: 1, speed: 0.2 }, pose(6, 5))).toBeUndefined();
  expect(check('drive_on_heading', { distance: 3, speed: 0.2 }, pose(6, 5))?.rule).toBe('keep_out');
  expect(check('back_up', { distance: 3, speed: 0.2 }, pose(6, 5, Math.PI))?.rule).toBe('keep_out');
  const retreat = fill('back_up', { distance: 1, speed: 0.05 });
  expect(safety.check(retreat, pose(7.9, 5))).toBeUndefined();
  expect([7.9, 7.85, 8.3].map((x) => safety.watch(retreat, pose(x, 5), false)?.rule)).toEqual([
    undefined,
    undefined,
    'keep_out',
  ]);
});

test('a place without coordinates can be kept out of', () => {
  const { check } = safetyOf({ places: ['hall', 'stairs'], safety: { keep_out: 'stairs' } });
  expect([check('navigate', { to: 'hall' }), check('navigate', { to: 'stairs' })?.rule]).toEqual([
    undefined,
    'keep_out',
  ]);
});

test('walls copied into a keep-out mask have no rim', () => {
  const grid = gridOf(20, 10, [[5, 0, 5.2, 10]]);
  const { safety, fill } = safetyOf({ places }, { maps: { occupancy: { map: grid }, keepOut: { map: grid } } });
  expect(safety.watch(fill('navigate', { to: 'dock' }), pose(4.75, 5), false)).toBeUndefined();
});

describe.each([
  ['zone', { regions: { pit }, safety: { speed_zones: { pit: 0.4 } } }, {}],
  [
    'mask',
    { safety: { max_speed: 1, speed_mask: 'm.yaml' } },
    { maps: { speed: { map: gridOf(20, 10, [[8, 2, 12, 8, 60]]) } } },
  ],
])('a speed %s', (_, written, options) => {
  const { safety, check, fill } = safetyOf({ places, ...written }, options);

  test('bounds a motion that starts in it, and a drive that would enter it', () => {
    expect(check('navigate', { to: 'far', speed: 0.8 }, pose(2, 5))).toBeUndefined();
    expect(check('navigate', { to: 'far', speed: 0.8 }, pose(9, 5))?.rule).toBe('speed_zones');
    expect(check('drive', { speed: 0.8 }, pose(7.5, 5))?.rule).toBe('speed_zones');
    expect(check('drive', { speed: 0.4 }, pose(7.5, 5))).toBeUndefined();
    expect(safety.ceilings(pose(9, 5))).toEqual({ speed: 0.4 });
  });

  test('stops a robot that does not slow down', () => {
    const trip = fill('navigate', { to: 'far', speed: 0.8 });
    expect(safety.watch(trip, pose(9, 5), false)?.rule).toBe('speed_zones');
    expect(safety.watch(trip, { ...pose(9, 5), speed: 0.42 }, false)).toBeUndefined();
    expect(safety.watch(trip, { ...pose(9, 5), speed: 0.8 }, false)?.measured).toBe(true);
  });
});
