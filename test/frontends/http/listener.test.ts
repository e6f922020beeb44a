import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { MAX_CONNECTIONS } from '../../../src/frontends/http/connections.ts';
import { MAX_PIPELINED } from '../../../src/frontends/http/listener.ts';
import { gateFolder, go, served, speak } from '../../support/served-gate.ts';
import { until } from '../../support/until.ts';

async function socketTo(port) {
  const socket = connect(port, '127.0.0.1').on('error', () => {});
  onTestFinished(() => void socket.destroy());
  await once(socket, 'connect');
  return socket;
}

const head = (line, folder, more = '') =>
  `${line} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${folder.bearerToken('planner')}\r\n${more}\r\n`;

test('a foreign Host or Origin is refused, token or not', async () => {
  const { call, port, robot } = await served({ allowHosts: ['Gate.example'] });
  const statusWith = async (headers) => (await call('/v1/actions', speak('hello'), { headers })).status;
  for (const host of [
    'evil.example',
    '127.0.0.1.evil.example',
    'localhost.evil.example:80',
    'localhost:80@evil.example',
  ]) {
    expect(await statusWith({ host }), host).toBe(403);
  }
  for (const origin of ['https://evil.example', 'null', 'http://localhost:1'])
    expect(await statusWith({ origin }), origin).toBe(403);
  expect(robot.sent).toEqual([]);
  for (const host of [`localhost:${port}`, '[::1]:9', 'gate.example'])
    expect(await statusWith({ host, origin: `http://${host}` })).toBe(200);
});

test('anywhere but loopback needs TLS', async () => {
  await expect(served({ host: '0.0.0.0' })).rejects.toThrow('--tls-cert');
});

test('a port that is taken leaves the gate free', async () => {
  const [{ port }, made] = [await served(), await gateFolder()];
  await expect(served({ made, port })).rejects.toThrow('it is in use');
  expect((await (await served({ made })).ask('/health')).status).toBe('ok');
});

test('malformed, nested, oversized and slow requests are refused, and none reaches the robot', async () => {
  const { call, port, folder, robot } = await served();
  const slow = text(await socketTo(port));
  const twice = '{"action":"speak","args":{"text":"a","text":"b"}}';
  for (const body of [
    '',
    '{',
    '[]',
    twice,
    `{"action":"speak","args":{"text":${'['.repeat(9000)}${']'.repeat(9000)}}}`,
  ]) {
    expect(await call('/v1/actions', body)).toMatchObject({
      status: 200,
      body: { decision: 'deny', reason: 'malformed' },
    });
  }
  const latin1 = Buffer.from(JSON.stringify(speak('é')), 'latin1');
  expect(await call('/v1/actions', latin1)).toMatchObject({ status: 400, body: { decision: 'deny' } });
  expect((await call('/v1/actions?wait=-1', speak('a'))).status).toBe(400);
  const chunk = `10001\r\n${'a'.repeat(0x10001)}\r\n`;
  for (const [header, body] of [
    ['Content-Length: 999999999\r\n', ''],
    ['Transfer-Encoding: chunked\r\n', chunk],
  ]) {
    const socket = await socketTo(port);
    socket.write(head('POST /v1/actions', folder, header) + body);
    expect(String((await once(socket, 'data'))[0])).toMatch(/^HTTP\/1.1 413/);
  }
  expect(await slow).toMatch(/^HTTP\/1.1 408/);
  expect(robot.sent).toEqual([]);
});

test('over the rate, only a stop gets through, in each of its forms', async () => {
  const { call, robot } = await served({ maxRate: 0.001 });
  expect((await call('/v1/actions', go('far-away'))).status).toBe(200);
  expect(await call('/v1/actions', speak('a'))).toMatchObject({ status: 429, body: { decision: 'deny' } });
  expect((await call('/v1/mission')).status).toBe(429);
  expect((await call('/v1/state', { battery: 1 }, { as: 'robot' })).status).toBe(200);
  const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  const tool = (name) => ({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name } });
  expect((await call('/mcp', tool('mission_status'), { headers })).status).toBe(429);
  for (const [path, body] of [
    ['/v1/stop', 'not even JSON'],
    ['/v1/actions', { action: 'stop', why: 'fire' }],
    ['/v1/actions', { action: 'drive', args: { speed: 0 } }],
    ['/mcp', tool('stop')],
  ]) {
    const { stops } = robot;
    expect((await call(path, body, { headers })).status).toBe(200);
    expect(robot.stops).toBeGreaterThan(stops);
  }
});

test('a full connection table makes room for a stop, and strangers cannot close a planner’s connection', async () => {
  const { ask, follow, port, folder, robot } = await served();
  const events = await follow('/v1/events');
  const crowd = async (words) => {
    const sockets = [];
    for (let n = 0; n < MAX_CONNECTIONS + 10; n++) {
      sockets.push((await socketTo(port)).resume());
      sockets[n].write(words);
    }
    await until(() => expect(sockets.filter(({ closed }) => closed).length).toBeGreaterThanOrEqual(10));
    const { stops } = robot;
    expect([(await ask('/v1/stop', '')).reason, robot.stops]).toEqual(['stop', stops + 1]);
  };
  await crowd('GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n');
  await until(() => expect(events.lines).toContain('event: stop'));
  await crowd(head('GET /v1/tools', folder));
});

test('a stop is answered while the disk hangs', async () => {
  const { ask, host, robot, gate } = await served();
  const { commit } = host.store;
  const { promise: disk, resolve: wake } = Promise.withResolvers<void>();
  host.store.commit = (written) => disk.then(() => commit.call(host.store, written));
  const proposed = ask('/v1/actions', go('far-away'));
  await until(() => expect(gate.status().running).toHaveLength(1));
  expect((await ask('/v1/stop', '')).reason).toBe('stop');
  wake();
  expect([(await proposed).decision, robot.sent]).toEqual(['deny', []]);
});

test('a deep pipeline is cut off', async () => {
  const { port, folder, gate } = await served();
  const socket = (await socketTo(port)).resume();
  socket.write(`${head('POST /v1/actions', folder, 'Content-Length: 2\r\n')}{}`.repeat(10 * MAX_PIPELINED));
  await until(() => expect(socket.closed).toBe(true));
  expect(gate.status().records).toBeLessThan(2 * MAX_PIPELINED);
});

const posted = (folder, action) => {
  const body = JSON.stringify(action);
  return head('POST /v1/actions', folder, `Content-Length: ${body.length}\r\n`) + body;
};

test('a stop does not overtake the proposal that was sent before it', async () => {
  const { port, folder, gate, robot } = await served();
  const socket = await socketTo(port);
  socket.write(posted(folder, go('far-away')) + head('POST /v1/stop', folder, 'Connection: close\r\n'));
  expect(await text(socket)).toMatch(/"reason":"stopped".*"reason":"stop"/s);
  expect([robot.sent, gate.status().running]).toEqual([[], []]);
});

test.each(['destroy', 'resetAndDestroy'])('a stop counts although its sender leaves at once, by %s', async (leave) => {
  const { port, folder, gate, call } = await served();
  await call('/v1/actions', go('far-away'));
  const socket = await socketTo(port);
  socket.write(posted(folder, { action: 'stop' }), () => socket[leave]());
  await until(() => expect(gate.status().running).toEqual([]));
});
