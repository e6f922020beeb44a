import { describe, expect, test } from 'vitest';
import { openSimulator } from '../../../src/service/simulation.ts';
import {
  connect,
  fileOf,
  frontOf,
  gateOn,
  goalTo,
  guardedRobot,
  LAB_MAPPINGS,
  lab,
  poseAt,
  twist,
} from '../../support/ros.ts';
import { until } from '../../support/until.ts';

const goal = (action, args) => ({ op: 'send_action_goal', id: action, action, args });
const rosapi = async (planner, service, args = {}) => (await planner.ask({ op: 'call_service', service, args })).values;
const camera = { op: 'subscribe', id: 's', topic: '/camera/image_raw', type: 'sensor_msgs/Image' };

describe('a planner on the rosbridge port', () => {
  test('navigates, and the robot gets a speed limit and then a rebuilt goal', async () => {
    const { planner, robot } = await guardedRobot();
    const sent = goalTo(2, 0, 'mine');
    Object.assign(sent.args.pose.header, { stamp: { sec: 7 } });
    expect(await planner.ask(sent)).toMatchObject({ op: 'action_result', id: 'mine', status: 4, result: true });
    const [limit, rebuilt] = robot.commands();
    expect(limit).toMatchObject({ topic: '/speed_limit', msg: { percentage: false, speed_limit: 0.3 } });
    expect(rebuilt.id).not.toBe('mine');
    expect(rebuilt.args.pose).toEqual({
      header: { frame_id: 'map' },
      pose: { position: { x: 2, y: 0, z: 0 }, orientation: { x: 0, y: 0, z: 0, w: 1 } },
    });
    expect(robot.world.trace[0].topSpeed).toBeCloseTo(0.3);
  });

  test('uses every standard action', async () => {
    const { planner, robot } = await guardedRobot({ pace: 50 });
    const steps = [
      [goal('/navigate_through_poses', { poses: [poseAt(1, 1), poseAt(1, 0)] }), { x: 1, y: 0 }],
      [goal('/navigate_through_poses', { poses: { goals: [poseAt(2, 1), poseAt(2, 0)] } }), { x: 2, y: 0 }],
      [goal('/follow_waypoints', { poses: [poseAt(1, 0)], number_of_loops: 0, goal_index: 0 }), { x: 1, y: 0 }],
      [goal('/backup', { target: { x: 0.5 }, speed: 0.2, time_allowance: { sec: 10 } }), { x: 0.5 }],
      [goal('/drive_on_heading', { target: { x: 1 }, speed: 0.2, disable_collision_checks: false }), { x: 1.5 }],
      [goal('/drive_on_heading', { target: { x: -0.5 }, speed: -0.2 }), { x: 1 }],
      [goal('/spin', { target_yaw: 1.5 }), { yaw: 1.5 }],
      [goal('/gripper_controller/gripper_cmd', { command: { position: 0.05, max_effort: 0 } }), {}],
    ];
    for (const [frame, where] of steps) {
      expect(await planner.ask(frame)).toMatchObject({ status: 4 });
      for (const [key, value] of Object.entries(where)) expect(robot.world.story.spot.point[key]).toBeCloseTo(value);
    }
    // No effort is no limit to a gripper, so the gate fills one in.
    expect(robot.commands().at(-1).args).toEqual({ command: { position: 0.05, max_effort: 10 } });
  });

  test('drives with either Twist, and the robot gets a zero when the hold lapses', async () => {
    const { planner, robot } = await guardedRobot({ pace: 1 });
    for (const msg of [twist(0.2, 0.1), { header: { frame_id: 'base_link' }, twist: twist(0.2, 0.1) }]) {
      const before = robot.world.trace.length;
      planner.send({ op: 'publish', topic: '/cmd_vel', msg });
      await until(() => expect(robot.world.trace[before]).toMatchObject({ outcome: 'stopped' }));
    }
    expect(robot.commands()[0].msg).toEqual({ linear: { x: 0.2, y: 0, z: 0 }, angular: { x: 0, y: 0, z: 0.1 } });
    expect(planner.heard).toEqual([]);
  });

  test.each(['message', 'decision'])(
    'hears of no error when its own zero overtakes a velocity, but does of a refusal (feedback: %s)',
    async (feedback) => {
      const { planner, robot } = await guardedRobot({ feedback });
      const publish = (id, msg) => planner.send({ op: 'publish', id, topic: '/cmd_vel', msg });
      // In one packet, so that the zero is read before the first is durable.
      planner.socket._socket.cork();
      publish('overtaken', twist(0.2));
      publish('too fast', twist(5));
      publish('zero', twist(0));
      planner.socket._socket.uncork();
      expect(await planner.next()).toMatchObject({ id: 'too fast', level: 'error' });
      expect(robot.commands()).toEqual([]);
    },
  );

  test('is told when a stop from elsewhere overtakes its velocity', async () => {
    const { planner, driver, gate } = await guardedRobot();
    driver.prepare = () => queueMicrotask(() => gate.stop());
    const answer = await planner.ask({ op: 'publish', topic: '/cmd_vel', msg: twist(0.2) });
    expect(answer).toMatchObject({ level: 'error', msg: expect.stringMatching(/stopped before/) });
  });

  test('sends a goal on one connection, and reads its status and cancels it on others', async () => {
    const { planner, robot, url } = await guardedRobot({ pace: 0.5 });
    planner.send(goalTo(3, 3, 'far'));
    await until(() => expect(robot.world.busy).toBe(true));
    planner.socket.close();
    const watcher = await connect(url);
    const status = await watcher.ask({ op: 'subscribe', topic: '/navigate_to_pose/_action/status' });
    expect(status.msg.status_list).toMatchObject([{ status: 2 }]);
    expect(robot.world.busy).toBe(true);
    (await connect(url)).send({ op: 'cancel_action_goal', id: 'far', action: '/navigate_to_pose' });
    expect((await watcher.next()).msg.status_list).toMatchObject([{ status: 5 }]);
    await until(() => expect(robot.world.busy).toBe(false));
  });

  test('replaces a goal, and neither that cancel nor a late one of its own ends the new goal', async () => {
    const { planner, robot } = await guardedRobot({ pace: 4 });
    planner.send(goalTo(3, 3, 'first'));
    await until(() => expect(robot.world.busy).toBe(true));
    expect(await planner.ask(goalTo(1, 0, 'second'))).toMatchObject({ id: 'first', status: 5 });
    planner.send({ op: 'cancel_action_goal', id: 'first', action: '/navigate_to_pose' });
    expect(await planner.next()).toMatchObject({ id: 'second', status: 4 });
  });

  test('is told when the gate ends a published goal', async () => {
    const { planner, robot, gate } = await guardedRobot({ pace: 0.5 });
    planner.send({ op: 'publish', topic: '/goal_pose', msg: poseAt(3, 3) });
    await until(() => expect(robot.world.busy).toBe(true));
    await gate.halt('a secret reason');
    expect(await planner.next()).toMatchObject({ level: 'error', msg: 'The action ended as halted (halt).' });
  });

  test('is shown only what the mission has a grant for', async () => {
    const { planner } = await guardedRobot({ terms: { allow: [{ action: 'lamp', args: { lit: true } }] } });
    expect(await rosapi(planner, '/rosapi_node/get_ros_version')).toEqual({ version: 2, distro: 'jazzy' });
    const { topics } = await rosapi(planner, '/rosapi/topics');
    expect(topics).toEqual(['/cmd_vel', '/odom', '/amcl_pose', '/tf', '/tf_static', '/battery_state']);
    expect(await rosapi(planner, '/rosapi/action_servers')).toEqual({ action_servers: [] });
    expect(await rosapi(planner, '/rosapi/services')).toEqual({ services: ['/lamp'] });
    const { typedefs } = await rosapi(planner, '/rosapi/service_request_details', { type: 'std_srvs/SetBool' });
    expect(typedefs).toMatchObject([{ fieldnames: ['data'], fieldtypes: ['boolean'] }]);
    expect(await planner.ask(camera)).toMatchObject({ level: 'error', id: 's', msg: expect.stringMatching(/Denied/) });
    expect(await planner.ask({ op: 'subscribe', topic: 'odom' })).toMatchObject({ op: 'publish', topic: 'odom' });
  });

  test("keeps its camera through a stop, and loses it with the mission's end", async () => {
    const steps = [{ action: 'lamp', args: { lit: true } }];
    const { planner } = await guardedRobot({
      terms: { steps, allow: [{ action: 'sense', args: { sensor: 'camera' } }] },
    });
    expect((await planner.ask(camera)).msg).toMatchObject({ encoding: 'mono8' });
    planner.send({ op: 'call_service', service: '/spin/_action/cancel_goal' });
    await planner.next('service_response');
    planner.heard.length = 0;
    await planner.next('publish');
    planner.send({ op: 'call_service', service: '/lamp', args: { data: true } });
    await until(() => expect(planner.heard.some(({ msg }) => /was cut/.test(msg))).toBe(true));
    const cut = planner.heard.findIndex(({ op }) => op === 'status');
    planner.send({ op: 'subscribe', topic: '/odom' });
    await until(() => expect(planner.heard.filter(({ topic }) => topic === '/odom').length).toBeGreaterThan(2));
    expect(planner.heard.slice(cut).filter(({ topic }) => topic === camera.topic)).toEqual([]);
  });

  test('gets one picture for a grant that is good once', async () => {
    const { planner } = await guardedRobot({
      terms: { allow: [{ action: 'sense', args: { sensor: 'camera' }, max_uses: 1 }] },
    });
    expect(await planner.ask(camera)).toMatchObject({ op: 'publish' });
    expect(await planner.next()).toMatchObject({ msg: expect.stringMatching(/was cut.*grant_spent/) });
  });

  test('works in a namespace, with the shapes of Kilted', async () => {
    const mappings = fileOf('{ namespace: robot1, distro: kilted, stamped: true }');
    const { planner, robot } = await guardedRobot({ mappings });
    expect(await planner.ask(goalTo(1, 0))).toMatchObject({ status: 6 });
    const route = goal('navigate_through_poses', { poses: [poseAt(1, 1), poseAt(1, 0)] });
    expect(await planner.ask(route)).toMatchObject({ status: 4 });
    planner.send({ op: 'publish', topic: '/robot1/cmd_vel', msg: twist(0, 0.5) });
    await until(() =>
      expect(robot.commands().slice(0, 3)).toMatchObject([
        { topic: '/robot1/speed_limit' },
        { action: '/robot1/navigate_through_poses', args: { poses: { goals: [{}, {}] } } },
        { topic: '/robot1/cmd_vel', msg: { twist: { angular: { z: 0.5 } } } },
      ]),
    );
  });

  test('works in front of a robot that does not run ROS', async () => {
    const driver = await openSimulator({ site: lab });
    const { gate } = await gateOn(driver);
    const { url } = await frontOf(gate, driver, { mappings: LAB_MAPPINGS });
    const planner = await connect(url);
    expect(await planner.ask(goalTo(2, 1))).toMatchObject({ status: 4 });
    expect(await planner.ask(goal('/backup', { target: { x: 0.5 }, speed: 0.2 }))).toMatchObject({ status: 4 });
    expect(await planner.ask({ op: 'call_service', service: '/lamp', args: { data: true } })).toMatchObject({
      result: true,
    });
    expect((await (await connect(url)).ask(camera)).msg).toMatchObject({ encoding: 'mono8' });
    const { msg } = await planner.ask({ op: 'subscribe', topic: '/amcl_pose' });
    expect(msg.pose.pose.position).toMatchObject({ x: expect.closeTo(1.5), y: expect.closeTo(1) });
  });
});
