import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { parseSite } from '../../../src/authoring/site.ts';
import { RosbridgeDriver } from '../../../src/drivers/rosbridge/driver.ts';
import { openPort } from '../../../src/service/rosbridge-port.ts';
import { parseRosSettings } from '../../../src/service/rosbridge-settings.ts';
import { until } from '../../support/until.ts';

// The simulator shares the driver's codec. These frames come from a real rosbridge, which does not.
const { received, obeyed } = JSON.parse(readFileSync(new URL('captured.json', import.meta.url), 'utf8'));
const withoutId = ({ id: _, ...frame }) => frame;

const site = parseSite(`
name: captured
actions: { lamp: { args: { lit: boolean } }, count: { args: { upto: number } } }
tolerance: { stale: 60s }`);
const MAPPINGS = `
names: { speed_limit: none }
commands:
  - { service: lamp, type: std_srvs/SetBool, action: lamp, fields: { data: lit } }
  - { action_server: count, type: test_msgs/Fibonacci, action: count, fields: { order: upto } }
  - { topic: goal_pose, type: geometry_msgs/PoseStamped, action: navigate, fields: { .: to } }`;

function answersTo({ op, topic, service, args }) {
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

test('the driver reads what a real rosbridge sent, and sends what that one obeyed', async () => {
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
  const driver = new RosbridgeDriver({ url, site, settings: parseRosSettings(MAPPINGS, site) });
  await driver.start({
    state: (report) => Object.assign(state, report),
    outcome: (id, ...outcome) => Object.assign(outcomes, { [id]: outcome }),
    observe() {},
    halt() {},
  });
  onTestFinished(() => driver.close());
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

  const send = (id, action, args, targets = []) =>
    driver.send({ id, action, args, targets, type: site.actions[action] } as never);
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
    for (const frame of Object.values<string>(obeyed)) expect(sent).toContainEqual(withoutId(JSON.parse(frame)));
  });
});
