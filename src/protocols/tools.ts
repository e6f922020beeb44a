import { isNot, isOpen, isRange, targetTest } from '../mission/constraint.ts';
import { describeGrant } from '../mission/describe.ts';
import type { Mission } from '../mission/mission.ts';
import type { ActionType, ArgType } from '../world/action-types.ts';
import { centreOf } from '../world/geometry.ts';
import { own } from '../world/names.ts';
import type { Constraint, Grant, Site, Vocabulary } from '../world/site.ts';

export type JsonSchema = { readonly [keyword: string]: unknown };

export interface ToolDefinition {
  readonly name: string;
  readonly description: string;
  readonly inputSchema: { readonly type: 'object'; readonly [keyword: string]: unknown };
}

export const TOOL_FORMATS = ['mcp', 'openai', 'anthropic'] as const;

/** A grant, with what gives its names and numbers their meaning. */
interface Offer {
  readonly grant: Grant;
  readonly terms: Vocabulary & Partial<Pick<Mission, 'limits'>>;
  readonly words: string;
}

/** Longer lists would crowd a model's context, and some providers refuse them. */
const MAX_ENUM = 200;
const MAX_DESCRIBED = 12;
const NUMBER = { type: 'number' };
const POINT = {
  type: 'object',
  properties: { x: NUMBER, y: NUMBER, yaw: NUMBER, z: NUMBER, frame: { type: 'string' } },
  required: ['x', 'y'],
  additionalProperties: false,
};

const STOP_TOOL: ToolDefinition = {
  name: 'stop',
  description: 'Stops the robot and cancels what it is doing. It is always allowed.',
  inputSchema: { type: 'object', properties: {} },
};

/**
 * A tool for each action that the mission or an emergency grant could allow, and `stop`. Steps that are not open yet
 * are offered too, since many clients read the list only once. The schemas guide a model; the gate decides.
 */
export function toolsOf(
  mission: Mission | undefined,
  site: Site,
  descriptions: Readonly<Record<string, string>> = {},
): ToolDefinition[] {
  const offers = new Map<string, Offer[]>();
  const add = (grant: Grant, terms: Offer['terms'], label: string): void => {
    if (grant.action === 'stop' || !own(terms.actions, grant.action)) return;
    offers.getOrInsert(grant.action, []).push({ grant, terms, words: label + describeGrant(grant) });
  };
  if (mission) {
    for (const step of mission.steps) add(step, mission, `step ${step.id}: `);
    for (const grant of mission.allow) add(grant, mission, '');
  }
  for (const grant of site.emergency) add(grant, site, 'in an emergency: ');
  return [...[...offers].map(([name, some]) => toolOf(name, some, own(descriptions, name))), STOP_TOOL];
}

export function inFormat(
  { name, description, inputSchema }: ToolDefinition,
  format: (typeof TOOL_FORMATS)[number],
): object {
  if (format === 'openai') return { type: 'function', function: { name, description, parameters: inputSchema } };
  return format === 'anthropic' ? { name, description, input_schema: inputSchema } : { name, description, inputSchema };
}

function toolOf(name: string, offers: readonly Offer[], purpose: string | undefined): ToolDefinition {
  const type = offers[0]?.terms.actions[name] as ActionType;
  const properties: Record<string, JsonSchema> = {};
  const required: string[] = [];
  for (const [arg, argType] of Object.entries(type.args)) {
    const forms = offers.flatMap((offer) => formsOf(arg, argType, offer));
    if (forms.length === 0) continue;
    properties[arg] = argType.type === 'route' ? { type: 'array', items: anyOf(forms) } : anyOf(forms);
    const isNamed = offers.every(({ grant }) => Object.hasOwn(grant.args, arg));
    if (argType.default === undefined && (!argType.optional || (isNamed && argType.type !== 'number')))
      required.push(arg);
  }
  const words = [...new Set(offers.map((offer) => offer.words))];
  const more = words.length > MAX_DESCRIBED ? `; and ${words.length - MAX_DESCRIBED} more` : '';
  return {
    name,
    description: `${purpose ?? `Makes the robot ${name}.`} Granted: ${words.slice(0, MAX_DESCRIBED).join('; ')}${more}.`,
    inputSchema: { type: 'object', properties, required, additionalProperties: false },
  };
}

/** What one grant lets an argument be. None if the planner must leave it alone. */
function formsOf(name: string, arg: ArgType, { grant, terms }: Offer): JsonSchema[] {
  const constraint = own(grant.args, name);
  const limit = arg.type === 'number' ? own(terms.limits ?? {}, name) : undefined;
  if (constraint === undefined && limit === undefined) return [];
  if (arg.type === 'place' || arg.type === 'route') return placeForms(constraint as Constraint, terms);
  const type = arg.type === 'number' || arg.type === 'boolean' ? arg.type : 'string';
  const isWide = constraint === undefined || isOpen(constraint) || isNot(constraint);
  if (!isWide && !isRange(constraint)) return [{ type, enum: [constraint].flat() }];
  if (type !== 'number') return [{ type }];
  const range = constraint !== undefined && isRange(constraint) ? constraint : undefined;
  const minimum = Math.max(range?.min ?? -Infinity, arg.min ?? -Infinity, -(limit ?? Infinity));
  const maximum = Math.min(range?.max ?? Infinity, arg.max ?? Infinity, limit ?? Infinity);
  return [{ type, ...(minimum > -Infinity && { minimum }), ...(maximum < Infinity && { maximum }) }];
}

function placeForms(constraint: Constraint, terms: Vocabulary): JsonSchema[] {
  if (isOpen(constraint) || isNot(constraint)) return [{ type: 'string' }, POINT];
  const listed: unknown[] = [constraint].flat();
  if (listed.every((item) => typeof item === 'string' && Object.hasOwn(terms.places, item))) {
    return [{ type: 'string', enum: listed }];
  }
  const holds = targetTest(constraint, terms);
  const names = Object.entries(terms.places).flatMap(([name, circle]) =>
    holds({ arg: '', name, point: circle ? centreOf(circle) : undefined }) ? name : [],
  );
  return names.length > 0 ? [{ type: 'string', enum: names }, POINT] : [POINT];
}

function anyOf(forms: readonly JsonSchema[]): JsonSchema {
  const listed = forms.filter((form) => form.enum);
  const values = [...new Set(listed.flatMap((form) => form.enum))];
  const merged = listed.slice(0, 1).map(({ type }) => (values.length > MAX_ENUM ? { type } : { type, enum: values }));
  const all = [...merged, ...forms.filter((form) => !form.enum)];
  const distinct = [...new Map(all.map((form) => [JSON.stringify(form), form])).values()];
  return distinct.length === 1 ? (distinct[0] as JsonSchema) : { anyOf: distinct };
}
