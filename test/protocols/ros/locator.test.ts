import { describe, expect, test } from 'vitest';
import { Locator } from '../../../src/protocols/ros/locator.ts';
import { standardSettings } from '../../../src/protocols/ros/settings.ts';

const STALE = 2000;
const turn = (yaw) => ({ x: 0, y: 0, z: Math.sin(yaw / 2), w: Math.cos(yaw / 2) });
const tf = (frame_id, child_frame_id, x, y, rotation = turn(0)) => ({
  transforms: [{ header: { frame_id }, child_frame_id, transform: { translation: { x, y, z: 0 }, rotation } }],
});
const posed = (frame_id, x, y, yaw = 0) => ({
  header: { frame_id },
  child_frame_id: 'base_link',
  pose: { pose: { position: { x, y, z: 0 }, orientation: turn(yaw) } },
});
const near = (x, y, yaw) => ({ x: expect.closeTo(x), y: expect.closeTo(y), yaw: expect.closeTo(yaw) });
const locator = (more = {}) => new Locator({ ...standardSettings(), ...more }, STALE);

describe("the robot's pose", () => {
  test('is the chain of transforms from the map, static ones included', () => {
    const robot = locator();
    robot.tf(tf('base_footprint', 'base_link', 0.1, 0), Infinity);
    robot.tf(tf('odom', 'base_footprint', 1, 0), 9000);
    expect(robot.pose(9000)).toBeUndefined();
    robot.tf(tf('/map', 'odom', 10, 20, turn(Math.PI / 2)), 9000);
    expect(robot.pose(9000)).toEqual(near(10, 21.1, Math.PI / 2));
  });

  test('is right through a frame that is upside down', () => {
    const robot = locator();
    const over = { x: 1, y: 0, z: 0, w: 0 };
    robot.tf(tf('map', 'odom', 0, 0, over), 0);
    robot.tf(tf('odom', 'base_link', 1, 2, over), 0);
    expect(robot.pose(0)).toEqual(near(1, -2, 0));
  });

  test('is lost when localisation stops or diverges, although odometry goes on', () => {
    const robot = locator();
    robot.amcl(posed('map', 0, 0));
    robot.tf(tf('map', 'odom', 0, 0), 0);
    robot.tf(tf('odom', 'base_link', 1, 0), STALE);
    robot.odometry(posed('odom', 1, 0), STALE);
    expect(robot.pose(STALE)).toBeDefined();
    expect(robot.pose(STALE + 1)).toBeUndefined();
    robot.tf(tf('map', 'odom', null, 0), STALE);
    expect(robot.pose(STALE)).toBeUndefined();
  });

  test("follows odometry from AMCL's last pose, but not far", () => {
    const robot = locator();
    robot.odometry(posed('odom', 3, 3), 0);
    expect(robot.pose(0)).toBeUndefined();
    robot.amcl(posed('map', 10, 10, Math.PI / 2));
    robot.odometry(posed('odom', 4, 3), 60_000);
    expect(robot.pose(60_000)).toEqual(near(10, 11, Math.PI / 2));
    robot.odometry(posed('odom', 5.1, 3), 60_000);
    expect(robot.pose(60_000)).toBeUndefined();
  });

  test("is odometry itself only if that is in the site's frame", () => {
    const robot = locator({ frame: 'odom', site_frame: 'ground' });
    robot.odometry(posed('odom', 3, 4, 1), 0);
    expect(robot.pose(0)).toEqual({ ...near(3, 4, 1), frame: 'ground' });
    expect(robot.pose(STALE + 1)).toBeUndefined();
  });

  test('is unknown if frames form a loop', () => {
    const robot = locator();
    robot.tf(tf('odom', 'base_link', 1, 0), 0);
    robot.tf(tf('base_link', 'odom', 1, 0), 0);
    expect(robot.pose(0)).toBeUndefined();
  });
});
