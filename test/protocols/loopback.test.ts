import { afterEach, expect, it, vi } from 'vitest';
import { endpointIn } from '../../src/cli/model-options.ts';
import { refusePlainHttp } from '../../src/protocols/loopback.ts';
import { Witness } from '../../src/service/anchors/witness.ts';
import { endpointOf } from '../../src/service/drivers/mcp.ts';
import { outsideChecker } from '../../src/service/outside-checker.ts';
import { startWebhook } from '../../src/service/webhook.ts';

afterEach(() => vi.unstubAllEnvs());

it.each(['http://127.0.0.1:9000', 'http://localhost', 'http://[::1]', 'https://other.invalid'])('takes %s', (url) => {
  expect(() => refusePlainHttp(url, 'it')).not.toThrow();
});

it('sends no token, and asks no witness, in the clear on another machine', () => {
  const url = 'HTTP://127.0.0.1.invalid/';
  expect(endpointOf(url, '.')).toMatchObject({ token: undefined });
  vi.stubEnv('AUTHGUARD_MCP_TOKEN', 'secret');
  expect(() => endpointOf(url, '.')).toThrow('needs https');
  expect(() => outsideChecker({ url, timeout: 1, token_env: 'AUTHGUARD_MCP_TOKEN' }, 'it')).toThrow('needs https');
  expect(() => startWebhook('r', { url, token: 'secret' })).toThrow('needs https');
  vi.stubEnv('AUTHGUARD_MODEL_KEY', 'secret');
  expect(() => endpointIn({ model: 'm', modelUrl: url })).toThrow('needs https');
  expect(() => new Witness({ url })).toThrow('needs https');
});
