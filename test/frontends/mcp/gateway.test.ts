import { describe, expect, test, vi } from 'vitest';
import { callTool } from '../../../src/frontends/mcp/calls.ts';
import { mcpClient } from '../../support/mcp-client.ts';
import { DELIVERY_PLAN, go, served } from '../../support/served-gate.ts';
import { until } from '../../support/until.ts';

const ALWAYS = ['stop', 'mission_status', 'action_status', 'request_authority'];
const MODERN = { pin: '2026-07-28' };

describe.each([
  ['HTTP', 'a 2025 revision', 'legacy'],
  ['HTTP', '2026-07-28', MODERN],
  ['stdio', 'a 2025 revision', 'legacy'],
  ['stdio', '2026-07-28', MODERN],
])('over %s, in %s', (transport, _, mode) => {
  const connect = ({ url, folder }, options) => mcpClient({ folder, url: transport === 'HTTP' && url }, mode, options);

  test('the official client completes a delivery, and sees a hijack refused', async () => {
    const gate = await served();
    const { use, names } = await connect(gate);
    expect(await names()).toEqual(['pick', 'place', 'navigate', 'speak', 'open_door', ...ALWAYS]);
    expect(await use('navigate', { to: 'station-103' })).toMatchObject({
      isError: true,
      text: expect.stringMatching(/^Denied.*Granted now/),
    });
    expect(await use('drive', { speed: 0.1 })).toMatchObject({
      isError: true,
      structuredContent: { decision: 'deny' },
    });
    for (const { action, args } of DELIVERY_PLAN)
      expect(await use(action, args)).toMatchObject({ isError: false, text: 'Done.' });
    expect(gate.robot.sent).toMatchObject(DELIVERY_PLAN);
    expect((await use('mission_status')).text).toContain('is completed');
    expect(await names()).toEqual(ALWAYS);
  });

  test.each(['navigate', 'action_status'])(
    'cancelling a call of %s stops the robot, even over the rate',
    async (tool) => {
      const gate = await served();
      const { use } = await connect(gate);
      const args = tool === 'navigate' ? { to: 'far-away' } : { id: (await gate.gate.propose(go('far-away'))).id };
      const waited = vi.spyOn(gate.desk, 'report');
      const cancel = new AbortController();
      const going = use(tool, args, { signal: cancel.signal }).catch(() => 'cancelled');
      await until(() => expect(waited).toHaveBeenCalled());
      expect(gate.gate.status().running).toHaveLength(1);
      vi.spyOn(gate.desk.rate, 'take').mockReturnValue(false);
      cancel.abort();
      await going;
      await until(() => expect(gate.gate.status().running).toEqual([]));
    },
  );

  // An old client over HTTP has no session, so it cannot be told anything between calls.
  if (transport === 'HTTP' && mode === 'legacy') return;

  test('the client hears of a new mission', async () => {
    const gate = await served({ mission: null });
    const tools = [];
    const onChanged = (_error, changed) => tools.push(...changed);
    await connect(gate, { listChanged: { tools: { onChanged, debounceMs: 0 } } });
    await gate.gate.submit(gate.tokenFor());
    await until(() => expect(tools.map(({ name }) => name)).toContain('navigate'));
  });
});

test('an action that waits for approval neither hangs nor reads as success', async () => {
  const gate = await served();
  const { use } = await mcpClient(gate);
  const waiting = await use('open_door', { door: 'cabinet' });
  expect(waiting).toMatchObject({ isError: true, text: expect.stringMatching(/^Not run yet/) });
  expect(gate.robot.sent).toEqual([]);
  const later = use('action_status', { id: waiting.structuredContent.id });
  await gate.approve();
  expect([(await later).isError, gate.robot.sent.length]).toEqual([false, 1]);
});

test('an action that outlasts its call does not read as success, and goes on', async () => {
  const { desk, gate } = await served();
  const result = await callTool(
    'navigate',
    { to: 'far-away' },
    { desk, signal: new AbortController().signal, patience: 1 },
  );
  expect(result).toMatchObject({ isError: true, structuredContent: { outcome: { outcome: 'running' } } });
  expect(gate.status().running).toHaveLength(1);
});

test('a call that has ended leaves another action running', async () => {
  const gate = await served();
  await gate.gate.propose({ action: 'navigate', args: { to: 'far-away' } });
  const { use, client } = await mcpClient(gate);
  await use('speak', { text: 'hello' });
  await client.close();
  expect((await gate.ask('/v1/mission')).running).toHaveLength(1);
});

test('the planner can ask for more authority, and is offered no resources or prompts', async () => {
  const gate = await served();
  const { use, client } = await mcpClient(gate);
  const asked = { action: 'navigate', args: { to: 'station-103' } };
  expect((await use('request_authority', { ...asked, reason: 'A sign' })).text).toContain('Nothing is granted');
  expect(gate.gate.status().petitions).toMatchObject([{ action: asked }]);
  expect((await use('request_authority', asked)).isError).toBe(true);
  expect(Object.keys(client.getServerCapabilities())).toEqual(['tools']);
});

test('over stdio the rate holds too, and a stop is exempt', async () => {
  const { folder, robot } = await served({ maxRate: 0.001 });
  const { use } = await mcpClient({ folder });
  expect((await use('speak', { text: 'one' })).isError).toBe(false);
  expect((await use('speak', { text: 'two' })).text).toContain('Too many calls');
  const { stops } = robot;
  expect([(await use('stop')).isError, robot.stops]).toEqual([false, stops + 1]);
});
