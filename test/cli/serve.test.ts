import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { gateFolder, go, serveCommand, speak } from '../support/served-gate.ts';
import { simulatedGate, workplace } from '../support/simulated-gate.ts';
import { until } from '../support/until.ts';

async function moving() {
  const made = await gateFolder();
  const service = await serveCommand(made);
  await service.ask('/v1/statements', made.tokenFor());
  const { lines } = await service.follow('/v1/commands', { as: 'robot' });
  await service.ask('/v1/actions', go('pharmacy'));
  const told = () => lines.map((line) => JSON.parse(line).type).filter((type) => type !== 'heartbeat');
  return { ...made, ...service, made, told };
}

test('SIGTERM stops the robot and leaves a log that verifies, and the log lines hold no private field', async () => {
  const { child, exited, told, log, must, folder } = await moving();
  child.kill('SIGTERM');
  expect(await exited).toEqual([0, null]);
  await until(() => expect(told().slice(0, 3)).toEqual(['stop', 'action', 'stop']));
  await must('audit', 'verify');
  const events = (await log)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(events).toContainEqual(expect.objectContaining({ event: 'decision', decision: 'allow', action: 'navigate' }));
  expect(await log).not.toMatch(new RegExp(`pharmacy|${folder.bearerToken('planner')}`));
});

test('an idempotency key outlives a kill', async () => {
  const { child, exited, ask, made } = await moving();
  const keyed = { headers: { 'idempotency-key': 'once' } };
  const first = await ask('/v1/actions', speak('hello'), keyed);
  child.kill('SIGKILL');
  await exited;
  expect(first.decision).toBe('allow');
  expect(await (await serveCommand(made)).ask('/v1/actions', speak('hello'), keyed)).toEqual(first);
});

test('a gate that another owner has claimed stops the robot and exits 1', async () => {
  const { ask, exited, folder, told } = await moving();
  const store = await folder.openStore();
  await store.claim();
  await store.close();
  await ask('/v1/actions', speak('hello')).catch(() => {});
  expect(await exited).toEqual([1, null]);
  await until(() => expect(told().slice(0, 3)).toEqual(['stop', 'action', 'stop']));
});

test('`run` checks a Python plan whole before its first action', async () => {
  const place = workplace();
  const gate = await simulatedGate(resolve('examples/ward/site.yaml'), 'medbot-01', place);
  await gate.activate(resolve('examples/ward/mission.yaml'));
  const run = (source) => {
    writeFileSync(place.path('plan.py'), source);
    return gate.run('plan.py');
  };
  expect(await run('navigate("pharmacy")\nopen("x", "w")\n')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('plan.py:2'),
  });
  expect(await run('navigate("pharmacy")\nnavigate("station-103")\n')).toMatchObject({
    status: 1,
    decisions: [{ decision: 'deny' }],
  });
  expect((await gate.status()).mission.used.actions).toBe(0);
  expect((await gate.run(resolve('examples/python/plan.py'))).status).toBe(0);
  expect((await gate.status()).mission.status).toBe('completed');
});
