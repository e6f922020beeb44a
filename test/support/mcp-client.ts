import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';
import { COMMAND } from './command.ts';

/** The official client: over HTTP to a gate's `url`, or else over `authguard mcp`. */
export async function mcpClient({ url, folder }, mode = 'legacy', options = {}) {
  const client = new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode }, ...options });
  const requestInit = { headers: { authorization: `Bearer ${folder.bearerToken('planner')}` } };
  onTestFinished(() => client.close());
  await client.connect(
    url
      ? new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit })
      : new StdioClientTransport({ command: process.execPath, args: [COMMAND, 'mcp', '--gate', folder.path] }),
  );
  async function use(name, args = {}, callOptions = undefined) {
    const result = await client.callTool({ name, arguments: args }, callOptions);
    return { ...result, text: result.content[0].text };
  }
  return { client, use, names: async () => (await client.listTools()).tools.map(({ name }) => name) };
}
