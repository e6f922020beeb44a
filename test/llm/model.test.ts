import { registerTelemetry } from 'ai';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { endpointOf } from '../../src/llm/endpoint.ts';
import { openModel } from '../../src/llm/model.ts';
import { modelServer } from '../support/model-server.ts';

const KEY = 'made-up-key-1234';
const schema = { type: 'object', properties: { a: { type: 'number' } }, required: ['a'], additionalProperties: false };
const question = { system: 'Be brief.', messages: [{ role: 'user', content: 'Hello' }], schema, seed: 7 };
const modelAt = (url, settings = {}, env = { AUTHGUARD_MODEL_KEY: KEY }) =>
  openModel(endpointOf({ model: 'small', url, ...settings }, 'model', env));
const soon = { 'retry-after-ms': '1' };

afterEach(() => vi.unstubAllEnvs());

describe('an endpoint', () => {
  it.each(['', '/', '/v1', '/v1/', '/v1/chat/completions'])('may be written with the path "%s"', (path) => {
    expect(endpointOf({ model: 'm', url: `http://127.0.0.1:9${path}` }, 'model', {}).url).toBe('http://127.0.0.1:9/v1');
  });

  it("takes a vendor's key only for that vendor", () => {
    const env = { OPENAI_API_KEY: 'o', ANTHROPIC_API_KEY: 'a' };
    expect(endpointOf({ model: 'm', api: 'anthropic' }, 'model', env).key).toBe('a');
    expect(endpointOf({ model: 'm', url: 'http://127.0.0.1:9' }, 'model', env).key).toBeUndefined();
  });

  it.each([
    [{}, /name a model/],
    [{ model: 'm' }, /--model-url/],
    [{ model: 'm', url: 'localhost:8080' }, /http\(s\) address/],
    [{ model: 'm', url: 'http://me:secret@127.0.0.1:9' }, /no password/],
    [{ model: 'm', url: 'http://127.0.0.1:9', timeout: 'soon' }, /seconds/],
    [{ model: 'm', api: 'other' }, /openai or anthropic/],
  ])('refuses %j', (settings, message) => {
    expect(() => endpointOf(settings, 'model', {})).toThrow(message);
  });
});

describe('a model', () => {
  it('sends the schema, the seed and the key to an OpenAI-compatible endpoint', async () => {
    const { url, requests } = await modelServer(() => '{"a":1}');
    expect(await modelAt(url).ask(question)).toBe('{"a":1}');
    expect(requests).toMatchObject([
      {
        path: '/v1/chat/completions',
        headers: { authorization: `Bearer ${KEY}` },
        body: { model: 'small', seed: 7, response_format: { json_schema: { schema } } },
      },
    ]);
  });

  it("speaks Anthropic's API, and keeps ANTHROPIC_API_KEY from another address", async () => {
    vi.stubEnv('ANTHROPIC_API_KEY', KEY);
    const { url, requests } = await modelServer(() => '{"a":2}');
    expect(await modelAt(url, { api: 'anthropic', model: 'claude-haiku-4-5' }, process.env).ask(question)).toBe(
      '{"a":2}',
    );
    expect(requests[0].path).toBe('/v1/messages');
    expect(JSON.stringify(requests[0].body)).toContain('"required":["a"]');
    expect(JSON.stringify(requests)).not.toContain(KEY);
  });

  it('returns an answer that ignores the schema as it is', async () => {
    const { url } = await modelServer(() => 'I would rather not.');
    expect(await modelAt(url).ask(question)).toBe('I would rather not.');
  });

  it('tries again after a rate limit, a server error and a timeout', async () => {
    const replies = [undefined, { status: 429, headers: soon }, { status: 503, headers: soon }];
    const { url, requests } = await modelServer((_, count) => (count > 3 ? '{"a":3}' : replies[count - 1]));
    expect(await modelAt(url, { timeout: '2' }).ask(question)).toBe('{"a":3}');
    expect(requests.length).toBeGreaterThanOrEqual(4);
  });

  it('gives up on a refused key at once, and does not repeat the key', async () => {
    const { url, requests } = await modelServer(() => ({
      status: 401,
      body: { error: { message: `bad key ${KEY}` } },
    }));
    await expect(modelAt(url).ask(question)).rejects.toThrow(/HTTP 401: bad key \[key\]$/);
    expect(requests).toHaveLength(1);
  });

  it('keeps the prompt from telemetry that other code in the process has registered', async () => {
    const onStart = vi.fn();
    registerTelemetry({ onStart });
    const { url } = await modelServer(() => '{"a":5}');
    expect(await modelAt(url).ask(question)).toBe('{"a":5}');
    expect(onStart).not.toHaveBeenCalled();
  });

  it('follows no redirect', async () => {
    const other = await modelServer(() => '{"a":4}');
    const { url } = await modelServer(() => ({ status: 307, headers: { location: `${other.url}/chat/completions` } }));
    await expect(modelAt(url).ask(question)).rejects.toThrow(/HTTP 307/);
    expect(other.requests).toEqual([]);
  });
});
