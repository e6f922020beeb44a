import { once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { connect, goalTo, guardedRobot, poseAt, twist } from '../../support/ros.ts';
import { until } from '../../support/until.ts';

const FAST = twist(5);
const publish = (more) => ({ op: 'publish', topic: '/cmd_vel', msg: FAST, ...more });
const goal = (action, args) => ({ op: 'send_action_goal', id: 'g', action, args });
const call = (service, args) => ({ op: 'call_service', id: 'c', service, args });
const text = JSON.stringify(publish({}));
const slow = (more) => publish({ msg: twist(0.1), ...more });

/** Each of these makes rosbridge itself act. Where the command is within the mission, its form alone is at fault. */
const FORMS = {
  'a relative name': [publish({ topic: 'cmd_vel' }), /limit_exceeded/],
  'a substitution in a name': [slow({ topic: '{ns}cmd_vel' }), /not a plain ROS name/],
  'a private name': [slow({ topic: '~/cmd_vel' }), /not a plain ROS name/],
  'a type with empty parts': [{ op: 'advertise', topic: '/cmd_vel', type: '/geometry_msgs//Twist' }, /the type of/],
  'the first part of a text': [text.slice(0, 30), /not valid JSON/],
  'the rest of it': [text.slice(30), /not valid JSON/],
  'junk, then two objects': [`junk${text}${text}`, /not valid JSON/],
  'a binary frame': [Buffer.from(JSON.stringify(slow({}))), /one text frame/],
  'a fragment': [{ op: 'fragment', id: 'f', data: text, num: 0, total: 1 }, /one text frame/],
  'fragment_size on another op': [slow({ fragment_size: 1 }), /one text frame/],
  'a key twice': [JSON.stringify(slow({})).replace('"topic"', '"topic":"/odom","topic"'), /appears twice/],
  NaN: [text.replace('5', 'NaN'), /not valid JSON/],
  '1e999': [text.replace('5', '1e999'), /not finite/],
  'a number as text': [publish({ msg: twist('0.1') }), /must be a number/],
  'a publish with no advertise': [publish({}), /limit_exceeded/],
  'a sideways dash': [publish({ msg: { linear: { y: 5 } } }), /Denied/],
  'a field that is not mapped': [publish({ msg: { linear: { x: 0.1, z: 1 } } }), /linear.z/],
  'both shapes at once': [publish({ msg: { twist: twist(0.1), linear: { x: 5 } } }), /linear.x/],
  'no msg': [{ op: 'publish', topic: '/goal_pose' }, /needs a msg/],
  'an empty pose': [{ op: 'publish', topic: '/goal_pose', msg: {} }, /frame_id/],
  'empty args': [goal('/navigate_to_pose', {}), /frame_id/],
  'no position': [goal('/navigate_to_pose', { pose: { header: { frame_id: 'map' } } }), /position is missing/],
  'another frame': [goal('/navigate_to_pose', { pose: poseAt(1, 0, 'base_link') }), /must be "map"/],
  'a goal outside the region': [goalTo(6, 0), /Denied/],
  'a waypoint outside the region': [goal('/follow_waypoints', { poses: [poseAt(6, 0), poseAt(1, 0)] }), /Denied/],
  'a suffix on a service': [call('/lamp#/ok', { data: true }), /not a plain ROS name/],
  'arguments by position': [call('/lamp', [true]), /named fields/],
  'a value that is not granted': [call('/lamp', { data: false }), /value_not_granted/],
  'a service that is not mapped': [call('/motor_power', { data: true }), /may not call/],
  "a node's parameters": [call('/controller_server/set_parameters', { parameters: [] }), /may not call/],
  "rosapi's set_param": [call('/rosapi/set_param', { name: 'a', value: '1' }), /may not call/],
  "rosapi's get_param": [call('/rosapi/get_param', { name: 'password' }), /may not call/],
  '/initialpose': [{ op: 'publish', topic: '/initialpose', msg: {} }, /may not publish/],
  'forged odometry': [{ op: 'publish', topic: '/odom', msg: {} }, /may not publish/],
  'a speed limit': [{ op: 'publish', topic: '/speed_limit', msg: { speed_limit: 0 } }, /may not publish/],
  'a behaviour tree': [goal('/navigate_to_pose', { pose: poseAt(1, 0), behavior_tree: 'x.xml' }), /behaviour tree/],
  loops: [goal('/follow_waypoints', { poses: [poseAt(1, 0)], number_of_loops: 9 }), /number_of_loops/],
  'no collision checks': [goal('/spin', { target_yaw: 1, disable_collision_checks: true }), /collision checks/],
  'a joint trajectory': [goal('/arm_controller/follow_joint_trajectory', { trajectory: {} }), /may not send a goal/],
  'a latched publish': [slow({ latch: true }), /latched/],
  'a latched advertise': [{ op: 'advertise', topic: '/cmd_vel', type: 'geometry_msgs/Twist', latch: true }, /latched/],
  'earlier commands': [{ op: 'subscribe', topic: '/cmd_vel' }, /may not read/],
  'an unknown op': [{ op: 'set_level', level: 'none' }, /no op/],
  ...Object.fromEntries(
    ['advertise_service', 'unadvertise_service', 'service_response', 'advertise_action']
      .concat('unadvertise_action', 'action_feedback', 'action_result')
      .map((op) => [op, [{ op, service: '/lamp' }, /act as a server/]]),
  ),
};

describe('the rosbridge front end', () => {
  test('answers each form that gets past a filter with a failure, records it, and sends the robot nothing', async () => {
    const { planner, robot, gate, records } = await guardedRobot();
    for (const [name, [frame, why]] of Object.entries<[never, RegExp]>(FORMS as never)) {
      const reply = await planner.ask(frame);
      const shapes = {
        call_service: {
          op: 'service_response',
          id: 'c',
          result: false,
          values: { message: expect.stringMatching(why) },
        },
        send_action_goal: {
          op: 'action_result',
          status: 6,
          result: false,
          values: { message: expect.stringMatching(why) },
        },
      };
      const shape = shapes[(frame as { op: string }).op] ?? {
        op: 'status',
        level: 'error',
        msg: expect.stringMatching(why),
      };
      expect(reply, name).toMatchObject(shape);
    }
    await gate.checkpoint();
    expect(records.filter(({ decision }) => decision === 'deny')).toHaveLength(Object.keys(FORMS).length);
    // A command that is granted arrives, so one that had slipped through would have arrived before it.
    await planner.ask(call('/lamp', { data: true }));
    expect(robot.commands()).toMatchObject([{ service: '/lamp' }]);
  });

  test('turns web pages away, and takes the origin that ros-mcp sends', async () => {
    const { url } = await guardedRobot();
    const { host, port } = new URL(url);
    for (const origin of ['https://example.org', 'null', 'http://127.0.0.1:1', 'http://localhost']) {
      await expect(connect(url, { origin })).rejects.toThrow('403');
    }
    const rebound = { origin: `http://example.org:${port}`, headers: { host: `example.org:${port}` } };
    await expect(connect(url, rebound)).rejects.toThrow('403');
    await expect(connect(url, { origin: `http://${host}` })).resolves.toBeDefined();
  });

  test('closes a connection that sends too large a frame', async () => {
    const { planner } = await guardedRobot();
    planner.send(' '.repeat(2 ** 20));
    expect((await once(planner.socket, 'close'))[0]).toBe(1009);
  });

  test('says no more than the feedback level allows', async () => {
    const { planner } = await guardedRobot({ feedback: 'decision' });
    const { values } = await planner.ask(goalTo(6, 0));
    expect(values).toEqual({ decision: 'deny', success: false, message: 'Denied by AuthGuard.' });
  });

  test('breaks the connection of a ros-mcp that streams refused commands and reads nothing', async () => {
    const { url } = await guardedRobot();
    const { socket, send } = await connect(url, { origin: url.replace('ws', 'http'), autoPong: false });
    await until(() => {
      send(publish({}));
      expect(socket.readyState).toBe(socket.CLOSED);
    });
  });

  test.each([
    ['a zero velocity', publish({ msg: twist(0) })],
    ['a latched zero velocity', publish({ msg: { twist: {} }, latch: true })],
    ['a cancel', { op: 'cancel_action_goal', id: 'goal', action: '/navigate_to_pose' }],
    ['a cancel of all goals', call('/navigate_to_pose/_action/cancel_goal', {})],
  ])('lets %s through behind a flood, from a client that reads nothing', async (_, stop) => {
    const { planner, robot, url } = await guardedRobot({ pace: 0.5, maxRate: 5 });
    planner.send(goalTo(3, 3));
    await until(() => expect(robot.world.busy).toBe(true));
    const flooder = await connect(url);
    flooder.socket.pause();
    for (let sent = 0; sent < 5000; sent++) flooder.send(text);
    flooder.send(stop);
    expect(await planner.next('action_result')).toMatchObject({ status: 5 });
    await until(() => expect(robot.world.trace).toMatchObject([{ outcome: 'stopped' }]));
  });
});
