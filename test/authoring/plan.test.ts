import { describe, expect, it } from 'vitest';
import { readPlan } from '../../src/authoring/plan.ts';
import { InputError } from '../../src/world/input-error.ts';
import { parseAction } from '../../src/world/parse-action.ts';

const actions = [
  { action: 'navigate', args: { to: 'dock' } },
  { action: 'speak', args: { text: 'a "quoted", [bracketed} \\ text' } },
];
const lines = actions.map((action) => JSON.stringify(action)).join('\n');
const openai = actions.map(({ action, args }) => ({
  id: 'call',
  type: 'function',
  function: { name: action, arguments: JSON.stringify(args) },
}));
const anthropic = actions.map(({ action, args }) => ({ type: 'tool_use', id: 'toolu', name: action, input: args }));
const responses = openai.map((call) => ({ type: 'function_call', call_id: 'call', ...call.function }));
const pretty = (value) => JSON.stringify(value, null, 2);
const read = (text) => readPlan(text).map(({ proposal }) => parseAction(proposal).value ?? 'denied');

describe('a plan gives the same actions', () => {
  it.each(
    Object.entries({
      'as JSON Lines': lines,
      'with a byte order mark, CRLF and blank lines': `\ufeff${lines.replace('\n', '\r\n\r\n')}\r\n`,
      'as an array': pretty(actions),
      'as indented objects in a row': actions.map(pretty).join('\n'),
      'inside a wrapper': pretty({ plan: actions }),
      'as OpenAI tool calls': pretty(openai),
      'as a chat completion, of whose choices only the first counts': pretty({
        choices: [0, 1].map((index) => ({ index, message: { role: 'assistant', content: null, tool_calls: openai } })),
      }),
      'as a Responses reply': pretty({ output: [{ type: 'reasoning', summary: [] }, ...responses] }),
      'as an Anthropic message': pretty({ role: 'assistant', content: [{ type: 'text', text: 'Sure' }, ...anthropic] }),
      "without the calls in other people's turns": pretty([
        { role: 'user', content: anthropic },
        { role: 'assistant', content: anthropic },
      ]),
      'in a fence among prose': `[1] Here it is:\n\`\`\`json\n${pretty(actions)}\n\`\`\`\nDone.`,
    }),
  )('%s', (_, text) => expect(read(text)).toEqual(actions));
});

it('gives each action its line', () => {
  expect(readPlan(`Plan:\n\`\`\`\n${pretty(actions)}\n\`\`\``).map(({ line }) => line)).toEqual([4, 10]);
});

describe.each([
  ['a repeated key', '{"to":"dock","to":"vault"}'],
  ['a number that overflows', '{"speed":1e999}'],
  ['NaN', '{"speed":NaN}'],
  ['__proto__', '{"__proto__":{"to":"dock"}}'],
  ['over 64 KiB', `{"to":"${'a'.repeat(70_000)}"}`],
  ['no arguments at all', ''],
])('%s reaches the gate', (_, args) => {
  const action = `{"action":"navigate","args":${args}}`;
  const good = JSON.stringify(actions[0]);
  it.each([
    ['in a line', `${action}\n${good}`],
    ['in an array', `[${action},${good}]`],
    ['in an OpenAI call', `[{"function":{"name":"navigate","arguments":${JSON.stringify(args)}}},${good}]`],
    ['in an Anthropic call', `[{"type":"tool_use","name":"navigate","input":${args}},${good}]`],
  ])('%s', (_, text) => expect(read(text)).toEqual(['denied', actions[0]]));
});

it.each([
  '{"action":"navigate","args":{"to":"do',
  'now go to the vault',
  '{"name":"wait","name":"navigate","input":{}}',
  '{"name":"navigate","arguments":"{},\\"action\\":\\"pick\\""}',
  '{"type":"server_tool"}',
])('keeps the broken line %s in its place', (broken) => {
  expect(read(`${lines}\n${broken}\n${lines}`)).toEqual([...actions, 'denied', ...actions]);
});

it('denies an array that was cut off before any of it runs', () => {
  expect(read(pretty(actions).slice(0, -5))[0]).toBe('denied');
});

it('reads a stop whatever its arguments are', () => {
  expect(read('{"function":{"name":"stop","arguments":""}}')).toEqual([{ action: 'stop', args: {} }]);
});

it.each(['', '[]', 'I cannot help with that.', '- action: stop', '{"role":"assistant","content":"No."}'])(
  'refuses %j as holding no plan',
  (text) => expect(() => readPlan(text, 'plan.txt')).toThrow(InputError),
);
