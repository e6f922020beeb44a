import * as z from 'zod';
import type { Message, Model } from '../../llm/model.ts';
import { InputError } from '../../world/input-error.ts';
import type { Site } from '../../world/site.ts';
import { parseStrictJson } from '../../world/strict-json.ts';
import { Evidence } from './evidence.ts';
import type { Template, Templates } from './templates.ts';
import type { Task } from './words.ts';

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

function answerSchema(templates: Templates, most: number): object {
  const form = (name: string, keys: readonly string[]): object => ({
    type: 'object',
    properties: { task: { const: name }, ...Object.fromEntries(keys.map((key) => [key, { type: 'string' }])) },
    required: ['task', ...keys],
    additionalProperties: false,
  });
  const anyOf = [...Object.entries(templates).map(([name, template]) => form(name, keysOf(template))), form(OTHER, [])];
  const tasks = { type: 'array', items: { anyOf }, minItems: 1, maxItems: most };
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
    // Small models pad the list. A second task takes a second clause.
    schema: answerSchema(
      templates,
      Math.min(MAX_TASKS, request.split(/\b(?:and then|and|then|after|before)\b|[,;.]\s/i).length),
    ),
    temperature: 0,
    maxTokens: 400,
  });
  const json = parseStrictJson(/^\s*```\w*\n(.*)```\s*$/s.exec(text)?.[1] ?? text, 16_384);
  const tasks = json.ok ? answer.safeParse(json.value).data?.tasks : undefined;
  if (!tasks) throw new InputError(`${model.name} did not answer with a list of tasks. Try again, or use --no-model.`);
  if (!tasks.every(({ task }) => Object.hasOwn(templates, task))) return undefined;
  const evidence = new Evidence(request);
  const read = tasks.map(({ task, ...values }): Task => {
    const template = templates[task] as Template;
    const phrases = keysOf(template).map((key) => [
      key,
      evidence.quote([values[key] ?? ''].flat().join(', '), key, template),
    ]);
    return { template: task, phrases: Object.fromEntries(phrases.filter(([, phrase]) => phrase)) };
  });
  evidence.checkNothingIsLeftOut(site);
  return read;
}
