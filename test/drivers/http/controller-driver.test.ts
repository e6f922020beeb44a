import { expect, test } from 'vitest';
import { gateFolder, go, served, speak } from '../../support/served-gate.ts';
import { until } from '../../support/until.ts';

async function controlled() {
  const gate = await served({ driver: null });
  const attach = async () => {
    const { lines, response } = await gate.follow('/v1/commands', { as: 'robot' });
    const commands = () => lines.map((line) => JSON.parse(line)).filter(({ type }) => type !== 'heartbeat');
    return { lines, commands, response };
  };
  return { ...gate, attach };
}

test('a controller gets a stop, then only checked actions, and its outcome reaches the planner', async () => {
  const { ask, attach, gate } = await controlled();
  const { lines, commands } = await attach();
  await ask('/v1/actions', go('station-103'));
  const { id } = await ask('/v1/actions', go('pharmacy'));
  const targets = [{ arg: 'to', name: 'pharmacy' }];
  const action = { type: 'action', id, action: 'navigate', args: { to: 'pharmacy', via: [], speed: 1 }, targets };
  await until(() => expect(commands()).toEqual([{ type: 'stop' }, action]));
  await ask(
    '/v1/outcomes',
    { id, outcome: 'failed', detail: 'A door is shut', state: { at: 'dock' } },
    { as: 'robot' },
  );
  expect(await ask(`/v1/actions/${id}?wait=60`)).toMatchObject({ outcome: 'failed', message: 'A door is shut' });
  expect(gate.status().state.at).toBe('dock');
  await until(() => expect(lines).toContain('{"type":"heartbeat"}'));
});

test('with no controller an action is halted, and none that connects later is sent it', async () => {
  const { ask, attach } = await controlled();
  const { outcome } = await ask('/v1/actions?wait=60', go('pharmacy'));
  expect(outcome).toMatchObject({ outcome: 'halted', message: expect.stringContaining('No controller') });
  const { lines, commands } = await attach();
  await until(() => expect(lines.length).toBeGreaterThan(1));
  expect(commands()).toEqual([{ type: 'stop' }]);
});

test('when the line breaks, a motion is halted and the outcome of anything else is unknown', async () => {
  const { ask, attach, gate } = await controlled();
  const { response } = await attach();
  const ids = [(await ask('/v1/actions', go('pharmacy'))).id, (await ask('/v1/actions', speak('hello'))).id];
  response.destroy();
  expect(await Promise.all(ids.map((id) => gate.outcome(id)))).toMatchObject([
    { outcome: 'halted' },
    { outcome: 'unknown' },
  ]);
});

test('a controller that is replaced, or whose gate closes, is told to stop', async () => {
  const { ask, attach, close } = await controlled();
  for (const end of [attach, close]) {
    const { commands, response } = await attach();
    await ask('/v1/actions', go('pharmacy'));
    await end();
    await until(() => expect(response.complete).toBe(true));
    expect(
      commands()
        .map(({ type }) => type)
        .slice(0, 3),
    ).toEqual(['stop', 'action', 'stop']);
  }
});

test('an address is refused, since the controller is the one that connects', async () => {
  await expect(gateFolder({ driver: 'http://localhost:8000' })).rejects.toThrow('the controller connects to the gate');
});
