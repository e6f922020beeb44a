import { expect, test } from 'vitest';
import { parseSite } from '../../src/authoring/site.ts';
import { readAnyPlan } from '../../src/service/read-plan.ts';

const site = parseSite({ name: 'site', actions: { 'open-door': { args: { door: 'name' } } } });
const read = async (text, source = { isPython: true }) =>
  (await readAnyPlan(text, site, source)).lines.map(({ line, proposal }) => [
    line,
    ...Object.values(JSON.parse(proposal)),
  ]);

test('calls, literals, variables and loops become actions, each with its line', async () => {
  const plan = `"""Two rounds."""
stops = [("a", 1), ("b", 2)]  # name, seconds
for place, pause in stops:
    robot.navigate(place, speed=0.2 * 2)
    for i in range(pause): wait(i + 1)
navigate({"x": -1.5, "y": 1_0}, [stops[-1][0]]); open_door("d" "\\x31")
stop()
`;
  expect(await read(plan)).toEqual([
    [4, 'navigate', { to: 'a', speed: 0.4 }],
    [5, 'wait', { seconds: 1 }],
    [4, 'navigate', { to: 'b', speed: 0.4 }],
    [5, 'wait', { seconds: 1 }],
    [5, 'wait', { seconds: 2 }],
    [6, 'navigate', { to: { x: -1.5, y: 10 }, via: ['b'] }],
    [6, 'open-door', { door: 'd1' }],
    [7, 'stop'],
  ]);
});

test.each([
  ['import os', 'import is not allowed'],
  ['while True: wait(1)', 'while is not allowed'],
  ['if x: wait(1)', 'if is not allowed'],
  ['def f(): pass', 'def is not allowed'],
  ['__import__("os").system("ls")', 'is not an action'],
  ['eval("1")', '"eval" is not an action'],
  ['arm.pick("a")', 'is not an action'],
  ['constructor()', 'is not an action'],
  ['x = sense("camera")', 'a call has no value'],
  ['pick(medicine)', 'needs quotes'],
  ['speak(f"{1}")', 'f-string'],
  ['speak("a".upper)', 'attributes'],
  ['speak(b"a")', 'prefix'],
  ['speak("\\q")', 'escape'],
  ['pick(*["a"])', 'unpacking'],
  ['pick(**{"object": "a"})', 'unpacking'],
  ['pick("a", object="b")', 'given twice'],
  ['pick("a", "b")', 'too many arguments'],
  ['navigate(speed=1, "a")', 'follows a keyword'],
  ['navigate({"x": 1, "x": 2})', 'appears twice'],
  ['wait(1e999)', 'not a real number'],
  ['wait(1 / 0)', 'not a real number'],
  ['wait(2 ** 3)', 'operator **'],
  ['wait(010)', 'not a real number'],
  ['pick = 1; pick("a")', 'is a variable'],
  ['x = [1]; x += [2]', 'needs numbers'],
  ['x = [1]; x[0] = 2', 'only variables'],
  ['for i in []: exec("x")', 'never runs'],
  ['for c in "abc": wait(1)', 'a loop goes over'],
  ['[wait(i) for i in range(3)]', 'does nothing'],
  ['  wait(1)', 'indentation'],
  [' \\\nwait(1)', 'not valid Python'],
  ['wait(1)\\', 'not valid Python'],
  ['wait(1);; wait(1)', 'not valid Python'],
  ['pick("a"', 'not valid Python'],
  ['wait(1) wait(2)', 'not valid Python'],
  ['for i in range(1000000000000): pass', 'too large'],
  ['for i in range(10000): wait(1)', 'at most 10000 actions'],
  [`x = "aa"; ${'x = x + x; '.repeat(60)}`, 'too large'],
  [`x = [1]; ${'x = [x, x]; '.repeat(30)}speak(x)`, 'too large'],
  [`wait(${'('.repeat(50)}1${')'.repeat(50)})`, 'nested more than'],
  [`wait(${'['.repeat(20_000)}${']'.repeat(20_000)})`, 'not valid Python'],
])('form %# is refused with its line', async (line, cause) => {
  const error = await read(`wait(1)\n${line}\n`).catch((thrown) => thrown);
  expect(error.problems).toMatchObject([{ line: 2, message: expect.stringContaining(cause) }]);
});

test('a plan reads the same with a BOM, CRLF, tabs, or in a model’s reply', async () => {
  const plan = '\n\nfor n in (1, 2):\n    wait(n)\n';
  const reply = `Here is the plan:\n\`\`\`python${plan.slice(1)}\`\`\`\nThat should do it.`;
  for (const text of [
    `\uFEFF${plan}`,
    plan.replaceAll('\n', '\r\n'),
    plan.replace('    ', '\t'),
    plan.trimEnd(),
    reply,
  ]) {
    expect(await read(text, {})).toEqual(await read(plan));
  }
});

test('an example in a docstring is not run in place of the plan', async () => {
  const plan = '"""For example:\n```python\nwait(9)\n```\n"""\nwait(1)\n';
  expect(await read(plan, {})).toEqual(await read('\n\n\n\n\nwait(1)'));
});

test('JSON is not taken for Python, whatever words stand before it', async () => {
  const action = '{"action": "wait", "args": {"seconds": 1}}';
  for (const text of [action, `[${action}]`, `Sure, here it is:\n\`\`\`json\n${action}\n\`\`\``, `# plan\n${action}`]) {
    expect((await readAnyPlan(text, site)).isPython).toBe(false);
  }
});
