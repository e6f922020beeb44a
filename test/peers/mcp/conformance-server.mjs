// The tools, resources and prompts that the conformance suite asks for by name. The gate stands in front of this.
import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const text = { type: 'text', text: 'Some words' };
const image = { type: 'image', mimeType: 'image/png', data: 'AAAA' };
const resource = {
  type: 'resource',
  resource: { uri: 'test://embedded-resource', mimeType: 'text/plain', text: 'More words' },
};
const RESULTS = {
  stop: { content: [] },
  test_simple_text: { content: [text] },
  test_image_content: { content: [image] },
  test_audio_content: { content: [{ type: 'audio', mimeType: 'audio/wav', data: 'AAAA' }] },
  test_embedded_resource: { content: [resource] },
  test_multiple_content_types: { content: [text, image, resource] },
  test_error_handling: { content: [text], isError: true },
};

serveStdio(() => {
  const server = new Server(
    { name: 'fixtures', version: '1' },
    { capabilities: { tools: {}, resources: {}, prompts: {} } },
  );
  server.setRequestHandler('tools/list', () => ({
    tools: Object.keys(RESULTS).map((name) => ({ name, inputSchema: { type: 'object' } })),
  }));
  server.setRequestHandler('tools/call', ({ params }) => RESULTS[params.name]);
  server.setRequestHandler('resources/read', ({ params: { uri } }) => ({
    contents: [
      uri.endsWith('binary')
        ? { uri, mimeType: 'image/png', blob: 'AAAA' }
        : { uri, mimeType: 'text/plain', text: 'Words' },
    ],
  }));
  server.setRequestHandler('prompts/get', () => ({
    messages: [image, text].map((content) => ({ role: 'user', content })),
  }));
  return server;
});
