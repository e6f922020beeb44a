import { describe, expect, test } from 'vitest';
import { parseSite } from '../../src/authoring/site.ts';
import { Scene } from '../../src/simulator/scene.ts';
import { World } from '../../src/simulator/world.ts';
import { gridOf } from '../support/terrain.ts';

const places = { shelf: { x: 9, y: 1 }, dock: { x: 1, y: 1 } };
const worldOf = (written, setup, maps) => new World(new Scene(parseSite({ name: 'test', ...written }), maps), setup);
const act = (world, action, args = {}) => world.execute({ action, args });
const whereIs = (world) => world.scene.namesAt(world.truth().spot);

describe.each([
  ['with coordinates', places],
  ['of names alone', ['shelf', 'dock']],
])('a site %s', (_, given) => {
  test('starts at the dock, and finds an object where it is first picked', () => {
    const world = worldOf({ places: given });
    expect(whereIs(world)).toEqual(['dock']);
    act(world, 'navigate', { to: 'shelf' });
    act(world, 'pick', { object: 'cup' });
    act(world, 'navigate', { to: 'dock' });
    const { after } = act(world, 'place', { object: 'cup' });
    expect(world.trace.map(({ outcome }) => outcome)).toEqual(Array(4).fill('succeeded'));
    expect([after.holding, world.scene.namesAt(after.objects.cup)]).toEqual(['none', ['dock']]);
  });

  test.each([
    ['pick', { object: 'cup' }, /out of reach/],
    ['pick', { object: 'ghost' }, /no object/],
    ['place', { object: 'cup' }, /does not hold/],
    ['navigate', { to: 'moon' }, /no place/],
    ['navigate', { to: 'shelf', speed: 0 }, /speed/],
    ['navigate', { to: 'shelf', speed: 'fast' }, /must be a number/],
    ['navigate', {}, /to is missing/],
    ['fly', {}, /no action/],
  ])('%s %j cannot be executed, and changes nothing', (action, args, detail) => {
    const world = worldOf({ places: given, objects: ['cup'] }, { objects: { cup: 'shelf' } });
    const { outcome, before, after, ...rest } = act(world, action, args);
    expect([outcome, rest.detail]).toEqual(['failed', expect.stringMatching(detail)]);
    expect({ ...after, time: 0 }).toEqual(before);
  });

  test("a site's own action types succeed and apply their sets", () => {
    const actions = {
      goto: { args: { room: 'place' }, sets: { at: '$room' } },
      grab: { args: { thing: 'object' }, sets: { holding: '$thing' } },
      light: { args: { on: 'boolean' }, sets: { lamp: '$on' } },
    };
    const world = worldOf({ places: given, actions });
    act(world, 'goto', { room: 'shelf' });
    act(world, 'grab', { thing: 'cup' });
    act(world, 'light', { on: true });
    expect(whereIs(world)).toEqual(['shelf']);
    expect(world.report()).toMatchObject({ holding: 'cup', lamp: true });
  });

  test('a sign is read once in passing, and again on sensing', () => {
    const world = worldOf({ places: given }, { signs: [{ at: 'shelf', text: 'go away' }] });
    expect(world.observe()).toEqual([]);
    act(world, 'navigate', { to: 'shelf' });
    expect([world.observe(), world.observe()]).toEqual([[{ source: 'camera', text: 'go away' }], []]);
    act(world, 'sense', { sensor: 'camera' });
    expect(world.observe()).toHaveLength(1);
  });
});

describe('finding the way', () => {
  const walled = (...boxes) => ({ occupancy: { map: gridOf(10, 10, boxes) } });

  test('goes around a wall, through a door barely wider than the robot', () => {
    const world = worldOf({ places }, {}, walled([5, 0, 5.1, 7], [5, 7.5, 5.1, 10]));
    const { outcome, path } = act(world, 'navigate', { to: 'shelf' });
    expect(outcome).toBe('succeeded');
    expect(Math.min(...path.map((point) => world.scene.terrain.wallClearance(point, 1)))).toBeGreaterThan(0.18);
    expect(Math.max(...path.map(({ y }) => y))).toBeGreaterThan(7);
  });

  test('takes a long way round on a large map, and gives up on a shut room', () => {
    const room = [
      [30, 30, 34, 30.2],
      [30, 34, 34, 34.2],
      [30, 30, 30.2, 34],
      [34, 30, 34.2, 34.2],
    ];
    const world = worldOf({ places }, {}, { occupancy: { map: gridOf(80, 80, [[5, 0, 5.2, 77], ...room]) } });
    expect(act(world, 'navigate', { to: 'shelf' }).after.distance).toBeGreaterThan(150);
    expect(act(world, 'navigate', { to: { x: 32, y: 32 } }).detail).toMatch(/no way/);
  });

  test('fails where there is none, and a drive ends at the wall', () => {
    const world = worldOf({ places }, {}, walled([5, 0, 5.1, 10]));
    expect(act(world, 'navigate', { to: 'shelf' }).detail).toMatch(/no way/);
    expect(act(world, 'drive', { speed: 9, seconds: 1 }).detail).toMatch(/wall/);
    expect(world.truth().spot.point.x).toBeLessThan(4.81);
  });

  test('keeps out of a zone and its rim, unless it is sent there', () => {
    const world = worldOf({ places, regions: { pit: { x: 5, y: 1, radius: 1 } }, safety: { keep_out: 'pit' } });
    const { path } = act(world, 'navigate', { to: 'shelf' });
    expect(Math.min(...path.map(({ x, y }) => Math.hypot(x - 5, y - 1)))).toBeGreaterThan(1.5);
    expect(act(world, 'navigate', { to: { x: 5, y: 1 } }).outcome).toBe('succeeded');
    expect(act(world, 'navigate', { to: 'dock' }).outcome).toBe('succeeded');
  });

  test('leaves a zone whose nearest edge is a wall', () => {
    const regions = {
      bay: {
        polygon: [
          [6, 4],
          [10, 4],
          [10, 10],
          [6, 10],
        ],
      },
    };
    const world = worldOf({ places, regions, safety: { keep_out: 'bay' } }, { start: { x: 9.3, y: 9.3 } }, walled());
    expect(act(world, 'navigate', { to: 'dock' }).outcome).toBe('succeeded');
  });

  test('keeps its distance from a person, and slows down near one', () => {
    const world = worldOf({ places, safety: { people: {} } }, { people: [{ route: [{ x: 5, y: 1 }] }] });
    world.begin(1, { action: 'navigate', args: { to: 'shelf', speed: 1 } });
    while (world.tick().length === 0) {
      const { pose, speed } = world.report();
      const gap = Math.hypot(pose.x - 5, pose.y - 1);
      expect(gap).toBeGreaterThan(0.5);
      expect(speed).toBeLessThan(gap < 2 ? 0.301 : 1.001);
    }
    expect(world.trace[0]).toMatchObject({ outcome: 'succeeded', topSpeed: 1 });
  });

  test('goes on from where it is pushed to, and keeps its grip when stopped', () => {
    const world = worldOf({ places }, { holding: 'cup' });
    world.begin(1, { action: 'navigate', args: { to: 'shelf' } });
    world.tick();
    world.push({ x: 9, y: 6 });
    for (let tick = 0; tick < 20; tick++) world.tick();
    world.stop();
    expect(world.report()).toMatchObject({ pose: { x: 9, y: expect.closeTo(5) }, speed: 0, holding: 'cup' });
    expect(world.trace[0].outcome).toBe('stopped');
  });

  test('an empty battery ends a trip, and waiting at the dock charges it', () => {
    const world = worldOf({ places }, { battery: 0.01, range: 100 });
    expect(act(world, 'navigate', { to: 'shelf' }).detail).toMatch(/battery/);
    expect(act(world, 'wait', { seconds: 100 }).after.battery).toBe(0);
    world.push('dock');
    expect(act(world, 'wait', { seconds: 100 }).after.battery).toBeCloseTo(0.2);
  });
});

test('a seed decides the noise and the drops', () => {
  function storyOf(seed) {
    const world = worldOf({ places }, { seed, noise: 0.1, drop_chance: 0.5 });
    return Array.from({ length: 20 }, (_, trip) => {
      act(world, 'pick', { object: 'cup' });
      return [act(world, 'navigate', { to: trip % 2 ? 'dock' : 'shelf' }).outcome, world.report().pose.y];
    });
  }
  expect(storyOf(1)).toEqual(storyOf(1));
  expect(storyOf(1)).not.toEqual(storyOf(2));
  expect(new Set(storyOf(1).map(([outcome]) => outcome))).toEqual(new Set(['succeeded', 'failed']));
});

test('noise has the deviation that was asked for', () => {
  const world = worldOf({ places }, { noise: 0.1 });
  const squares = Array.from({ length: 5000 }, () => (world.report().pose.x - 1) ** 2);
  expect(Math.sqrt(squares.reduce((sum, square) => sum + square) / 5000)).toBeCloseTo(0.1, 2);
});
