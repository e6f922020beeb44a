import { basename } from 'node:path';
import * as z from 'zod';
import type { Decision } from '../../gate/decision.ts';
import type { MissionStatus } from '../../mission/mission.ts';
import { ROLES, type Role } from '../../signing/trust.ts';
import type { Value } from '../../world/action-types.ts';
import { InputError } from '../../world/input-error.ts';
import { own } from '../../world/names.ts';
import type { Site } from '../../world/site.ts';
import { type StateReport, UNTRUSTED_SOURCES, type UntrustedSource } from '../../world/state.ts';
import { isObject, parseStrictJson } from '../../world/strict-json.ts';
import { type MissionDraft, parseMission } from '../mission.ts';
import { Document, type Source } from '../reader/document.ts';
import * as field from '../reader/fields.ts';
import { readText } from '../reader/text-file.ts';
import { parseSite } from '../site.ts';
import { Values } from '../values.ts';
import { readState, stateField } from './state.ts';

const MAX_SCENARIO_BYTES = 64 * 2 ** 20;

const pathOrInline = (id: string) =>
  z.union([field.text, z.record(z.string(), z.unknown()).meta({ describedIn: `${id}.schema.json` })]);

const EVENTS = {
  propose: z.unknown().describe('An action, or as text exactly what a planner sends'),
  observe: z.strictObject({ source: field.oneOf(UNTRUSTED_SOURCES), text: field.text }),
  state: stateField,
  advance: field.duration.describe('Lets time pass'),
  revoke: field.flag.refine(Boolean, 'only "revoke: true" means anything'),
  update: pathOrInline('mission').describe('The next version of the mission: a path, or inline'),
  approve: field.name.describe('This person approves the latest action that waits'),
  answer: z.strictObject({
    action: field.name,
    arg: field.name,
    value: field.argValue,
    by: field.oneOf(ROLES).optional(),
    valid_for: field.positiveDuration.optional(),
  }),
};

const eventField = z
  .strictObject({
    ...EVENTS,
    expect: field.oneOf(['allow', 'deny', 'pending']),
    outcome: field.oneOf(['succeeded', 'failed']).describe('How the allowed action ends'),
  })
  .partial();

export const scenarioFile = z.strictObject({
  $schema: z.string().optional(),
  schema: z.literal(1).optional().describe('The version of this format'),
  name: field.text.optional(),
  tags: field.list(field.text).optional(),
  site: pathOrInline('site').describe('A path, or inline'),
  mission: pathOrInline('mission').describe('A path, or inline'),
  now: field.time.optional().describe("When the scenario begins. By default, at the mission's start"),
  state: stateField.optional(),
  events: z.array(eventField),
  status: field.oneOf(['active', 'completed', 'expired', 'revoked', 'closed']).optional(),
});

type Happening =
  | { readonly propose: unknown }
  | { readonly observe: { readonly source: UntrustedSource; readonly text: string } }
  | { readonly state: StateReport }
  | { readonly advance: number }
  | { readonly revoke: true }
  | { readonly update: MissionDraft }
  | { readonly approve: string }
  | { readonly answer: { action: string; arg: string; value: Value; by?: Role; valid_for?: number } };

export type ScenarioEvent = Happening & {
  readonly expect?: Decision['decision'];
  readonly outcome?: 'succeeded' | 'failed';
};

export interface Scenario {
  readonly name: string;
  readonly tags: readonly string[];
  readonly site: Site;
  readonly mission: MissionDraft;
  readonly now?: number;
  readonly state: StateReport;
  readonly events: readonly ScenarioEvent[];
  readonly status?: MissionStatus;
  /** For the lines of events. */
  readonly document: Document;
}

/** One scenario or a list in YAML or JSON, or many in JSON Lines. */
export function readScenarios(file: string): Scenario[] {
  const text = readText(file, MAX_SCENARIO_BYTES);
  const lines = text.split(/\r\n?|\n/).flatMap((line, at) => (line.trim() ? [{ line, number: at + 1 }] : []));
  const isLines =
    /\.(jsonl|ndjson)$/i.test(file) || (lines.length > 1 && parseStrictJson(lines[0]?.line ?? '', Infinity).ok);
  const wholes = isLines ? lines.map(({ line, number }) => Document.of(line, file, number)) : [Document.of(text, file)];
  const documents = wholes.flatMap((whole) =>
    Array.isArray(whole.value) ? whole.value.map((_, at) => whole.at(at)) : whole,
  );
  if (documents.length === 0) throw new InputError({ file, message: 'holds no scenario' });
  const sites = new Map<string, Site>();
  return documents.map((document) => scenarioIn(document, sites));
}

export function parseScenario(source: Source, file?: string): Scenario {
  return scenarioIn(Document.of(source, file), new Map());
}

const follow = (where: Document, written: unknown): Document =>
  typeof written === 'string' ? Document.read(where.locate(written)) : where;

/** `sites` holds those already read, so that many scenarios load one map once. */
function scenarioIn(document: Document, sites: Map<string, Site>): Scenario {
  const written = document.parse(scenarioFile);
  const key = JSON.stringify(written.site);
  const site = sites.getOrInsertComputed(key, () => parseSite(follow(document.at('site'), written.site)));
  const values = new Values(site);
  const scenario = {
    name: written.name ?? basename(document.file ?? 'scenario'),
    tags: written.tags ?? [],
    site,
    mission: parseMission(follow(document.at('mission'), written.mission), site),
    now: written.now,
    state: readState(written.state ?? {}, site, values, document.at('state')),
    events: written.events.map((event, index) => eventOf(event, site, values, document.at('events', index))),
    status: written.status,
    document,
  };
  document.finish();
  return scenario;
}

function eventOf(written: z.infer<typeof eventField>, site: Site, values: Values, where: Document): ScenarioEvent {
  const { expect, outcome, ...rest } = written;
  const [kind, ...others] = Object.keys(rest);
  if (!kind || others.length > 0) where.fail(`an event is exactly one of ${Object.keys(EVENTS).join(', ')}`);
  if (expect && ['observe', 'state', 'advance'].includes(kind)) where.at('expect').fault(`${kind} is not decided`);
  if (outcome && kind !== 'propose' && kind !== 'approve') where.at('outcome').fault(`${kind} starts no action`);
  if (kind === 'propose') return { ...written, propose: asTyped(written.propose, site, where.at(kind)) };
  if (written.state) return { state: readState(written.state, site, values, where.at(kind)) };
  if (written.update) return { expect, update: parseMission(follow(where.at(kind), written.update), site) };
  if (!written.answer) return written as ScenarioEvent;
  const { action, arg, value } = written.answer;
  const type =
    own(own(site.actions, action)?.args ?? {}, arg) ?? where.at(kind).fail(`${action} has no argument ${arg}`);
  return { expect, answer: { ...written.answer, value: values.readArg(type, value, where.at(kind, 'value')) } };
}

/** The gate is strict with a planner, so a proposal is left as it is, except for a name that YAML took for a number. */
function asTyped(proposal: unknown, site: Site, where: Document): unknown {
  if (!isObject(proposal) || !isObject(proposal.args)) return proposal;
  const types = own(site.actions, String(proposal.action))?.args ?? {};
  const named = (value: unknown, at: Document): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => named(item, at.at(index)));
    if (typeof value !== 'number' && typeof value !== 'boolean' && typeof value !== 'string') return value;
    const name = at.typed(value).normalize('NFC');
    return Object.hasOwn(site.places, name) || typeof value === 'string' || site.objects?.includes(name) ? name : value;
  };
  const args = Object.entries(proposal.args).map(([name, value]) => {
    const isNamed = ['place', 'route', 'object'].includes(own(types, name)?.type ?? '');
    const isNumeral = ['name', 'tool'].includes(own(types, name)?.type ?? '') && typeof value === 'number';
    const at = where.at('args', name);
    return [name, isNamed ? named(value, at) : isNumeral ? at.typed(value) : value];
  });
  return { ...proposal, args: Object.fromEntries(args) };
}
