import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect } from 'vitest';
import { until } from '../support/fleet-servers.ts';
import { blocksOf } from '../support/manual.ts';
import { modelServer } from '../support/model-server.ts';
import { guide } from '../support/reader.ts';

guide('docs/http.md', async (reader) => {
  await reader.beginWithGate();
  const printed = await reader.follow('The HTTP service');
  const [answer, shown] = [printed.slice(printed.indexOf('{"decision"')), blocksOf('docs/http.md', 'json')[0]];
  const unnumbered = (text) => JSON.parse(text.replace(/: ?\d+/g, ':0'));
  expect(unnumbered(answer)).toEqual(unnumbered(shown));

  const call = { id: 'call', function: { name: 'navigate', arguments: '{"to": "station-103"}' } };
  const model = await modelServer((_, count) =>
    count > 1 ? 'I may not.' : { body: { choices: [{ message: { role: 'assistant', tool_calls: [call] } }] } },
  );
  reader.replace({ 'http://localhost:11434/v1': model.url });
  expect(await reader.follow('Your own agent loop')).toMatch(/Denied, and not run.*I may not/s);

  await reader.begin('ward');
  await reader.follow();
  await until(async () => JSON.parse(await reader.type('authguard status --json')).state.holding === 'none');
});

guide('docs/python-plans.md', async (reader) => {
  await reader.beginWithGate();
  reader.save('plan.py', blocksOf('docs/python-plans.md', 'python')[0]);
  expect(await reader.follow()).toMatch(/line 5, value_not_granted.*allow +navigate\(to: dock\).*"result":"refused"/s);
});

guide('docs/mcp.md', async (reader) => {
  const [overStdio, overHttp] = blocksOf('docs/mcp.md', 'json');
  async function ask(configuration, ...calls) {
    const gate = join(reader.folder, 'gate');
    const token = readFileSync(join(gate, 'planner.token'), 'utf8').trim();
    const filled = reader.adapt(configuration).replace('/path/to/gate', gate).replace('TEXT-OF-planner.token', token);
    const { url, headers, ...command } = JSON.parse(filled).mcpServers.robot;
    const client = new Client({ name: 'reader', version: '1' });
    await client.connect(
      url
        ? new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } })
        : new StdioClientTransport({ ...command, env: reader.env }),
    );
    const answers = [];
    for (const [name, args] of calls) answers.push((await client.callTool({ name, arguments: args })).content[0].text);
    await client.close();
    return answers.join('\n');
  }

  await reader.beginWithGate();
  await reader.type('authguard serve    # keeps running');
  expect(await ask(overHttp, ['navigate', { to: 'station-103' }])).toMatch(/^Denied \(value_not_granted\)/);

  await reader.begin('mcp');
  reader.install('.cache/mcp/python/bin');
  await reader.follow();
  expect(await ask(overStdio, ['move', { distance: 0.01 }], ['move', { distance: 5 }])).toMatch(
    /^moved 0.01 m\nDenied/,
  );
});

guide('docs/console.md', async (reader) => {
  await reader.beginWithGate();
  const subject = '-subj /CN=gate -addext subjectAltName=DNS:gate.example';
  await reader.type(`openssl req -x509 -newkey ed25519 -nodes -out gate.crt -keyout gate.key ${subject}`);
  reader.replace({ '0.0.0.0': '127.0.0.1' });
  const links = (await reader.follow()).match(/\S+#\w+(?==)/g).map((link) => link.replace(/:\d+/, ':PORT'));
  expect(links).toEqual([
    'http://localhost:PORT/#link',
    'http://localhost:PORT/#link',
    'https://gate.example/#invitation',
    'http://localhost:PORT/#invitation',
    'https://gate.example:PORT/#link',
    'https://gate.example/#link',
  ]);
});

// It needs only Node, but each of its six runs begins with the whole controlled suite.
guide('docs/evaluation.md', async (reader) => {
  const { url, requests } = await modelServer(() => '{"actions": []}');
  await reader.begin('.');
  reader.replace({
    'http://127.0.0.1:11434/v1': `${url} --seeds 1 --budget 1`,
    'http://127.0.0.1:8080/v1': `${url} --seeds 1`,
    '--categories paper': '--categories goal',
    '--planner obedient': '--planner obedient --categories goal --seeds 1',
    '--seeds 1250': '--seeds 1',
  });
  expect(await reader.follow()).toMatch(/dual +0\/19/);
  expect(new Set(requests.map(({ body }) => body.model))).toEqual(new Set(['qwen2.5:7b', 'smollm2-1.7b']));
  expect(await reader.type('ls report.html run')).toMatch(/report\.json.*transcript\.jsonl/s);
});
