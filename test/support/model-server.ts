import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/**
 * A stand-in for a model's endpoint, on loopback. `answer` returns the model's text, or `{status, headers, body}`
 * for a reply of another kind, or nothing to leave the request hanging.
 */
export async function modelServer(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const seen = { path: request.url, headers: request.headers, body: await json(request) };
    requests.push(seen);
    const given = answer(seen, requests.length);
    if (given === undefined) return;
    const reply = typeof given === 'string' ? { body: wrapped(given, seen.path) } : given;
    response.writeHead(reply.status ?? 200, { 'content-type': 'application/json', ...reply.headers });
    response.end(JSON.stringify(reply.body ?? {}));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => {
    server.close().closeAllConnections();
  });
  return { url: `http://127.0.0.1:${server.address().port}/v1`, requests };
}

function wrapped(text, path) {
  if (!path.endsWith('/messages')) {
    return { choices: [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content: text } }] };
  }
  const usage = { input_tokens: 1, output_tokens: 1 };
  return { type: 'message', content: [{ type: 'text', text }], stop_reason: 'end_turn', usage };
}
