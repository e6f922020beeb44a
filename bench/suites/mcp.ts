import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { Client, StreamableHTTPClientTransport, type Transport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { type Bench, type Runner, race } from '../measure.ts';

const SERVER = resolve('test/support/robot-mcp-server.mjs');
const RELAY = resolve('bench/suites/mcp/relay.mjs');

/** One tool call by the official client: straight to a robot's MCP server, and to the same server through the gate. */
export default async function mcp(bench: Bench): Promise<void> {
  const authguard = (...args: string[]): unknown =>
    execFileSync(process.execPath, [bench.command, ...args], { cwd: bench.scratch });
  const mission = {
    name: 'bench',
    robot: 'rover',
    valid_for: '1h',
    allow: [{ action: 'beep', args: { hertz: { max: 1000 } } }],
  };
  writeFileSync(join(bench.scratch, 'mission.json'), JSON.stringify(mission));
  authguard('key', 'new', 'operator', '--no-passphrase');
  for (const gate of ['alone', 'served']) {
    authguard(
      'init',
      gate,
      '--robot',
      'rover',
      '--operator',
      'operator.pub',
      '--from-mcp',
      `"${process.execPath}" "${SERVER}"`,
    );
    authguard(
      'mission',
      'sign',
      'mission.json',
      '--site',
      `${gate}/site/site.yaml`,
      '--key',
      'operator.key',
      '--yes',
      '--out',
      `${gate}.token`,
    );
    authguard('mission', 'activate', `${gate}.token`, '--gate', gate);
  }
  const options = ['--max-rate', '1e9'];
  const service = spawn(
    process.execPath,
    [bench.command, 'serve', '--gate', 'served', '--port', '0', '--json', ...options],
    {
      cwd: bench.scratch,
      stdio: ['ignore', 'pipe', 'ignore'],
    },
  );
  const clients: Client[] = [];
  const calling = async (transport: Transport): Promise<Runner> => {
    const client = new Client({ name: 'bench', version: '1' });
    clients.push(client);
    await client.connect(transport);
    return async () => {
      const hertz = Math.round(1000 * bench.random());
      const { content, isError } = await client.callTool({ name: 'beep', arguments: { hertz } });
      if (isError || !JSON.stringify(content).includes(`${hertz}`)) throw new Error(JSON.stringify(content));
    };
  };
  const stdio = (...args: string[]): Transport =>
    new StdioClientTransport({ command: process.execPath, args, cwd: bench.scratch });
  try {
    const { url } = JSON.parse((await once(createInterface({ input: service.stdout }), 'line'))[0]);
    const headers = {
      authorization: `Bearer ${readFileSync(join(bench.scratch, 'served/planner.token'), 'utf8').trim()}`,
    };
    const sides = {
      'no gate, stdio': await calling(stdio(SERVER)),
      'through a relay that only syncs two lines': await calling(stdio(RELAY, SERVER)),
      'through authguard mcp': await calling(stdio(bench.command, 'mcp', '--gate', 'alone', ...options)),
      'through authguard mcp and a served gate': await calling(stdio(bench.command, 'mcp', '--gate', 'served')),
      'through streamable HTTP': await calling(
        new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit: { headers } }),
      ),
    };
    const times = await race(sides, { seconds: 3 });
    for (const [name, timing] of Object.entries(times)) bench.time(`a tool call: ${name}`, timing);
    for (const [name, { p50 }] of Object.entries(times).slice(1))
      bench.figure(`added at p50: ${name}`, p50 - times['no gate, stdio'].p50, 'µs');
  } finally {
    await Promise.all(clients.map((client) => client.close()));
    if (service.kill()) await once(service, 'exit');
  }
}
