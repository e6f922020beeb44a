import { expect, onTestFinished, test, vi } from 'vitest';
import type { WebSocket } from 'ws';
import { Session } from '../../../src/drivers/rosbridge/session.ts';
import { StateReader } from '../../../src/drivers/rosbridge/state-reader.ts';
import { standardSettings } from '../../../src/protocols/ros/settings.ts';
import { openPort } from '../../../src/service/rosbridge-port.ts';

const link = (frame_id, child_frame_id, x) => ({
  transforms: [
    {
      header: { frame_id },
      child_frame_id,
      transform: { translation: { x, y: 0, z: 0 }, rotation: { x: 0, y: 0, z: 0, w: 1 } },
    },
  ],
});
const LASER = link('base_link', 'laser', 0.1);
const ODOMETRY = link('odom', 'base_link', 1);
const mapAt = (x) => link('map', 'odom', x);
const RETRY = 3000;

/**
 * A session with a rosbridge that treats static transforms as 2.1.0 and 3.3.1 do. A subscription made while they have
 * no publisher never hears any. Where a `viewer` has subscribed first, /tf_static replays one publisher's, or is deaf.
 */
async function connected(statics, viewer?: 'late' | 'early', rosapi = { runs: true }) {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'performance'] });
  onTestFinished(() => void vi.useRealTimers());
  const listeners = new Map();
  let publishTf = (_) => {};
  let state: WebSocket;
  const { url, close } = await openPort({ port: 0 }, (socket) =>
    socket.on('message', (data) => {
      const { op, id, topic } = JSON.parse(`${data}`);
      const send = (frame) => socket.send(JSON.stringify(frame));
      const publish = (msg) => send({ op: 'publish', topic, msg });
      const values = rosapi.runs ? { distro: 'kilted' } : 'Service does not exist';
      if (op === 'call_service') send({ op: 'service_response', id, result: rosapi.runs, values });
      if (op === 'unsubscribe') listeners.delete(topic);
      if (op !== 'subscribe') return;
      state = socket;
      if (topic === '/tf') publishTf = publish;
      const joins = topic === '/tf_static' && viewer;
      if (!topic.endsWith('tf_static') || statics.length === 0 || joins === 'early') return;
      listeners.set(topic, publish);
      (joins ? statics.slice(0, 1) : statics).forEach(publish);
    }),
  );
  onTestFinished(close);
  const settings = { ...standardSettings(), stamped: true };
  const deaf = { state() {}, outcome() {}, observe() {}, halt() {} };
  const session = new Session(url, settings, [], new StateReader(settings, 2000, deaf, () => {}));
  onTestFinished(() => session.close());
  await session.ready;
  // A pong follows all that the session has sent. The second also follows its reading of the answers.
  const pong = () => new Promise((resolve) => state.once('pong', resolve).ping());
  const settle = () => pong().then(pong);
  return {
    session,
    /** The robot's publishers of static transforms from now on. */
    restart(next) {
      statics = next;
      for (const publish of listeners.values()) next.forEach(publish);
    },
    async retry() {
      await settle();
      vi.advanceTimersByTime(RETRY);
      await settle();
    },
    async locate() {
      publishTf(ODOMETRY);
      await settle();
      return session.reader.locator.pose(performance.now())?.x;
    },
  };
}

test('the pose is found although a shared subscription replays only one static publisher', async () => {
  const robot = await connected([LASER, mapAt(2)], 'late');
  expect(await robot.locate()).toBeUndefined();
  await robot.retry();
  expect(await robot.locate()).toBe(3);
});

test.each([
  ['alone', undefined],
  ['beside a viewer that came before the robot', 'early'],
] as const)('the pose follows static transforms that change when the robot restarts, %s', async (_, viewer) => {
  const robot = await connected([LASER, mapAt(2)], viewer);
  await robot.retry();
  expect(await robot.locate()).toBe(3);
  robot.restart([]);
  await robot.retry();
  robot.restart([LASER, mapAt(5)]);
  expect(await robot.locate()).toBe(6);
});

test('static transforms from before a restart do not complete the chain of the next robot', async () => {
  const robot = await connected([mapAt(2)]);
  robot.restart([]);
  await robot.retry();
  robot.restart([mapAt(5)]);
  expect(await robot.locate()).toBeUndefined();
  await robot.retry();
  expect(await robot.locate()).toBe(6);
});

test('a rosapi that starts after rosbridge is still asked for the distribution', async () => {
  const rosapi = { runs: false };
  const robot = await connected([], undefined, rosapi);
  expect(robot.session.distro).toBe('jazzy');
  rosapi.runs = true;
  await robot.retry();
  expect(robot.session.distro).toBe('kilted');
});
