import { type Member, membersOf, type Span, stringIn } from './json-spans.ts';

/** A response holds choices, a message, its tool calls and their function: far fewer levels than this. */
const MAX_WRAPPING = 8;

/** Blocks of an OpenAI or Anthropic reply that are words, not calls. */
const PROSE = new Set(['text', 'output_text', 'refusal', 'thinking', 'redacted_thinking', 'reasoning']);
/** Turns of a conversation that are not the planner's. */
const OTHER_ROLES = new Set(['system', 'developer', 'user', 'tool']);
/** Keys that hold calls: in a chat completion, a Responses reply, an Anthropic message, or a model's own wrapper. */
const WRAPPERS = [
  'message',
  'messages',
  'output',
  'content',
  'tool_calls',
  'function_call',
  'plan',
  'actions',
  'steps',
];

/**
 * The proposal for a tool call. `args` is the JSON text that the model wrote, and goes in unchanged, so that the
 * gate sees its faults. Text that breaks out of its place can only add a key, and the gate denies any added key.
 */
export function proposalOfCall(name: string, args: string): string {
  return name === 'stop' ? '{"action":"stop"}' : `{"action":${JSON.stringify(name)},"args":${args}}`;
}

/**
 * The proposals in one JSON value: an action, a tool call, a model's whole reply, or a list of these.
 * Whatever is none of them comes back as it is, for the gate to deny. Nothing but prose is dropped.
 */
export function proposalsIn(span: Span, depth = 0): Span[] {
  const members = depth < MAX_WRAPPING ? membersOf(span) : undefined;
  const inside = (spans: readonly Span[]): Span[] => spans.flatMap((inner) => proposalsIn(inner, depth + 1));
  if (!members) return [span];
  if (span.text.startsWith('[')) return inside(members);

  const fields = new Map(members.map((member): [string | undefined, Member] => [member.key, member]));
  const isBroken = fields.size < members.length || fields.has(undefined) || fields.has('__proto__');
  if (isBroken || fields.has('action')) return [span];
  const word = (key: string): string => stringIn(fields.get(key)?.text) ?? '';

  const args = ['arguments', 'input'].flatMap((key) => fields.get(key) ?? []);
  if (word('name') && (args.length === 1 || word('name') === 'stop')) {
    // OpenAI sends the arguments as a string that holds JSON, and Anthropic as an object.
    const written = args[0]?.text ?? '';
    return [{ text: proposalOfCall(word('name'), stringIn(written) ?? written), offset: span.offset }];
  }
  const call = fields.get('function');
  if (call) return inside([call]);
  if (PROSE.has(word('type')) || OTHER_ROLES.has(word('role'))) return [];
  // The other choices are alternatives to the first, not what follows it.
  const choices = fields.get('choices');
  if (choices) return inside(membersOf(choices)?.slice(0, 1) ?? [choices]);
  const wrapped = members.filter(({ key, text }) => WRAPPERS.includes(key as string) && /^[[{]/.test(text));
  return wrapped.length > 0 || word('role') === 'assistant' ? inside(wrapped) : [span];
}
