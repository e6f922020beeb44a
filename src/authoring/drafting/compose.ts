import { isMap, isSeq, visit, Document as YamlDocument } from 'yaml';
import { InputError } from '../../world/input-error.ts';
import { isObject } from '../../world/strict-json.ts';
import type { Template } from './templates.ts';

export type Filling = Readonly<Record<string, unknown>>;
type Entry = Record<string, unknown>;

export interface Grants {
  readonly stay_within: unknown[];
  readonly steps: Entry[];
  readonly allow: Entry[];
}

function fillIn(value: unknown, values: Filling): unknown {
  if (typeof value === 'string' && value.startsWith('$')) {
    const filled = values[value.slice(1)];
    return Array.isArray(filled) && filled.length === 1 ? filled[0] : filled;
  }
  if (Array.isArray(value)) return value.flatMap((item) => fillIn(item, values));
  if (!isObject(value)) return value;
  const { each, ...rest } = value;
  if (each === undefined) {
    const entry = Object.fromEntries(Object.entries(rest).map(([key, part]) => [key, fillIn(part, values)]));
    return entry.repeat === 1 ? entry.steps : entry;
  }
  const items = [values[String(each)]].flat();
  return items.map((item, at) => {
    const entry = fillIn(rest, { ...values, [String(each)]: item }) as Entry;
    return entry.id === undefined || items.length === 1 ? entry : { ...entry, id: `${entry.id}-${at + 1}` };
  });
}

const flatten = (steps: readonly Entry[]): Entry[] =>
  steps.flatMap((step) => (Array.isArray(step.steps) ? [step, ...flatten(step.steps as Entry[])] : [step]));

/** One task after another. A task's standing grants are good only while it is that task's turn. */
export function compose(tasks: readonly (readonly [Template, Filling])[]): Grants {
  const whole: Grants = { stay_within: [], steps: [], allow: [] };
  let previous: unknown;
  for (const [index, [template, values]] of tasks.entries()) {
    const {
      stay_within: within = [],
      steps = [],
      allow = [],
    } = fillIn({ ...template, about: '', say: [] }, values) as Partial<Grants>;
    const all = flatten(steps);
    const last = all.at(-1);
    if (tasks.length > 1 && (!last || within.length > 0)) {
      throw new InputError(`To ${template.about} is a mission of its own, and cannot be joined to another task.`);
    }
    if (last) last.id ??= 'last';
    const taken = new Set(flatten(whole.steps).map(({ id }) => id));
    const suffix = all.some(({ id }) => id !== undefined && taken.has(id)) ? `_${index + 1}` : '';
    for (const entry of suffix ? [...all, ...allow] : []) {
      for (const key of ['id', 'after', 'until'].filter((key) => entry[key] !== undefined)) {
        entry[key] = Array.isArray(entry[key]) ? entry[key].map((id) => `${id}${suffix}`) : `${entry[key]}${suffix}`;
      }
    }
    for (const step of steps)
      if (Array.isArray(step.after) && step.after.length === 0 && previous) step.after = previous;
    for (const grant of allow) {
      if (previous) grant.after ??= previous;
      if (index < tasks.length - 1) grant.until ??= last?.id;
    }
    previous = last?.id;
    whole.stay_within.push(...within);
    whole.steps.push(...steps);
    whole.allow.push(...allow);
  }
  return whole;
}

export const countSteps = (steps: readonly Entry[]): number =>
  steps.reduce((sum, step) => sum + (Array.isArray(step.steps) ? Number(step.repeat) * countSteps(step.steps) : 1), 0);

/** A mission file as a person would lay it out: one grant a line, and no empty keys. */
export function missionText(mission: Readonly<Entry>): string {
  const isBlank = (value: unknown): boolean => value === undefined || (Array.isArray(value) && value.length === 0);
  const kept = Object.entries(mission).filter(([, value]) => !isBlank(value));
  const document = new YamlDocument(Object.fromEntries(kept), { aliasDuplicateObjects: false });
  const isOutline = (node: unknown): boolean => isMap(node) && (node === document.contents || node.has('repeat'));
  visit(document, {
    Collection(_, node) {
      const holdsGrants =
        isSeq(node) && node.items.some((item) => isMap(item) && (item.has('action') || item.has('repeat')));
      if (isOutline(node) || holdsGrants) return undefined;
      node.flow = true;
      return visit.SKIP;
    },
  });
  return document.toString({ lineWidth: 0 });
}
