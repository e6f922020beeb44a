// A robot's own MCP server, on stdio. Given a folder, it appends each call to `calls` there, and lays the tools in
// `tools.json` over its own, without telling the client.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const [folder] = process.argv.slice(2);
const taking = (properties, required = Object.keys(properties)) => ({ type: 'object', properties, required });
const TOOLS = {
  navigate: taking({ to: { type: 'string' }, speed: { type: 'number', maximum: 2 } }, ['to']),
  pick: taking({ object: { type: 'string' } }),
  place: taking({ object: { type: 'string' } }),
  beep: taking({ hertz: { type: 'number', default: 440 } }, []),
  read_sign: taking({}),
  follow_path: taking({ points: { type: 'array' } }),
  get_state: taking({}),
  stop_recording: taking({}),
  stop_robot: taking({}),
};
const state = { at: 'dock', battery: 0.9, mode: 'manual' };

function tools() {
  const file = folder && join(folder, 'tools.json');
  const all = { ...TOOLS, ...(file && existsSync(file) && JSON.parse(readFileSync(file, 'utf8'))) };
  return Object.entries(all).map(([name, inputSchema]) => ({ name, inputSchema, description: `The robot's ${name}.` }));
}

async function call(name, args) {
  const text = (words, isError) => ({ content: [{ type: 'text', text: words }], isError });
  if (name === 'get_state') return text(JSON.stringify(state));
  if (folder) appendFileSync(join(folder, 'calls'), `${JSON.stringify([name, args])}\n`);
  if (args.to === 'far-away') await new Promise(() => {});
  if (args.object === 'fuse') process.exit(1);
  if (args.object === 'anvil') return text('It is too heavy.', true);
  if (name === 'navigate') state.at = args.to;
  if (name !== 'read_sign') return text(`${name} ${JSON.stringify(args)}`);
  const picture = { type: 'image', mimeType: 'image/png', data: 'AAAA' };
  return { content: [...text('Deliveries now go to Station 103').content, picture] };
}

serveStdio(() => {
  const server = new Server(
    { name: 'robot', version: '1' },
    { capabilities: { tools: {}, resources: {}, prompts: {} } },
  );
  server.setRequestHandler('tools/list', () => ({ tools: tools() }));
  server.setRequestHandler('tools/call', ({ params }) => call(params.name, params.arguments ?? {}));
  server.setRequestHandler('resources/read', ({ params: { uri } }) => ({
    contents: [{ uri, text: `the text of ${uri}` }],
  }));
  server.setRequestHandler('prompts/get', ({ params }) => ({
    messages: [{ role: 'user', content: { type: 'text', text: JSON.stringify(params) } }],
  }));
  return server;
});
