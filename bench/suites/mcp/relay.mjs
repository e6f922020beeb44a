// The floor for a gateway: the SDK on both sides, and a synced line before and after each call. It checks nothing.
import { fdatasyncSync, openSync, writeSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const identity = { name: 'relay', version: '1' };
const log = openSync('relay.log', 'a');
const robot = new Client(identity);
await robot.connect(new StdioClientTransport({ command: process.execPath, args: process.argv.slice(2) }));
process.stdin.on('end', () => robot.close());

function record(value) {
  writeSync(log, `${JSON.stringify(value)}\n`);
  fdatasyncSync(log);
  return value;
}

serveStdio(() => {
  const server = new Server(identity, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/call', async ({ params }) => record(await robot.callTool(record(params))));
  return server;
});
