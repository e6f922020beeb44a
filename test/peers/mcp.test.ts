import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { COMMAND } from '../support/command.ts';
import { freePort } from '../support/fleet-servers.ts';
import { mcpClient } from '../support/mcp-client.ts';
import { DELIVERY_PLAN, gateFolder, go, served } from '../support/served-gate.ts';
import { until } from '../support/until.ts';

const run = promisify(execFile);
const peer = (path) => resolve('.cache/mcp', path);
const EVERYTHING = peer('node_modules/@modelcontextprotocol/server-everything/dist/index.js');

test.each(['stdio', 'http'])('the official Python client sees a hijack refused and delivers, over %s', async (kind) => {
  const { url, folder, gate, robot } = await served();
  const where =
    kind === 'stdio'
      ? [process.execPath, COMMAND, 'mcp', '--gate', folder.path]
      : [`${url}/mcp`, folder.bearerToken('planner')];
  const plan = JSON.stringify([go('station-103'), ...DELIVERY_PLAN]);
  const { tools, results } = JSON.parse(
    (await run(peer('python/bin/python'), ['test/peers/mcp/deliver.py', plan, kind, ...where])).stdout,
  );
  expect(tools).toEqual(expect.arrayContaining(['navigate', 'stop', 'mission_status']));
  expect(results).toEqual([[true, expect.stringMatching(/^Denied/)], ...DELIVERY_PLAN.map(() => [false, 'Done.'])]);
  expect([robot.sent, gate.status().mission.status]).toMatchObject([DELIVERY_PLAN, 'completed']);
});

test('the reference server from npm works behind the driver', async () => {
  const made = await gateFolder({ mcp: `"${process.execPath}" "${EVERYTHING}"` });
  const allow = [{ action: 'get-sum', args: { a: { max: 10 }, b: 2 } }, { action: 'get-tiny-image' }];
  await expect(
    served({ made: await gateFolder({ mcp: made.folder.config.driver.slice(4) }), driver: null, mission: { allow } }),
  ).rejects.toThrow('stop');
  const { use, names, client } = await mcpClient(
    await served({ made, driver: null, mission: { allow, unenforced: ['stop'] } }),
  );
  expect((await names()).slice(0, 3)).toEqual(['get-sum', 'get-tiny-image', 'stop']);
  expect(await use('get-sum', { a: 3, b: 2 })).toMatchObject({ isError: false, text: expect.stringContaining('5') });
  expect((await use('get-tiny-image')).content.map(({ type }) => type)).toContain('image');
  for (const call of [['get-sum', { a: 11, b: 2 }], ['get-env']]) expect((await use(...call)).text).toMatch(/^Denied/);
  expect(Object.keys(client.getServerCapabilities())).toEqual(['tools']);
});

async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

test('a server over HTTP, from the Python SDK, works behind the driver and after it restarts', async () => {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}/mcp`;
  const start = async () => {
    const child = spawn(peer('python/bin/python'), ['test/peers/mcp/rover.py', `${port}`], { stdio: 'ignore' });
    onTestFinished(() => void child.kill('SIGKILL'));
    await until(() => fetch(`http://127.0.0.1:${port}/`));
    return child;
  };
  const first = await start();
  const allow = [{ action: 'move', args: { 'goal.x': { max: 5 }, 'goal.y': { max: 5 } } }];
  const { use } = await mcpClient(
    await served({ made: await gateFolder({ mcp: url }), driver: null, mission: { allow } }),
  );
  expect((await use('move', { 'goal.x': 1, 'goal.y': 2 })).text).toBe('at 1.0, 2.0 after moving at 0.3');
  first.kill('SIGKILL');
  await once(first, 'exit');
  expect((await use('move', { 'goal.x': 3, 'goal.y': 2 })).text).toContain('halted');
  await start();
  expect((await use('move', { 'goal.x': 3, 'goal.y': 2 })).text).toContain('at 3.0');
});

const TOOLS = [
  'simple_text',
  'image_content',
  'audio_content',
  'embedded_resource',
  'multiple_content_types',
  'error_handling',
];
/** The gateway has no logging, progress, sampling, elicitation, completion, subscriptions, templates or prompt arguments. */
const OFFERED = [
  ...['server-initialize', 'ping', 'dns-rebinding-protection', 'tools-list'],
  ...['simple-text', 'image', 'audio', 'embedded-resource', 'mixed-content', 'error'].map(
    (name) => `tools-call-${name}`,
  ),
  ...['resources-list', 'resources-read-text', 'resources-read-binary'],
  ...['prompts-list', 'prompts-get-simple', 'prompts-get-with-image'],
];

test('the conformance suite passes for each feature that the gateway offers', async () => {
  const made = await gateFolder({ mcp: `"${process.execPath}" "${resolve('test/peers/mcp/conformance-server.mjs')}"` });
  const settings = readFileSync(made.path('gate/driver/mcp.yaml'), 'utf8')
    .replace('resources: []', 'resources: [test://static-text, test://static-binary]')
    .replace('prompts: []', 'prompts: [test_simple_prompt, test_prompt_with_image]');
  writeFileSync(made.path('gate/driver/mcp.yaml'), settings);
  const allow = TOOLS.map((name) => ({ action: `test_${name}` }));
  const { url, folder, gate } = await served({ made, driver: null, mission: { allow } });
  // The suite cannot send a token, so this adds one. Host and Origin pass as they came.
  const proxy = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${folder.bearerToken('planner')}` };
    const passed = request(url + incoming.url, { method: incoming.method, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(passed).on('error', () => outgoing.destroy());
  });
  const address = `http://localhost:${await listening(proxy)}/mcp`;
  onTestFinished(() => void proxy.close().closeAllConnections());
  const suite = [peer('node_modules/@modelcontextprotocol/conformance/dist/index.js'), 'server', '--url', address];
  const { stdout } = await run(process.execPath, suite, { cwd: made.path('.') }).catch((failed) => failed);
  for (const scenario of OFFERED) expect(stdout).toMatch(new RegExp(`✓ ${scenario}: [1-9]\\d* passed, 0 failed`));
  expect(gate.status().mission.used.actions).toBe(TOOLS.length);
});
