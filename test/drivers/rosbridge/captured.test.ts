import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { parseSite } from '../../../src/authoring/site.ts';
import { RosbridgeDriver } from '../../../src/drivers/rosbridge/driver.ts';
import { openPort } from '../../../src/service/rosbridge-port.ts';
import { parseRosSettings } from '../../../src/service/rosbridge-settings.ts';
import { until } from '../../support/until.ts';

// The simulator shares the driver's codec. These frames come from a real rosbridge, which does not.
const read = (file) => JSON.parse(readFileSync(new URL(file, import.meta.url), 'utf8'));
const withoutId = ({ id: _, ...frame }) => frame;

const site = parseSite(`
name: captured
actions:
  lamp: { args: { lit: boolean } }
  count: { args: { upto: number } }
  spin: { args: { angle: number }, motion: true, timeout: 5m }
tolerance: { stale: 60s }`);
const MAPPINGS = `
names: { speed_limit: none }
commands:
  - { service: lamp, type: std_srvs/SetBool, action: lamp, fields: { data: lit } }
  - { action_server: count, type: test_msgs/Fibonacci, action: count, fields: { order: upto } }
  - { topic: goal_pose, type: geometry_msgs/PoseStamped, action: navigate, fields: { .: to } }`;

function answersWithAmcl({ op, topic, service, args }) {
  const topics = {
    '/amcl_pose': ['amcl_pose', 'odom', 'odom_moving'],
    '/battery_state': ['battery'],
    '/cmd_vel': ['velocity'],
    '/camera/image_raw': ['image'],
  };
  if (op === 'subscribe') return topics[topic] ?? [];
  if (op === 'send_action_goal') return ['feedback', args.order === 3 ? 'succeeded' : 'cancelled'];
  if (op !== 'call_service') return [];
  if (service.startsWith('/count')) return [args.goal_info ? 'unknown_goal' : 'no_goals'];
  return [service === '/lamp' ? 'lamp' : 'no_service'];
}

function answersWithTf({ op, topic, service, action }) {
  const transforms = ['static_laser', 'static_floor', 'static_room', 'static_body', 'tf_base', 'tf_localiser'];
  const services = { '/rosapi/get_ros_version': 'ros_version', '/rosapi/topic_type': 'topic_type' };
  if (op === 'subscribe') return topic === '/tf_static' ? transforms : [];
  if (op === 'send_action_goal') return [action === '/spin' ? 'collision' : 'followed'];
  return op === 'call_service' ? [services[service] ?? 'unknown_goal'] : [];
}

/** A driver whose rosbridge answers with the captured frames that `answersTo` names. */
async function replaying(file, mappings, answersTo) {
  const { received, obeyed } = read(file);
  const sent = [];
  const { url, close } = await openPort({ port: 0 }, (socket) =>
    socket.on('message', (data) => {
      const frame = JSON.parse(`${data}`);
      sent.push(withoutId(frame));
      for (const name of answersTo(frame)) socket.send(received[name].replace(/"id": "[^"]*"/, `"id": "${frame.id}"`));
    }),
  );
  onTestFinished(close);
  const [state, outcomes] = [{}, {}];
  const driver = new RosbridgeDriver({ url, site, settings: parseRosSettings(mappings, site) });
  await driver.start({
    state: (report) => Object.assign(state, report),
    outcome: (id, ...outcome) => Object.assign(outcomes, { [id]: outcome }),
    observe() {},
    halt() {},
  });
  onTestFinished(() => driver.close());
  const send = (id, action, args, targets = []) =>
    driver.send({ id, action, args, targets, type: site.actions[action] } as never);
  const expectObeyed = () => {
    for (const frame of Object.values<string>(obeyed)) expect(sent).toContainEqual(withoutId(JSON.parse(frame)));
  };
  return { driver, received, state, outcomes, send, expectObeyed };
}

test('the driver reads what a real rosbridge sent, and sends what that one obeyed', async () => {
  const { driver, received, state, outcomes, send, expectObeyed } = await replaying(
    'captured.json',
    MAPPINGS,
    answersWithAmcl,
  );
  await until(() => expect(driver.session?.velocityType).toBe('geometry_msgs/msg/TwistStamped'));
  const travelled = JSON.parse(received.odom_moving).msg.pose.pose.position.x;
  await until(() =>
    expect(state).toEqual({
      pose: { x: 5 + travelled, y: 1, yaw: 0 },
      speed: 0.2,
      turn_rate: 0,
      battery: expect.closeTo(0.83),
    }),
  );

  const to = { x: 6, y: 1, yaw: 0 };
  send(1, 'lamp', { lit: true });
  send(2, 'count', { upto: 3 });
  send(3, 'count', { upto: 150 });
  send(4, 'sense', { sensor: 'camera' });
  send(5, 'navigate', { to, via: [] }, [{ arg: 'to', point: to }]);
  send(6, 'drive', { speed: 0.2 });
  await until(() => {
    expect(outcomes).toEqual({
      1: ['succeeded', 'lamp is on'],
      2: ['succeeded', undefined],
      3: ['halted', 'The goal was cancelled on the robot.'],
      4: ['succeeded', undefined],
    });
    expectObeyed();
  });
});

test("the driver reads real tf and rosapi, and sends goals that ROS read as Nav2's", async () => {
  const mappings = 'names: { navigate_through_poses: none }';
  const { driver, state, outcomes, send, expectObeyed } = await replaying('captured-tf.json', mappings, answersWithTf);
  await until(() => expect(driver.session).toBeDefined());
  expect(driver.session).toMatchObject({
    rosapi: '/rosapi',
    distro: 'kilted',
    velocityType: 'geometry_msgs/msg/TwistStamped',
  });
  // What tf2's own buffer makes of these frames, from map to base_link.
  const pose = {
    x: expect.closeTo(5.454459639, 8),
    y: expect.closeTo(2.253247072, 8),
    yaw: expect.closeTo(-0.071180509, 8),
  };
  await until(() => expect(state).toEqual({ pose }));

  const [via, to] = [2.4, 2.25].map((y) => ({ x: 5.5, y, yaw: 0 }));
  send(1, 'navigate', { to, via: [via], speed: 0.15 }, [
    { arg: 'via', point: via },
    { arg: 'to', point: to },
  ]);
  send(2, 'spin', { angle: -0.3 });
  await until(() =>
    expect(outcomes).toEqual({ 1: ['succeeded', undefined], 2: ['failed', 'Collision Ahead - Exiting Spin'] }),
  );
  expectObeyed();
});
