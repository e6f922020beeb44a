import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { openPort } from '../../../src/service/rosbridge-port.ts';
import { connect, fileOf, gateOn, goalTo, guardedRobot, rosDriver, rosRobot, twist } from '../../support/ros.ts';
import { until } from '../../support/until.ts';

const FAR = { action: 'navigate', args: { to: { x: 3, y: 3 } } };

/** Stands between the driver and the robot. `pass` may hold a frame back, or drop it. */
async function cable(robot, pass = (_frame, forward, _end) => forward()) {
  const ends = new Set<WebSocket>();
  const state = { isCut: false };
  const { url, close } = await openPort({ port: 0 }, (near) => {
    if (state.isCut) return near.terminate();
    const far = new WebSocket(robot.url).on('error', () => {});
    const opened = new Promise((resolve) => far.once('open', resolve));
    ends.add(near);
    far.on('message', (data) => near.send(data.toString()));
    near.on('close', () => far.terminate());
    near.on('message', (data) => pass(JSON.parse(`${data}`), () => opened.then(() => far.send(`${data}`)), near));
  });
  onTestFinished(close);
  const cut = () => {
    state.isCut = true;
    for (const end of ends) end.terminate();
  };
  return { url, cut, mend: () => Object.assign(state, { isCut: false }) };
}

async function behindCable(pass = undefined, pace = 0.5) {
  const robot = await rosRobot({ pace });
  const line = await cable(robot, pass);
  const driver = rosDriver(line.url);
  const opened = await gateOn(driver);
  await until(() => expect(opened.gate.status().state.pose && driver.session).toBeTruthy());
  return { robot, line, driver, ...opened };
}

describe('the rosbridge driver', () => {
  test('takes a place by name, and reports pose, speed, battery and what the camera read', async () => {
    const { act, gate, records } = await guardedRobot();
    expect(await act('navigate', { to: 'bench' })).toMatchObject({ outcome: 'succeeded' });
    await until(() => expect(gate.status().state).toMatchObject({ pose: { x: 2, y: 0 }, speed: 0 }));
    expect(gate.status().state.battery).toBeGreaterThan(0.9);
    await until(() => expect(records).toContainEqual(expect.objectContaining({ kind: 'observation' })));
    expect(await act('sense', { sensor: 'camera' })).toMatchObject({ outcome: 'succeeded' });
  });

  test('stops what an earlier gate left running, and whatever runs when it closes', async () => {
    const robot = await rosRobot({ pace: 0.5 });
    const before = await connect(robot.url);
    for (const frame of [goalTo(3, 3), { op: 'publish', topic: '/cmd_vel', msg: twist(0.1) }]) {
      before.send(frame);
      await until(() => expect(robot.world.busy).toBe(true));
      const { gate } = await gateOn(rosDriver(robot.url));
      await until(() => expect(robot.world.busy).toBe(false));
      await until(async () => expect(await gate.propose(FAR)).toMatchObject({ decision: 'allow' }));
      await until(() => expect(robot.world.busy).toBe(true));
      await gate.close();
      expect(robot.world.busy).toBe(false);
    }
  });

  test('starts with the robot out of reach, spends no try, and delivers the stop on connecting', async () => {
    const robot = await rosRobot({ pace: 0.5 });
    (await connect(robot.url)).send(goalTo(3, 3));
    const line = await cable(robot);
    line.cut();
    const { act } = await gateOn(rosDriver(line.url), {
      steps: [{ action: 'lamp', args: { lit: true }, attempts: 1 }],
    });
    expect(await act('lamp', { lit: true })).toMatchObject({ outcome: 'halted' });
    await until(() => expect(robot.world.busy).toBe(true));
    line.mend();
    await until(() => expect(robot.world.busy).toBe(false));
    await until(async () => expect(await act('lamp', { lit: true })).toMatchObject({ outcome: 'succeeded' }));
  });

  test('says so if it closes without having reached the robot', async () => {
    const line = await cable(await rosRobot());
    line.cut();
    const driver = rosDriver(line.url);
    await driver.start({ state() {}, outcome() {}, observe() {}, halt() {} });
    await expect(driver.close()).rejects.toThrow(/may not have been told to stop/);
  });

  test.each([
    ['a goal', FAR],
    ['a velocity', { action: 'drive', args: { speed: 0.05, seconds: 10 } }],
  ])('calls %s unknown when the robot is lost, ends it on reconnecting, and replays nothing', async (_, action) => {
    const { robot, line, gate, driver } = await behindCable();
    const { id } = await gate.propose(action);
    await until(() => expect(robot.world.busy).toBe(true));
    line.cut();
    expect(await gate.outcome(id)).toMatchObject({ outcome: 'unknown' });
    expect(robot.world.busy).toBe(true);
    line.mend();
    await until(() => expect(driver.session && !robot.world.busy).toBe(true));
    const reconnection = robot.frames.findLastIndex(({ op }) => op === 'subscribe');
    expect(robot.commands().filter((frame) => robot.frames.indexOf(frame) > reconnection)).toEqual([]);
  });

  test('ends a goal that outlived rosbridge, although the new one is slow to find its server', async () => {
    let isFound = true;
    let misses = 0;
    const { robot, line, gate, driver } = await behindCable((frame, forward, end) => {
      if (isFound || !frame.service?.endsWith('cancel_goal')) return forward();
      if (frame.service.startsWith('/navigate_to_pose')) misses++;
      end.send(JSON.stringify({ op: 'service_response', id: frame.id, result: false, values: 'does not exist' }));
    }, 0.05);
    const { id } = await gate.propose(FAR);
    await until(() => expect(robot.world.busy).toBe(true));
    line.cut();
    expect(await gate.outcome(id)).toMatchObject({ outcome: 'unknown' });
    // Longer than the driver waits for a server that it can reach.
    await sleep(8500);
    isFound = false;
    line.mend();
    await until(() => expect(driver.session).toBeDefined());
    // More than the stops that follow every connection.
    await until(() => expect(misses).toBeGreaterThan(5));
    expect(robot.world.busy).toBe(true);
    isFound = true;
    await until(() => expect(robot.world.busy).toBe(false));
  });

  test('cancels a goal whose own connection is lost', async () => {
    let own: WebSocket;
    const { robot, gate } = await behindCable((frame, forward, end) => {
      if (frame.op === 'send_action_goal') own = end;
      forward();
    });
    const { id } = await gate.propose(FAR);
    await until(() => expect(robot.world.busy).toBe(true));
    own.terminate();
    // It is halted if the cancel is confirmed within a second.
    expect((await gate.outcome(id)).outcome).toMatch(/halted|unknown/);
    await until(() => expect(robot.world.busy).toBe(false));
  });

  test('cancels a goal that reaches the robot after the stop did', async () => {
    let release: () => void;
    const { robot, gate } = await behindCable((frame, forward) => {
      if (frame.op === 'send_action_goal') release = forward;
      else if (release && frame.service === '/navigate_to_pose/_action/cancel_goal') {
        void forward().then(release);
        release = undefined;
      } else forward();
    });
    await gate.propose(FAR);
    await until(() => expect(release).toBeDefined());
    gate.stop();
    await until(() => expect(robot.world.trace).toMatchObject([{ outcome: 'stopped' }]));
  });

  test('stops a robot whose rosbridge blocks a connection while its goal runs', async () => {
    const blocked = new Set();
    const { robot, gate } = await behindCable((frame, forward, end) => {
      if (!blocked.has(end)) forward();
      if (frame.op === 'send_action_goal') blocked.add(end);
    });
    await gate.propose(FAR);
    await until(() => expect(robot.world.busy).toBe(true));
    gate.stop();
    await until(() => expect(robot.world.busy).toBe(false));
  });

  test('stops a robot that ignores its speed limit', async () => {
    const { act, robot } = await behindCable((frame, forward) => frame.topic !== '/speed_limit' && forward(), 1);
    expect(await act(FAR.action, FAR.args)).toMatchObject({ outcome: 'halted', cause: 'limit_exceeded' });
    await until(() => expect(robot.world.busy).toBe(false));
  });

  test('fails what it cannot send as it was checked', async () => {
    const robot = await rosRobot({ mappings: fileOf('names: { spin: none }') });
    const { act, gate } = await gateOn(rosDriver(robot.url, fileOf('version: 1')));
    await until(() => gate.status().state.pose.x);
    const cases = [
      ['spin', { angle: 1 }, /no action server \/spin/],
      ['lamp', { lit: true }, /no topic, service or action is mapped to lamp/],
      ['navigate', { to: 'bench', speed: 0 }, /for no limit/],
      ['grip', { position: 0, force: 0 }, /for no limit/],
    ] as const;
    for (const [action, args, why] of cases) {
      expect(await act(action, args)).toMatchObject({ outcome: 'failed', message: expect.stringMatching(why) });
    }
    expect(robot.commands()).toEqual([]);
  });

  test('navigates by /goal_pose until arrival, where the action is turned off', async () => {
    const robot = await rosRobot();
    const { act, gate } = await gateOn(rosDriver(robot.url, fileOf('names: { navigate_to_pose: none }')));
    await until(() => gate.status().state.pose.x);
    expect(await act('navigate', { to: 'bench' })).toMatchObject({ outcome: 'succeeded', cause: 'arrived' });
    expect(robot.commands().at(-1)).toMatchObject({ op: 'publish', topic: '/goal_pose' });
  });

  test('holds a velocity on a topic of its own, and sends its stop when the hold lapses', async () => {
    const mappings = fileOf(`
names: { cmd_vel: none }
commands:
  - topic: wheels
    type: rover_msgs/Wheels
    action: drive
    fields: { forward: speed }
    stop: { topic: wheels, type: rover_msgs/Wheels, message: { forward: 0 } }`);
    const robot = await rosRobot({ mappings, pace: 1 });
    const { act, gate } = await gateOn(rosDriver(robot.url, mappings));
    await until(() => gate.status().state.pose.x);
    expect(await act('drive', { speed: 0.1 })).toMatchObject({ outcome: 'succeeded', cause: 'elapsed' });
    await until(() => expect(robot.world.trace.at(-1)).toMatchObject({ args: { speed: 0.1 }, outcome: 'stopped' }));
    expect(await act('drive', { speed: 0.1, turn_rate: 0.5 })).toMatchObject({ outcome: 'failed' });
  });

  test('halts if a goal goes on although it is cancelled, even after a pause', async () => {
    let stubborn: NodeJS.Timeout;
    onTestFinished(() => clearInterval(stubborn));
    const { gate } = await behindCable((frame, forward, end) => {
      if (frame.op !== 'send_action_goal') return forward();
      stubborn = setInterval(() => end.send(JSON.stringify({ op: 'action_feedback', id: frame.id })), 50);
    });
    await gate.propose(FAR);
    await until(() => expect(stubborn).toBeDefined());
    gate.stop();
    await sleep(300);
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1700);
    await until(() => expect(gate.status().halt?.message).toMatch(/did not confirm/));
  });

  test.each([
    ['names: { speed_limit: none }', /speed/],
    ['names: { odom: none, tf: none }', /stay_within/],
    ['commands: { topic: go, type: geometry_msgs/PoseStamped, action: navigate, fields: { .: to } }', /stop/],
  ])('with %s, a mission that it cannot enforce is refused', async (mappings, term) => {
    const { activation } = await gateOn(rosDriver((await rosRobot()).url, fileOf(mappings)));
    expect(activation).toMatchObject({ reason: 'unenforceable', message: expect.stringMatching(term) });
  });
});
