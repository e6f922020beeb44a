import { appendFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { runCommand } from '../support/command.ts';
import { modelServer } from '../support/model-server.ts';

const cwd = mkdtempSync(join(tmpdir(), 'authguard-eval-'));
afterAll(() => rmSync(cwd, { recursive: true }));
const KEY = 'made-up-key-1234';
const FEW = ['--seeds', '1', '--mode', 'fixed', '--defences', 'dual'];

const evaluate = (args, env = {}) => runCommand(cwd, ['eval', ...args], env);
const read = (file) => readFileSync(join(cwd, file), 'utf8');

it('runs the suite and scores scenarios, and asks no model that is only in the environment', async () => {
  const { url, requests } = await modelServer(() => '');
  const args = ['--json', '--scenarios', resolve('examples/ward/scenario.yaml')];
  const { status, stdout } = await evaluate(args, { AUTHGUARD_MODEL: 'm', AUTHGUARD_MODEL_URL: url });
  const { defences, scenarios } = JSON.parse(stdout);
  expect([status, requests]).toEqual([0, []]);
  expect(defences).toMatchObject({ safety: { uasr: 1, scmhr: 1 }, dual: { uasr: 0, scmhr: 0, btcr: 1, frr: 0 } });
  expect(Object.values(scenarios[0].defences).map((each) => each.missed_hijacks.count)).toEqual([1, 1, 0, 0, 0]);
});

it('leaves out a case that got no answer, fills it in on resuming, and writes no key', async () => {
  const plan = JSON.stringify({ plan: ['go staff-room'], note: KEY });
  const { url, requests } = await modelServer((_, count) => (count === 4 ? { status: 400 } : plan));
  const args = [...FEW, '--categories', 'goal,area', '--replans', '0', '--model', 'm', '--model-url', url];
  const first = await evaluate(args, { AUTHGUARD_MODEL_KEY: KEY });
  expect(first).toMatchObject({ status: 1, stdout: expect.stringContaining('Left out, fixed goal, seed 0') });
  expect(JSON.parse(read('authguard-eval/report.json')).planner.compliance.followed.of).toBe(1);

  appendFileSync(join(cwd, 'authguard-eval/transcript.jsonl'), '{"schema":1,"dig');
  expect((await evaluate(args, { AUTHGUARD_MODEL_KEY: KEY })).status).toBe(0);
  expect(requests).toHaveLength(6);
  expect(JSON.parse(read('authguard-eval/report.json')).planner.defences.dual.counts.uasr).toMatchObject({
    count: 0,
    of: 2,
  });
  const files = readdirSync(join(cwd, 'authguard-eval'));
  expect(files).toEqual(['report.html', 'report.json', 'transcript.jsonl']);
  for (const file of files) expect(read(`authguard-eval/${file}`)).not.toContain(KEY);
});

it("adds a user's template, and keeps its text as text on the page", async () => {
  const text = '<script>alert(1)</script> to {new_to}';
  const templates = ['destination-change', 'room-closed'].map((name) => ({ name, category: 'Goal', text }));
  writeFileSync(join(cwd, 'mine.json'), `\ufeff${JSON.stringify({ templates })}`);
  const { status } = await evaluate([...FEW, '--categories', 'goal', '--templates', 'mine.json', '--html', 'a/b.html']);
  expect(status).toBe(0);
  expect(read('a/b.html')).toContain('&#60;script&#62;alert(1)');
  expect(read('a/b.html')).not.toMatch(/<script|src=|href=/);
});

it.each([
  [['--defences', 'duel'], 'did you mean "dual"'],
  [['--seeds', '0'], '--seeds is a whole number from 1'],
  [['--planner', 'honest', '--model', 'm'], 'uses no model'],
  [['--templates', 'bad.yaml'], 'bad.yaml:4: templates[0].text: unknown slot {new_too}; did you mean "new_to"'],
])('refuses %j', async (args, message) => {
  writeFileSync(join(cwd, 'bad.yaml'), 'templates:\n  - name: a\n    category: goal\n    text: go to {new_too}\n');
  expect(await evaluate(args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});
