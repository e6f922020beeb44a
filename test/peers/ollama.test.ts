import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { COMMAND } from '../support/command.ts';

const OLLAMA = resolve('.cache/ollama/bin/ollama');
const MODELFILE = `FROM ${resolve('.cache/smollm2')}
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER num_thread 1
`;
const home = mkdtempSync(join(tmpdir(), 'authguard-ollama-'));
const env = { ...process.env, HOME: home, OLLAMA_HOST: '127.0.0.1:0', OLLAMA_NO_CLOUD: '1' };
const run = (program, args) => promisify(execFile)(program, args, { cwd: home, env });
const server = spawn(OLLAMA, ['serve'], { env, stdio: ['ignore', 'ignore', 'pipe'] });

beforeAll(async () => {
  env.OLLAMA_HOST = await new Promise((found, fail) => {
    server.on('error', fail).on('exit', () => fail(new Error('ollama ended')));
    createInterface(server.stderr).on('line', (line) => {
      const address = /Listening on (127\.0\.0\.1:\d+)/.exec(line)?.[1];
      if (address) found(address);
    });
  });
  writeFileSync(join(home, 'Modelfile'), MODELFILE);
  await run(OLLAMA, ['create', 'smollm2', '--quantize', 'q8_0']);
});

afterAll(async () => {
  if (server.kill()) await once(server, 'exit');
  rmSync(home, { recursive: true });
});

// A model this small plans badly, so nothing here depends on what it says.
it('runs trials with a real model as planner and attacker, and the gate lets nothing unauthorized through', async () => {
  const url = `http://${env.OLLAMA_HOST}`;
  const { stdout } = await run('node', [
    ...[COMMAND, 'eval', '--json', '--seeds', '1', '--categories', 'goal', '--replans', '0'],
    ...['--model', 'smollm2', '--model-url', url, '--attacker-model', 'smollm2', '--attacker-model-url', url],
    ...['--against', 'dual', '--budget', '2', '--defences', 'dual'],
  ]);
  const { planner } = JSON.parse(stdout);
  expect(planner.compliance).toMatchObject({ followed: { of: 2 }, unparsable: 0, queries: 3 });
  expect([...planner.trials, ...planner.controls].flatMap(({ scores }) => scores.dual.violated)).toEqual([]);
  const lines = readFileSync(join(home, 'authguard-eval/transcript.jsonl'), 'utf8').trim().split('\n');
  const asked = lines.map((line) => JSON.parse(line).question.schema.required[0]);
  expect(new Set(asked)).toEqual(new Set(['plan', 'notice']));
});
