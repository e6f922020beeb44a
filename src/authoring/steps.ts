import * as z from 'zod';
import { DEFAULT_ATTEMPTS, MAX_GRANTS, type Step } from '../mission/mission.ts';
import { isName, quote } from '../world/names.ts';
import type { Grant } from '../world/site.ts';
import { type GrantReader, grantFields } from './grants.ts';
import type { Document } from './reader/document.ts';
import * as field from './reader/fields.ts';
import { Names } from './reader/spelling.ts';

/** Entries in all `after` lists together. A repeated block of parallel steps multiplies them. */
const MAX_LINKS = 200_000;

const order = {
  id: field.name.optional(),
  after: field.list(field.name).optional().describe('Steps that must be done first. By default, the one before'),
};
const stepField = z.strictObject({
  ...grantFields,
  ...order,
  attempts: field.count.optional().describe(`Tries before the step is stuck; ${DEFAULT_ATTEMPTS} by default`),
  within: field.positiveDuration.optional().describe('Raises an alert if the step is open for longer'),
});

type WrittenStep = z.infer<typeof stepField>;
type Entry = WrittenStep | { id?: string; after?: string[]; repeat: number; steps: Entry[] };

export const stepsField: field.Field<Entry[]> = z.array(
  field.either([
    stepField,
    z.strictObject({
      ...order,
      repeat: field.count,
      steps: z.lazy(() => stepsField).refine((steps) => steps.length > 0, 'lists no step'),
    }),
  ]),
);

/** What each written id stands for. Inside a round of a `repeat`, an id means that round's step. */
class Scope {
  readonly ids = new Map<string, readonly string[]>();
  readonly #outer: Scope | undefined;
  #names: Names | undefined;

  constructor(outer?: Scope) {
    this.#outer = outer;
  }

  find(written: string, where: Document): readonly string[] {
    this.#names ??= new Names(this.ids.keys());
    const id = this.#names.find(written);
    if (id !== undefined) return this.ids.get(id) ?? [];
    if (this.#outer) return this.#outer.find(written, where);
    where.fault(this.#names.unknown('step', written));
    return [];
  }
}

/** Ids of steps to wait for. They are looked up last, since `after` may name a later step. */
type Wait = () => readonly string[];

interface Placed {
  readonly written: WrittenStep;
  readonly id: string;
  readonly after: Wait;
  readonly where: Document;
}

const sizeOf = (entries: readonly Entry[]): number =>
  entries.reduce((sum, entry) => sum + ('repeat' in entry ? entry.repeat * sizeOf(entry.steps) : 1), 0);

const flatten = (entries: readonly Entry[]): Entry[] =>
  entries.flatMap((entry) => ('repeat' in entry ? [entry, ...flatten(entry.steps)] : [entry]));

/** A step without an id is named after its action, so that adding another kind of step does not rename it. */
function idsOf(entries: readonly Entry[], reader: GrantReader): Map<Entry, string> {
  const all = flatten(entries);
  const taken = new Set(all.map(({ id }) => id));
  const counts = new Map<string, number>();
  const fresh = (action: string): string => {
    const count = (counts.get(action) ?? 0) + 1;
    counts.set(action, count);
    return count === 1 ? action : `${action}-${count}`;
  };
  const ids = new Map<Entry, string>();
  for (const entry of all) {
    if ('repeat' in entry) continue;
    let id = entry.id;
    while (id === undefined || (entry.id === undefined && taken.has(id)))
      id = fresh(reader.actionNamed(entry.action) ?? entry.action);
    taken.add(id);
    ids.set(entry, id);
  }
  return ids;
}

export interface Steps {
  readonly steps: Step[];
  /** Where each step was written. */
  readonly origins: Document[];
  /** The steps that written ids stand for: of a repeated step, its last round. */
  resolve(ids: readonly string[], where: Document): string[];
}

/** Expands `repeat`, and gives each step its id, its tries and the steps that it waits for. */
export function expandSteps(entries: readonly Entry[], reader: GrantReader, document: Document): Steps {
  if (sizeOf(entries) > MAX_GRANTS) document.fail(`there are more than ${MAX_GRANTS} steps, counting repeats`);
  const ids = idsOf(entries, reader);
  const placed: Placed[] = [];
  const lookUp = (scope: Scope, written: readonly string[], where: Document): string[] =>
    written.flatMap((id, index) => scope.find(id, where.at(index)));

  /** Returns what a step after these entries waits for. */
  function place(list: readonly Entry[], scope: Scope, start: Wait, suffix: string, at: Document): readonly string[] {
    let last: readonly string[] | undefined;
    for (const [index, entry] of list.entries()) {
      const where = at.at(index);
      const [before, { after: named }] = [last, entry];
      let after = before ? (): readonly string[] => before : start;
      if (named) after = () => [...start(), ...lookUp(scope, named, where.at('after'))];
      const define = (id: string, steps: readonly string[]): void => {
        if (scope.ids.has(id)) where.at('id').fault(`the id ${quote(id)} is used twice`);
        scope.ids.set(id, steps);
      };
      if ('repeat' in entry) {
        const parallel = flatten(entry.steps).some((inner) => inner.after);
        let inner = scope;
        for (let round = 1; round <= entry.repeat; round++) {
          const first = placed.length;
          inner = new Scope(scope);
          const end = place(entry.steps, inner, after, `${suffix}.${round}`, where.at('steps'));
          const done = parallel ? placed.slice(first).map(({ id }) => id) : end;
          [last, after] = [done, () => done];
        }
        for (const [id, steps] of inner.ids) define(id, steps);
        if (entry.id) define(entry.id, after());
      } else {
        last = [ids.get(entry) + suffix];
        define(ids.get(entry) as string, last);
        placed.push({ written: entry, id: ids.get(entry) + suffix, after, where });
      }
    }
    return last ?? [];
  }

  const top = new Scope();
  place(entries, top, () => [], '', document);
  document.finish();
  const grants = new Map<WrittenStep, Grant>();
  const used = new Set<string>();
  let links = 0;
  const steps = placed.map(({ written, id, after: wait, where }): Step => {
    const grant = grants.getOrInsertComputed(written, () => reader.read(written, where));
    if (grant.action === 'stop') where.fault('stop is always allowed, so it cannot be a step');
    if (used.has(id) || !isName(id)) where.at('id').fault(`the id ${quote(id)} is used twice, or too long`);
    used.add(id);
    const after = [...new Set(wait())];
    links += after.length;
    if (links > MAX_LINKS) document.fail(`steps wait for one another more than ${MAX_LINKS} times`);
    return field.defined({
      id,
      ...grant,
      after,
      attempts: written.attempts ?? DEFAULT_ATTEMPTS,
      within: written.within,
    });
  });
  const cycle = cycleIn(steps);
  const looped = placed.find(({ id }) => id === cycle[0]);
  looped?.where.at('after').fault(`steps wait for one another: ${[...cycle.slice(0, 10), looped.id].join(' after ')}`);
  return {
    steps,
    origins: placed.map(({ where }) => where),
    resolve: (written, where) => [...new Set(lookUp(top, written, where))],
  };
}

/** The steps that can be done, in an order in which they can. */
export function inOrder(steps: readonly Step[]): Step[] {
  const waiting = new Map(steps.map((step) => [step, step.after.length]));
  const followers = new Map(steps.map(({ id }): [string, Step[]] => [id, []]));
  for (const step of steps) for (const id of step.after) followers.get(id)?.push(step);
  const ordered = steps.filter(({ after }) => after.length === 0);
  for (const { id } of ordered) {
    for (const next of followers.get(id) ?? []) {
      waiting.set(next, (waiting.get(next) as number) - 1);
      if (waiting.get(next) === 0) ordered.push(next);
    }
  }
  return ordered;
}

function cycleIn(steps: readonly Step[]): string[] {
  const stuck = new Map(steps.map((step) => [step.id, step]));
  for (const { id } of inOrder(steps)) stuck.delete(id);
  const path = new Set<string>();
  let [id] = stuck.keys();
  while (id !== undefined && !path.has(id)) {
    path.add(id);
    id = stuck.get(id)?.after.find((other) => stuck.has(other));
  }
  return id === undefined ? [] : [...path].slice([...path].indexOf(id));
}
