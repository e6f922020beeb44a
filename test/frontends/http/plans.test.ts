import { expect, test } from 'vitest';
import * as schema from '../../../src/frontends/http/schemas.ts';
import { DELIVERY_PLAN, go, served, speak } from '../../support/served-gate.ts';
import { until } from '../../support/until.ts';

const python = { headers: { 'content-type': 'text/x-python' } };
const delivery = (to) => `navigate("pharmacy")\npick("medicine-a")\nnavigate("${to}")\nplace("medicine-a")\n`;

test('a dry run records, spends and sends nothing', async () => {
  const { ask, gate, robot } = await served();
  const { records } = gate.status();
  const answer = schema.plan.parse(await ask('/v1/plans/dry-run', DELIVERY_PLAN));
  expect([answer.decision, answer.actions.length]).toEqual(['allow', 4]);
  expect([gate.status().records, robot.sent]).toEqual([records, []]);
});

test('a plan that goes wrong at its third action never starts, and a good one runs', async () => {
  const { ask, robot } = await served();
  const refused = await ask('/v1/plans', delivery('station-103'), python);
  expect(refused).toMatchObject({ decision: 'deny', result: 'refused' });
  expect([refused.actions.at(-1).line, robot.sent]).toEqual([3, []]);
  expect(schema.plan.parse(await ask('/v1/plans', delivery('station-101'), python))).toMatchObject({
    decision: 'allow',
    result: 'done',
  });
  expect(robot.sent).toMatchObject(DELIVERY_PLAN);
});

test('what is not a plan is refused with its line', async () => {
  const { call } = await served();
  expect(await call('/v1/plans', 'navigate("pharmacy")\nimport os\n', python)).toMatchObject({
    status: 400,
    body: { line: 2 },
  });
  expect((await call('/v1/plans', 'for i in range(1001): speak("a")', python)).body.message).toContain('at most 1000');
  expect((await call('/v1/plans', Array(1001).fill(speak('a')))).status).toBe(413);
});

test('each action is checked again at its turn', async () => {
  const { ask, gate, sign, robot } = await served();
  const { send } = robot;
  robot.send = (command) =>
    gate.submit(sign('revocation', { mission: gate.mission().mission.id })).then(() => send(command));
  expect((await ask('/v1/plans', [speak('one'), speak('two')])).decision).toBe('deny');
  expect(robot.sent).toEqual([speak('one')]);
});

test('one plan runs at a time, and a stop ends it', async () => {
  const { ask, call, robot } = await served();
  const running = ask('/v1/plans', [go('far-away'), go('pharmacy')]);
  await until(() => expect(robot.sent).toHaveLength(1));
  expect((await call('/v1/plans', [speak('meanwhile')])).status).toBe(409);
  await ask('/v1/stop', '');
  expect([(await running).result, robot.sent.length]).toEqual(['interrupted', 1]);
});

test('a stop between two actions ends a plan, but its own stop does not', async () => {
  const { ask, robot, desk, gate } = await served();
  expect((await ask('/v1/plans', [{ action: 'stop' }, speak('one'), speak('two')])).result).toBe('done');
  robot.send = ({ id }) => {
    robot.sent.push(id);
    gate.link.outcome(id, 'succeeded');
    desk.stop();
  };
  expect((await ask('/v1/plans', [speak('three'), speak('four')])).result).toBe('interrupted');
  expect(robot.sent).toHaveLength(3);
});
