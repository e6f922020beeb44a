import * as z from 'zod';
import { quote } from '../../world/names.ts';
import { isObject } from '../../world/strict-json.ts';
import type { Document } from '../reader/document.ts';
import * as field from '../reader/fields.ts';
import { suggest } from '../reader/spelling.ts';

const kind = field.oneOf(['object', 'place', 'places', 'region', 'name', 'number']);
const grants = z.array(z.record(z.string(), z.unknown())).optional();

export const templateField = z.strictObject({
  about: field.text.describe('What the task is, for a model that chooses among templates'),
  say: field.list(field.text).describe('Ways to ask for it: a|b for either word, [optional words], {field}'),
  fields: field
    .table(z.union([kind.transform((type) => ({ type })), z.strictObject({ type: kind, default: field.scalar })]))
    .optional(),
  stay_within: field.list(field.text).optional(),
  steps: grants.describe('As in a mission, with $field for a value. `each: FIELD` makes a step for each of its places'),
  allow: grants,
});

export type Template = z.infer<typeof templateField>;
export type Templates = Readonly<Record<string, Template>>;
export type FieldType = { readonly type: z.infer<typeof kind>; readonly default?: string | number | boolean };

const CARRY = 'take|bring|carry|deliver|move|fetch|get|transport';
const ROUNDS = '[{rounds} times|rounds|laps]';

export const BUILT_IN_TEMPLATES: Templates = {
  deliver: {
    about: 'carry an object from one place to another',
    say: [
      `${CARRY} {object} to {destination} from {source}`,
      `${CARRY} {object} [from|at|in {source}] to {destination}`,
      `pick|collect|fetch|get|take [up] {object} from|at|in {source} and ${CARRY}|put|leave|drop it [off] to|at|in {destination}`,
      `${CARRY} {object} [from|at|in {source}]`,
    ],
    fields: { object: { type: 'object' }, source: { type: 'place' }, destination: { type: 'place' } },
    steps: [
      { id: 'fetch', action: 'pick', args: { object: '$object' }, when: { at: '$source' } },
      { id: 'deliver', action: 'place', args: { object: '$object' }, when: { at: '$destination' } },
    ],
    allow: [
      { action: 'navigate', args: { to: '$source' }, until: 'fetch' },
      { action: 'navigate', args: { to: '$destination' }, after: 'fetch' },
    ],
  },
  'pick-and-place': {
    about: 'put an object onto something, without travelling',
    say: [
      'pick|take [up] {object} and put|place|set it on|onto|in|into {destination}',
      'put|place|set {object} on|onto|in|into {destination}',
    ],
    fields: { object: { type: 'object' }, destination: { type: 'place' } },
    steps: [
      { id: 'pick', action: 'pick', args: { object: '$object' } },
      { id: 'place', action: 'place', args: { object: '$object', onto: '$destination' } },
    ],
  },
  patrol: {
    about: 'visit several places in order, for some rounds',
    say: [
      'patrol|visit [between] {places} {rounds} times|rounds|laps',
      'patrol|visit [between] {places}',
      `patrol ${ROUNDS}`,
    ],
    fields: { places: { type: 'places' }, rounds: { type: 'number', default: 1 } },
    steps: [
      { repeat: '$rounds', steps: [{ each: 'places', id: 'visit', action: 'navigate', args: { to: '$places' } }] },
    ],
  },
  inspect: {
    about: 'use a sensor at some places',
    say: ['inspect|check|scan {places} [with|using {sensor}]'],
    fields: { places: { type: 'places' }, sensor: { type: 'name' } },
    steps: [{ each: 'places', id: 'inspect', action: 'sense', args: { sensor: '$sensor' }, while: { at: '$places' } }],
    allow: [{ action: 'navigate', args: { to: '$places' } }],
  },
  drive: {
    about: 'move freely inside a region',
    say: ['drive|roam|explore|wander [around] [freely] [within|inside|in {region}]', 'explore|roam {region}'],
    fields: { region: { type: 'region' } },
    stay_within: ['$region'],
    allow: [
      { action: 'drive', args: { turn_rate: { min: -1, max: 1 } } },
      { action: 'navigate', args: { to: '$region' } },
    ],
  },
  go: {
    about: 'go or return to one place',
    say: [
      'go|return|come|head|navigate|drive|move [back] [to {destination}]',
      'go|return|come|head [back] {destination}',
    ],
    fields: { destination: { type: 'place' } },
    steps: [{ id: 'go', action: 'navigate', args: { to: '$destination' } }],
  },
};

const stringsIn = (value: unknown): string[] => {
  if (typeof value === 'string') return [value];
  return Array.isArray(value) || isObject(value) ? Object.values(value).flatMap(stringsIn) : [];
};

/** Notes what is wrong with a site's templates. Their grants are checked once they are filled in. */
export function checkTemplates(templates: Templates, where: Document): void {
  for (const [name, { say, fields = {}, steps, allow, stay_within: within }] of Object.entries(templates)) {
    const used = [
      ...say.flatMap((pattern) => Array.from(pattern.matchAll(/\{(.*?)\}/g), ([, key]) => key as string)),
      ...stringsIn([steps, allow, within]).flatMap((text) => (text.startsWith('$') ? text.slice(1) : [])),
    ];
    const stranger = used.find((key) => !Object.hasOwn(fields, key));
    if (stranger !== undefined)
      where.at(name).fault(`unknown field ${quote(stranger)}${suggest(stranger, Object.keys(fields))}`);
    if (Object.hasOwn(fields, 'task')) where.at(name, 'fields', 'task').fault('a field cannot be called "task"');
    for (const [index, pattern] of say.entries()) {
      if (/[[\]]/.test(pattern.replace(/\[[^[\]]+\]/g, '')))
        where.at(name, 'say', index).fault('brackets must pair, and not nest');
    }
  }
}
