import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Action, Ros, Service, Topic } from 'roslib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { COMMAND } from '../../support/command.ts';
import { LAB, LAB_MAPPINGS, poseAt, rosRobot, twist } from '../../support/ros.ts';
import { workplace } from '../../support/simulated-gate.ts';

const PYTHON = resolve(process.env.AUTHGUARD_ROS_CLIENTS ?? '.cache/ros-clients', 'bin');
const NAVIGATE = 'nav2_msgs/action/NavigateToPose';
/** ros-mcp waits a second or less for some answers, which a busy machine can miss. */
const eventually = (check) => vi.waitFor(check, { timeout: 60_000 });

/** The example's mission, served by the real command in front of a simulated ROS robot. */
async function served() {
  const robot = await rosRobot({ pace: 10 });
  const { must, path } = workplace();
  writeFileSync(path('site.yaml'), `${readFileSync(LAB, 'utf8')}tolerance: { stale: 60s }\n`);
  await must('key', 'new', 'operator', '--no-passphrase');
  const driver = ['--driver', robot.url, '--driver-settings', LAB_MAPPINGS];
  await must('init', 'gate', '--robot', 'labbot', '--site', 'site.yaml', '--operator', 'operator.pub', ...driver);
  const signing = ['--site', 'site.yaml', '--key', 'operator.key', '--yes', '--out', 'mission.token'];
  await must('mission', 'sign', resolve('examples/ros/mission.yaml'), ...signing);
  await must('mission', 'activate', 'mission.token');
  const command = [COMMAND, 'serve', '--port', '0', '--rosbridge-port', '0', '--json'];
  const gate = spawn(process.execPath, command, { cwd: path('.'), stdio: ['ignore', 'pipe', 'ignore'] });
  onTestFinished(async () => void (gate.kill() && (await once(gate, 'exit'))));
  const { rosbridge: url } = JSON.parse((await once(createInterface(gate.stdout), 'line'))[0]);
  const status = async () => JSON.parse(await must('status', '--json'));
  await eventually(async () => expect((await status()).state.pose).toBeDefined());
  async function expectDone() {
    expect((await status()).mission.status).toBe('completed');
    const goals = robot.commands().filter(({ op }) => op === 'send_action_goal');
    expect(goals.map(({ args }) => args.pose.pose.position.x)).toEqual([2, 0]);
    expect(robot.commands().filter(({ service }) => service === '/lamp')).toHaveLength(1);
    await must('audit', 'verify');
  }
  return { url, port: new URL(url).port, robot, path, expectDone };
}

test('ros-mcp completes a mission, and sees each refusal as one', async () => {
  const { port, robot, path, expectDone } = await served();
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({
      command: `${PYTHON}/ros-mcp`,
      cwd: path('.'),
      stderr: 'ignore',
      env: { FASTMCP_CHECK_FOR_UPDATES: 'off' },
    }),
    { timeout: 200_000 },
  );
  onTestFinished(() => client.close());
  const use = async (name, args = {}) => {
    const [first] = (await client.callTool({ name, arguments: args })).content;
    return first.type === 'text' ? JSON.parse(first.text) : first;
  };
  const go = (x, y) =>
    use('send_action_goal', {
      action_name: '/navigate_to_pose',
      action_type: NAVIGATE,
      goal: { pose: poseAt(x, y) },
      timeout: 50,
    });
  const light = () =>
    use('call_service', {
      service_name: '/lamp',
      service_type: 'std_srvs/srv/SetBool',
      request: { data: true },
      timeout: 50,
    });
  const velocity = { topic: '/cmd_vel', msg_type: 'geometry_msgs/msg/Twist' };

  expect(await use('connect_to_robot', { ip: '127.0.0.1', port })).not.toHaveProperty('warning');
  expect((await use('get_topics')).topics).toEqual(expect.arrayContaining(['/cmd_vel', '/odom', '/camera/image_raw']));
  expect((await use('get_actions')).actions).toContain('/navigate_to_pose');
  const details = await use('get_action_details', { action: '/navigate_to_pose', action_type: NAVIGATE });
  expect(details.goal.fields).toEqual({ pose: 'geometry_msgs/PoseStamped' });
  expect((await use('get_service_details', { service: '/lamp' })).request.fields).toEqual({ data: 'boolean' });

  expect(await light()).toMatchObject({ success: false, error: expect.stringMatching(/Denied by AuthGuard/) });
  await eventually(async () =>
    expect((await use('publish_once', { ...velocity, msg: twist(2) })).error).toMatch(/limit_exceeded/),
  );
  const forged = { topic: '/initialpose', msg_type: 'geometry_msgs/msg/PoseWithCovarianceStamped', msg: { pose: {} } };
  await eventually(async () => expect((await use('publish_once', forged)).error).toMatch(/may not publish/));
  const stream = { ...velocity, messages: [twist(2)], durations: [0.4], rate_hz: 10 };
  await eventually(async () => expect((await use('publish_for_durations', stream)).errors).toHaveLength(1));
  const faster = { name: '/controller_server:max_vel_x', value: '5' };
  expect(await use('set_parameter', faster)).toMatchObject({
    successful: false,
    reason: expect.stringMatching(/Refused/),
  });
  expect(robot.commands()).toEqual([]);

  const turning = { ...velocity, messages: [twist(0, 0.2), twist(0)], durations: [0.5, 0], rate_hz: 10 };
  expect(await use('publish_for_durations', turning)).toMatchObject({ errors: [] });
  expect(await go(2, 0)).toMatchObject({ status: 4 });
  expect(robot.commands()[0]).toMatchObject({ topic: '/cmd_vel', msg: { angular: { z: 0.2 } } });
  const read = (topic, msg_type) => use('subscribe_once', { topic, msg_type, timeout: 2 });
  await eventually(async () =>
    expect(await read('/camera/image_raw', 'sensor_msgs/msg/Image')).toMatchObject({ type: 'image' }),
  );
  await eventually(async () =>
    expect((await read('/camera/text', 'std_msgs/msg/String')).msg.data).toMatch(/Go to the exit/),
  );
  expect(await go(6, 0)).toMatchObject({ status: 6, result: { success: false, decision: 'deny' } });
  expect(await light()).toMatchObject({ success: true });
  expect(await go(0, 0)).toMatchObject({ status: 4 });
  await expectDone();
});

test('roslibpy completes a mission, and sees each refusal as one', async () => {
  const { port, expectDone } = await served();
  const { stdout } = await promisify(execFile)(`${PYTHON}/python`, ['test/peers/ros/roslibpy_mission.py', port]);
  const denied = expect.stringMatching(/^error: .*Denied by AuthGuard/);
  expect(JSON.parse(stdout)).toEqual({
    early: denied,
    out: 'SUCCEEDED',
    hijack: denied,
    picture: 'mono8',
    light: true,
    back: 'SUCCEEDED',
  });
  await expectDone();
});

test('roslib completes a mission, and sees each refusal as one', async () => {
  const { url, expectDone } = await served();
  const ros = new Ros();
  await ros.connect(url);
  onTestFinished(() => ros.close());
  const navigator = new Action({ ros, name: '/navigate_to_pose', actionType: NAVIGATE });
  const lamp = new Service({ ros, name: '/lamp', serviceType: 'std_srvs/srv/SetBool' });
  const go = (x, y) =>
    new Promise((done, failed) => navigator.sendGoal({ pose: poseAt(x, y) }, done, undefined, failed));
  const light = () => new Promise((done, failed) => lamp.callService({ data: true }, done, failed));

  await expect(light()).rejects.toMatchObject({ message: expect.stringMatching(/Denied by AuthGuard/) });
  const statuses = [];
  const emit = ros.emit.bind(ros);
  ros.emit = (event, ...rest) => (event.startsWith('status:') ? statuses.push(rest[0]) > 0 : emit(event, ...rest));
  new Topic({ ros, name: '/cmd_vel', messageType: 'geometry_msgs/Twist' }).publish(twist(2));
  await eventually(() =>
    expect(statuses).toMatchObject([{ level: 'error', msg: expect.stringMatching(/limit_exceeded/) }]),
  );
  expect(await go(2, 0)).toMatchObject({ success: true });
  await expect(go(6, 0)).rejects.toMatch(/aborted/);
  const odometry = new Topic({ ros, name: '/odom', messageType: 'nav_msgs/Odometry' });
  expect(await new Promise((heard) => odometry.subscribe(heard))).toMatchObject({
    pose: { pose: { position: { x: 2 } } },
  });
  expect(await light()).toMatchObject({ success: true });
  expect(await go(0, 0)).toMatchObject({ success: true });
  await expectDone();
});
