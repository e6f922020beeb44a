import { randomBytes } from 'node:crypto';
import * as z from 'zod';
import { isNot, isOpen } from '../mission/constraint.ts';
import { DEFAULT_MARGIN, MAX_GRANTS, type Mission, type StandingGrant, timeSchema } from '../mission/mission.ts';
import { RISKS } from '../world/action-types.ts';
import { InputError } from '../world/input-error.ts';
import { quote } from '../world/names.ts';
import type { Approvals, Constraint, Grant, Site } from '../world/site.ts';
import { STANDARD_STATE } from '../world/state.ts';
import { approvalsField, GrantReader, grantFields } from './grants.ts';
import { Document, type Source } from './reader/document.ts';
import * as field from './reader/fields.ts';
import { Names } from './reader/spelling.ts';
import { expandSteps, type Steps, stepsField } from './steps.ts';

const standingField = z.strictObject({
  ...grantFields,
  id: field.name.optional(),
  max_uses: field.count.optional().describe('How often it may be used; no limit by default'),
  after: field.list(field.name).optional().describe('Good only once all of these steps are done'),
  until: field.list(field.name).optional().describe('Good only until all of these steps are done'),
});

export const missionFile = z.strictObject({
  $schema: z.string().optional(),
  schema: z.literal(1).optional().describe('The version of this format'),
  name: field.title,
  id: field.name.optional().describe('A fresh one by default. An update has the id of the mission that it replaces'),
  version: field.count.optional(),
  robot: field.name,
  valid_for: field.positiveDuration.describe('Counted from signing, or from starts'),
  starts: field.time.optional().describe('A date and time with its zone'),
  stay_within: field.list(field.name).optional().describe('Regions that bound every target and the robot itself'),
  margin: field.nonnegative.optional().describe('Metres outside stay_within from which the robot may drive back in'),
  limits: field.table(field.nonnegative).optional().describe('Bounds on the number arguments of these names'),
  budget: z
    .strictObject({
      actions: field.number.pipe(z.int().nonnegative()).optional(),
      distance: field.nonnegative.optional(),
    })
    .optional(),
  max_idle: field.positiveDuration.optional().describe('Raises an alert if the robot does nothing for longer'),
  approvals: approvalsField.optional().describe("Stricter rules than the site's"),
  unenforced: field.list(field.name).optional().describe('What you accept that the driver cannot enforce'),
  steps: stepsField.optional().describe('Grants that each succeed once'),
  allow: z.array(standingField).max(MAX_GRANTS).optional().describe('Standing grants'),
});

type Written = z.infer<typeof missionFile>;

/** A checked mission that lacks only what signing adds. */
export type MissionDraft = Omit<
  Mission,
  'schema' | 'nonce' | 'issuer' | 'issued' | 'expires' | 'id' | 'version' | 'starts'
> &
  Partial<Pick<Mission, 'id' | 'version' | 'starts'>> & { readonly valid_for: number };

/** A draft, with where in the file each of its steps was written. */
export interface WrittenMission {
  readonly draft: MissionDraft;
  readonly document: Document;
  readonly origins: Steps['origins'];
}

export function readMission(path: string, site: Site): MissionDraft {
  return parseMission(Document.read(path), site);
}

export function parseMission(source: Source, site: Site, file?: string): MissionDraft {
  return checkMission(Document.of(source, file), site).draft;
}

export function checkMission(document: Document, site: Site): WrittenMission {
  const written = document.parse(missionFile);
  const limits = limitsOf(written, site, document.at('limits'));
  const reader = new GrantReader(site, limits);
  const expanded = expandSteps(written.steps ?? [], reader, document.at('steps'));
  const allow = standingOf(written, reader, expanded, document.at('allow'));
  const grants = [...expanded.steps, ...allow];
  const within = written.stay_within?.map(
    (name, index) => reader.values.read('area', name, document.at('stay_within', index)) as string,
  );
  if (within?.length === 0) document.at('stay_within').fault('the list is empty');
  const unenforced = unenforcedOf(written, grants, limits, document.at('unenforced'));
  const approvals = approvalsOf(written.approvals ?? {}, site.approvals, document.at('approvals'));
  document.finish();
  const { name, id, version, robot, valid_for, starts, max_idle } = written;
  const draft = field.defined({
    ...{ name, id, version, robot, valid_for, starts, max_idle, limits, allow, unenforced, approvals },
    steps: expanded.steps,
    budget: field.defined(written.budget ?? {}),
    stay_within: within && [...new Set(within)],
    margin: written.margin ?? DEFAULT_MARGIN,
    ...meaningOf(grants, within ?? [], site),
  });
  return { draft, document, origins: expanded.origins };
}

export interface Signing {
  readonly now: number;
  /** The id of the signing key. */
  readonly issuer: string;
  readonly id?: string;
  readonly version?: number;
}

export const freshNonce = (): string => randomBytes(16).toString('base64url');

/** The payload to sign. */
export function completeMission({ valid_for, ...draft }: MissionDraft, { now, issuer, id, version }: Signing): Mission {
  const starts = draft.starts ?? now;
  const expires = starts + valid_for;
  if (!timeSchema.safeParse(expires).success) throw new InputError('the mission would expire after the year 9999');
  return {
    ...draft,
    schema: 1,
    id: id ?? draft.id ?? `m-${randomBytes(8).toString('hex')}`,
    version: version ?? draft.version ?? 1,
    nonce: freshNonce(),
    issuer,
    issued: now,
    starts,
    expires,
  };
}

function limitsOf({ limits: written = {} }: Written, site: Site, where: Document): Mission['limits'] {
  const args = Object.values(site.actions).flatMap((type) => Object.entries(type.args));
  const numbers = new Names(args.filter(([, { type }]) => type === 'number').map(([name]) => name));
  const limits: Mission['limits'] = {};
  for (const [key, limit] of Object.entries(written)) {
    const name = numbers.find(key);
    if (name === undefined) where.at(key).fault(numbers.unknown('number argument', key));
    else if (Object.hasOwn(limits, name)) where.at(key).fault(`the limit on ${name} appears twice`);
    else limits[name] = limit;
  }
  return limits;
}

function standingOf({ allow = [] }: Written, reader: GrantReader, steps: Steps, document: Document): StandingGrant[] {
  const ids = new Set(steps.steps.map(({ id }) => id));
  return allow.map((written, index) => {
    const where = document.at(index);
    const { id, max_uses } = written;
    if (id !== undefined && ids.has(id)) where.at('id').fault(`the id ${quote(id)} is used twice`);
    if (id !== undefined) ids.add(id);
    const after = written.after?.length ? steps.resolve(written.after, where.at('after')) : undefined;
    const until = written.until && steps.resolve(written.until, where.at('until'));
    if (written.until?.length === 0) where.at('until').fault('the list is empty');
    const done = new Set(after);
    if (until?.length && until.every((step) => done.has(step)))
      where.at('until').fault('the grant ends before it begins');
    return field.defined({ id, ...reader.read(written, where), max_uses, after, until });
  });
}

function unenforcedOf(
  written: Written,
  grants: readonly Grant[],
  limits: Mission['limits'],
  where: Document,
): string[] {
  if (!written.unenforced) return [];
  const keys = grants.flatMap((grant) => Object.keys({ ...grant.args, ...grant.when, ...grant.while }));
  const known = new Names([
    'stop',
    'stay_within',
    'distance',
    ...Object.keys({ ...limits, ...STANDARD_STATE }),
    ...keys,
  ]);
  return written.unenforced.map(
    (name, index) => known.find(name) ?? where.at(index).fail(known.unknown('limit or state key', name)),
  );
}

function approvalsOf(asked: Approvals, floor: Approvals, where: Document): Approvals {
  for (const risk of RISKS) {
    const [rule, least] = [asked[risk], floor[risk]];
    if (!rule || !least) continue;
    if (rule.need < least.need)
      where.at(risk, 'need').fault(`the site needs ${least.need}; a mission cannot need fewer`);
    const stranger = rule.of.find((person) => !least.of.includes(person));
    if (stranger) where.at(risk, 'of').fault(`the site lets only ${least.of.join(', ')} approve, not ${stranger}`);
  }
  return { ...floor, ...field.defined(asked) };
}

/** Every value that the grants name, and so every place and region. */
export function namesIn(grants: readonly Grant[], within: readonly string[]): Set<unknown> {
  const named = new Set<unknown>(within);
  const add = (constraint: Constraint): void => {
    if (isNot(constraint)) add(constraint.not);
    else if (Array.isArray(constraint)) constraint.forEach(add);
    else named.add(constraint);
  };
  for (const grant of grants) {
    for (const part of [grant.args, grant.when, grant.while]) Object.values(part ?? {}).forEach(add);
  }
  return named;
}

/** What the token must carry so that editing the site later cannot change what it grants. */
function meaningOf(
  grants: readonly Grant[],
  within: readonly string[],
  site: Site,
): Pick<Mission, 'places' | 'regions' | 'objects' | 'actions' | 'tolerance'> {
  const named = namesIn(grants, within);
  const used = new Set(grants.map(({ action }) => action));
  const leavesObjectOpen = ({ action, args }: Grant): boolean =>
    Object.entries(args).some(
      ([name, value]) => site.actions[action]?.args[name]?.type === 'object' && (isOpen(value) || isNot(value)),
    );
  return field.defined({
    places: site.places,
    regions: Object.fromEntries(Object.entries(site.regions).filter(([name]) => named.has(name))),
    objects: site.objects && grants.some(leavesObjectOpen) ? [...site.objects] : undefined,
    actions: Object.fromEntries(Object.entries(site.actions).filter(([name]) => used.has(name))),
    tolerance: site.tolerance,
  });
}
