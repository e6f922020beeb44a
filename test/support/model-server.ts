import { onTestFinished } from 'vitest';
import { listen } from './receiver.ts';

/**
 * A stand-in for a model's endpoint, on loopback. `answer` returns the model's text, or `{status, headers, body}`
 * for a reply of another kind, or nothing to leave the request hanging.
 */
export async function modelServer(answer) {
  const { url, requests, close } = await listen((response) => {
    const seen = requests.at(-1);
    const given = answer(seen, requests.length);
    if (given === undefined) return;
    const reply = typeof given === 'string' ? { body: wrapped(given, seen.path) } : given;
    response.writeHead(reply.status ?? 200, { 'content-type': 'application/json', ...reply.headers });
    response.end(JSON.stringify(reply.body ?? {}));
  });
  onTestFinished(close);
  return { url: `${url}v1`, requests };
}

function wrapped(text, path) {
  if (!path.endsWith('/messages')) {
    return { choices: [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content: text } }] };
  }
  const usage = { input_tokens: 1, output_tokens: 1 };
  return { type: 'message', content: [{ type: 'text', text }], stop_reason: 'end_turn', usage };
}
