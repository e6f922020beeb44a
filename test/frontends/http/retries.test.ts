import { expect, test } from 'vitest';
import { REMEMBERED_KEYS, Retries } from '../../../src/frontends/http/retries.ts';
import { retriesOf } from '../../../src/service/recall-keys.ts';
import { go, served, speak } from '../../support/served-gate.ts';
import { until } from '../../support/until.ts';

const keyed = (key) => ({ headers: { 'idempotency-key': key } });

test('a retry gets the first answer and runs nothing: at once, later, and after a restart', async () => {
  const first = await served();
  const propose = ({ ask }) => ask('/v1/actions', speak('hello'), keyed('k1'));
  const [answer, ...retries] = await Promise.all([first, first, first].map(propose));
  await first.gate.outcome(answer.id);
  retries.push(await propose(first));
  await first.close();
  const second = await served({ made: first.made, mission: null });
  retries.push(await propose(second));
  expect(answer.decision).toBe('allow');
  expect(retries).toEqual([answer, answer, answer, answer]);
  expect([first.robot.sent.length, second.robot.sent.length]).toEqual([1, 0]);
  await second.ask('/v1/actions', speak('hello'), keyed('k2'));
  expect(second.robot.sent).toHaveLength(1);
});

test('a key cannot be used for another request, but a stop is taken under any key and query', async () => {
  const { call, ask, robot } = await served();
  await ask('/v1/actions', go('far-away'), keyed('k'));
  expect(await call('/v1/actions', speak('hello'), keyed('k'))).toMatchObject({
    status: 422,
    body: { decision: 'deny' },
  });
  expect((await call('/v1/plans', [speak('hello')], keyed('k'))).status).toBe(422);
  const { stops } = robot;
  for (const key of ['k', 'k', 'x'.repeat(300)]) await ask('/v1/actions?wait=soon', { action: 'stop' }, keyed(key));
  expect([robot.stops - stops, robot.sent.length]).toEqual([3, 1]);
});

test('a plan is not run again by a retry, even after a restart', async () => {
  const first = await served();
  const run = ({ call }) => call('/v1/plans', [speak('one'), speak('two')], keyed('p'));
  const [answer, retry] = [await run(first), await run(first)];
  expect([answer.body.result, retry]).toEqual(['done', answer]);
  await first.close();
  const second = await served({ made: first.made, mission: null });
  expect((await run(second)).status).toBe(409);
  expect([first.robot.sent.length, second.robot.sent.length]).toEqual([2, 0]);
});

test('a retry of a plan that still runs is told so, and gets the answer later', async () => {
  const { call, robot, desk } = await served();
  const run = () => call('/v1/plans', [go('far-away')], keyed('p'));
  const running = run();
  await until(() => expect(robot.sent).toHaveLength(1));
  expect(await run()).toMatchObject({ status: 409, body: { message: expect.stringContaining('still running') } });
  desk.stop();
  expect(await running).toEqual(await run());
  expect(robot.sent).toHaveLength(1);
});

test('denials never push out the key of an action that ran, and a passing fault is not remembered', async () => {
  const retries = new Retries('secret');
  let decided = 0;
  const attempt = (key, decision, reason) =>
    retries.action(retries.labelOf(keyed(key), 'action', ''), async () => ({ decision, reason, record: ++decided }));
  const ran = await attempt('ran', 'allow');
  for (let n = 0; n <= REMEMBERED_KEYS; n++) await attempt(`flood ${n}`, 'deny');
  expect(await attempt('ran', 'allow')).toBe(ran);
  await attempt('again', 'deny', 'overloaded');
  expect((await attempt('again', 'allow')).decision).toBe('allow');
});

test('a restart recalls only the latest keys that started something, however many were denied since', async () => {
  const { ask, host } = await served();
  const labels = [];
  host.gate.subscribe(({ key, decision }) => decision === 'allow' && labels.push(key));
  for (let n = 0; n < 3; n++) await ask('/v1/actions?wait=5', speak(`${n}`), keyed(`ran ${n}`));
  for (let n = 0; n < 5; n++) await ask('/v1/actions', go('station-103'), keyed(`denied ${n}`));
  const recalled = await retriesOf(host, 'unused', 2);
  const reasons = labels.map((label) => recalled.action(label, async () => ({ decision: 'deny', reason: 'anew' })));
  expect((await Promise.all(reasons)).map(({ reason }) => reason)).toEqual(['anew', 'granted', 'granted']);
});
