import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { clientPortFor } from '../../src/cli/commands/quickstart.ts';
import { COMMAND } from '../support/command.ts';
import { connect, goalTo, twist } from '../support/ros.ts';
import { workplace } from '../support/simulated-gate.ts';
import { until } from '../support/until.ts';

function start(cwd, ...args) {
  const child = spawn(process.execPath, [COMMAND, ...args, '--json'], {
    cwd,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const exited = once(child, 'exit');
  const end = () => child.kill() && exited;
  onTestFinished(async () => void (await end()));
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  return { end, next: async () => JSON.parse((await lines.next()).value) };
}

test('quickstart fences a simulated robot in, and doctor checks the result', async () => {
  const { path, authguard } = workplace();
  const robot = start(path('.'), 'simulate', '--port', '0');
  const { url } = await robot.next();
  const usual = ['--driver', url, '--radius', '1', '--speed', '0,2', '--port', '0', '--rosbridge-port', '0'];
  expect(await authguard('quickstart', ...usual)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/passphrase/),
  });
  const options = [...usual, '--no-passphrase'];
  const gate = start(path('.'), 'quickstart', ...options);
  expect(await gate.next()).toMatchObject({ pose: { x: 0, y: 0 }, frame: 'map', client: { mcpServers: {} } });
  const planner = await connect((await gate.next()).rosbridge);
  await until(async () => expect(await planner.ask(goalTo(0.1, 0))).toMatchObject({ status: 4 }));
  expect(await planner.ask(goalTo(1.1, 0))).toMatchObject({ status: 6 });
  const dash = { op: 'publish', topic: '/cmd_vel', msg: twist(0.21) };
  await until(async () => expect((await planner.ask(dash)).msg).toMatch(/limit_exceeded/));

  const doctor = async () => {
    const { status, stdout } = await authguard('doctor', '--gate', 'quickstart/gate', '--json');
    const { findings } = JSON.parse(stdout);
    return { status, failed: findings.filter(({ verdict }) => verdict === 'fail').map(({ check }) => check) };
  };
  await until(async () => expect(await doctor()).toEqual({ status: 0, failed: [] }));
  expect(await authguard('quickstart', ...options)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/exists/),
  });

  expect(await gate.end()).toEqual([0, null]);
  await robot.end();
  chmodSync(path('quickstart/operator.key'), 0o644);
  expect(await doctor()).toEqual({ status: 1, failed: ['keys', 'robot'] });
  const { status, stderr } = await authguard('quickstart', ...options, '--folder', 'other');
  expect([status, stderr, existsSync(path('other'))]).toEqual([
    2,
    expect.stringMatching(/No rosbridge answers/),
    false,
  ]);
});

test('quickstart does not leave the robot where the planner starts out, unless it is given a port', () => {
  expect(() => clientPortFor(true, undefined)).toThrow('reach the robot and not the gate');
  expect([clientPortFor(true, 9092), clientPortFor(false, undefined)]).toEqual([9092, 9090]);
});
