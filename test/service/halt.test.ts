import { expect, test } from 'vitest';
import { listenAsOwner } from '../../src/service/control-socket.ts';
import { haltGate } from '../../src/service/halt.ts';
import { LAB, LAB_MAPPINGS, rosRobot } from '../support/ros.ts';
import { workplace } from '../support/simulated-gate.ts';
import { until } from '../support/until.ts';

test('a halt stops the robot while it waits for an owner that is frozen, and latches once that is gone', async () => {
  const [robot, { must, path }] = [await rosRobot(), workplace()];
  await must('key', 'new', 'operator', '--no-passphrase');
  const driver = ['--driver', robot.url, '--driver-settings', LAB_MAPPINGS];
  await must('init', 'gate', '--robot', 'r', '--site', LAB, '--operator', 'operator.pub', ...driver);
  const frozen = await listenAsOwner({ path: path('gate') });
  const callers = [];
  frozen.on('connection', (socket) => callers.push(socket.resume()));
  robot.frames.length = 0;
  let isAnswered = false;
  const halting = haltGate(path('gate'), 'fire').finally(() => (isAnswered = true));
  const isZero = ({ op, topic }) => op === 'publish' && topic === '/cmd_vel';
  await until(() => expect(robot.frames.some(isZero)).toBe(true));
  // A caller gives up on a silent owner after ten seconds.
  expect([isAnswered, callers.length, callers[0].readableEnded]).toEqual([false, 1, false]);
  frozen.close();
  for (const socket of callers) socket.destroy();
  expect(await halting).toMatchObject({ accepted: true });
});
