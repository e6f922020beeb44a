import * as z from 'zod';
import type { Message, Model } from '../../llm/model.ts';
import { InputError } from '../../world/input-error.ts';
import { own } from '../../world/names.ts';
import type { Site } from '../../world/site.ts';
import { parseStrictJson } from '../../world/strict-json.ts';
import { itemsOf } from './grounding.ts';
import type { Template, Templates } from './templates.ts';
import { cuesOf, FILLERS, type Task, wordsOf } from './words.ts';

// The model writes no grant. It picks templates and points at words of the request, and a word that the operator
// did not write counts for nothing, so it can neither guess a name nor add one.

const MAX_TASKS = 8;
const MAX_LISTED = 60;
const OTHER = 'other';

/** About another site, so that nothing in them can be copied into an answer. */
const SHOWN: readonly (readonly [request: string, tasks: object[]])[] = [
  [
    'The lab needs crate 4, it is in the cellar',
    [{ task: 'deliver', object: 'crate 4', source: 'cellar', destination: 'lab' }],
  ],
  ['do 3 rounds of the yard, gate 2 and the hall', [{ task: 'patrol', places: 'yard, gate 2, hall', rounds: '3' }]],
  [
    'have a look at the boiler with the thermal camera',
    [{ task: 'inspect', places: 'boiler', sensor: 'thermal camera' }],
  ],
  [
    'get the box over to bay 7 and come back to base',
    [
      { task: 'deliver', object: 'box', source: '', destination: 'bay 7' },
      { task: 'go', destination: 'base' },
    ],
  ],
  ['you may move about in the north hall', [{ task: 'drive', region: 'north hall' }]],
  ['sing a song', [{ task: OTHER }]],
  ['set the mug down on the shelf', [{ task: 'pick-and-place', object: 'mug', destination: 'shelf' }]],
  ['head over to the lobby', [{ task: 'go', destination: 'lobby' }]],
];

const keysOf = (template: Template): string[] => Object.keys(template.fields ?? {});

function instructions(site: Site, templates: Templates): string {
  const listed = (title: string, names: readonly string[] = []): string[] =>
    names.length > 0 ? [`${title}: ${names.slice(0, MAX_LISTED).join(', ')}`] : [];
  return [
    "Turn an operator's request for a robot into JSON. The tasks:",
    ...Object.entries(templates).map(
      ([name, template]) => `${name}(${keysOf(template).join(', ')}): ${template.about}`,
    ),
    `${OTHER}(): anything else`,
    'Copy each value from the request, word for word. Write "" for what the request does not say. Never guess.',
    ...listed('Places', Object.keys(site.places)),
    ...listed('Regions', Object.keys(site.regions)),
    ...listed('Objects', site.objects),
  ].join('\n');
}

function answerSchema(templates: Templates): object {
  const form = (name: string, keys: readonly string[]): object => ({
    type: 'object',
    properties: { task: { const: name }, ...Object.fromEntries(keys.map((key) => [key, { type: 'string' }])) },
    required: ['task', ...keys],
    additionalProperties: false,
  });
  const anyOf = [...Object.entries(templates).map(([name, template]) => form(name, keysOf(template))), form(OTHER, [])];
  const tasks = { type: 'array', items: { anyOf }, minItems: 1, maxItems: MAX_TASKS };
  return { type: 'object', properties: { tasks }, required: ['tasks'], additionalProperties: false };
}

const said = z.union([z.string(), z.number(), z.null(), z.array(z.string())]);
const answer = z.strictObject({
  tasks: z
    .array(z.object({ task: z.string() }).catchall(said))
    .min(1)
    .max(MAX_TASKS),
});

/** The model is shown the request and the site, and nothing that the robot has observed. */
export async function askModel(
  model: Model,
  request: string,
  site: Site,
  templates: Templates,
): Promise<Task[] | undefined> {
  const messages = SHOWN.flatMap(([content, tasks]): Message[] => [
    { role: 'user', content },
    { role: 'assistant', content: JSON.stringify({ tasks }) },
  ]);
  const text = await model.ask({
    system: instructions(site, templates),
    messages: [...messages, { role: 'user', content: request }],
    schema: answerSchema(templates),
    temperature: 0,
    maxTokens: 400,
  });
  const json = parseStrictJson(/^\s*```\w*\n(.*)```\s*$/s.exec(text)?.[1] ?? text, 16_384);
  const tasks = json.ok ? answer.safeParse(json.value).data?.tasks : undefined;
  if (!tasks) throw new InputError(`${model.name} did not answer with a list of tasks. Try again, or use --no-model.`);
  const words = wordsOf(request);
  const read = tasks.map(({ task, ...values }) => {
    const template = own(templates, task);
    const phrases = keysOf(template ?? { about: '', say: [] }).map((key) => [
      key,
      quoted([values[key] ?? ''].flat().join(', '), key, template as Template, words),
    ]);
    return template && { template: task, phrases: Object.fromEntries(phrases.filter(([, phrase]) => phrase)) };
  });
  return read.every((task) => task !== undefined) ? read : undefined;
}

/** What is left of a value once only the operator's words count. */
function quoted(value: string, key: string, template: Template, request: readonly string[]): string {
  const type = template.fields?.[key]?.type;
  const mine = cuesOf(template, key);
  const rivals = keysOf(template).filter((other) => other !== key && template.fields?.[other]?.type === type);
  const foreign = rivals.flatMap((other) => cuesOf(template, other)).filter((cue) => !mine.includes(cue));
  // "From the store" cannot be a destination, whatever the model says.
  const suits = (at: number): boolean =>
    !foreign.includes(request.slice(0, at).findLast((word) => !FILLERS.has(word)) ?? '');
  const items = type === 'places' ? itemsOf(value) : [value];
  return items
    .map((item) =>
      longestRun(
        wordsOf(item).filter((word) => !FILLERS.has(word)),
        request,
        suits,
      ),
    )
    .filter(Boolean)
    .join(', ');
}

/** The longest stretch of the words that stands in the request. Nothing if it stands only where it does not suit. */
function longestRun(words: readonly string[], request: readonly string[], suits: (at: number) => boolean): string {
  for (let length = Math.min(words.length, request.length); length > 0; length--) {
    for (let start = 0; start + length <= words.length; start++) {
      const run = words.slice(start, start + length);
      const places = [...request.keys()].filter((at) => run.every((word, offset) => request[at + offset] === word));
      // An "a" by itself is the article, not the end of "medicine-a".
      if (places.length > 0 && run.join() !== 'a') return places.some(suits) ? run.join(' ') : '';
    }
  }
  return '';
}
