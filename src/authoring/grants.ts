import * as z from 'zod';
import { type ActionType, type ArgType, RISKS } from '../world/action-types.ts';
import { own, quote } from '../world/names.ts';
import {
  type Approvals,
  type Constraint,
  type Grant,
  type PlainConstraint,
  TRUSTED_SOURCES,
  type Vocabulary,
} from '../world/site.ts';
import type { Document } from './reader/document.ts';
import * as field from './reader/fields.ts';
import { editsBetween, fold, Names } from './reader/spelling.ts';
import { type Kind, type Literal, Values } from './values.ts';

const literals = z.array(field.literal);
const bounds = { min: field.number.optional(), max: field.number.optional() };
const plain = [field.scalar, literals, z.strictObject(bounds), field.point] as const;
const constraintField = field
  .either(
    [
      ...plain,
      z.strictObject({ not: field.either(plain) }),
      z.strictObject({ from: field.list(field.oneOf([...TRUSTED_SOURCES, 'any'])) }),
    ],
    'expected a value, a list, {min, max}, {not: …} or {from: …}',
  )
  .meta({ id: 'constraint' });

export const grantFields = {
  action: field.name,
  args: field.table(constraintField).optional().describe('What each argument may be'),
  when: field.table(constraintField).optional().describe('Trusted state that must hold at the start'),
  while: field.table(constraintField).optional().describe('Trusted state that must hold as long as the action runs'),
  risk: field.oneOf(RISKS).optional().describe("Raises the action type's risk class"),
};
export const grantField = z.strictObject(grantFields);

const ruleField = z.strictObject({ need: field.count, of: field.list(field.name) }).check(({ value, issues }) => {
  const people = new Set(value.of).size;
  const fault = (message: string): number => issues.push({ code: 'custom', message, input: value });
  if (people < value.of.length) fault('lists a person twice');
  else if (value.need > people) fault(`needs ${value.need} approvals but lists ${people}`);
});
export const approvalsField: field.Field<Approvals> = z.strictObject({
  low: ruleField.optional(),
  medium: ruleField.optional(),
  high: ruleField.optional(),
});

export type WrittenGrant = z.infer<typeof grantField>;
type Written = z.infer<typeof constraintField>;
type WrittenPlain = z.infer<(typeof plain)[number]>;
type Slot = { readonly kind: Kind } & Pick<ArgType, 'min' | 'max'>;

const STATE_SLOTS: Readonly<Record<string, Slot>> = {
  at: { kind: 'area' },
  pose: { kind: 'area' },
  holding: { kind: 'held' },
  speed: { kind: 'number' },
  battery: { kind: 'number', min: 0, max: 1 },
};

export const stateKindOf = (key: string): Kind => own(STATE_SLOTS, key)?.kind ?? 'any';

/** A site may report keys of its own, so only a near miss of a standard one can be called a mistake. */
export function misspeltState(key: string): string | undefined {
  if (Object.hasOwn(STATE_SLOTS, key)) return undefined;
  const near = (standard: string): boolean => editsBetween(fold(key), standard) <= (standard.length > 4 ? 1 : 0);
  const meant = Object.keys(STATE_SLOTS).find(near);
  return meant && `unknown state key ${quote(key)}; did you mean ${quote(meant)}?`;
}

/** Checks written grants against a site, and gives them its spelling. */
export class GrantReader {
  readonly values: Values;
  readonly #types: Vocabulary['actions'];
  readonly #actions: Names;
  readonly #limits: Readonly<Record<string, number>>;

  constructor(site: Pick<Vocabulary, 'places' | 'regions' | 'objects' | 'actions'>, limits: Record<string, number>) {
    this.values = new Values(site);
    this.#types = site.actions;
    this.#actions = new Names(Object.keys(site.actions));
    this.#limits = limits;
  }

  actionNamed(written: string): string | undefined {
    return this.#actions.find(written);
  }

  read(written: WrittenGrant, where: Document): Grant {
    const action = this.actionNamed(written.action);
    if (action === undefined) {
      where.at('action').fault(this.#actions.unknown('action', written.action));
      return { action: written.action, args: {} };
    }
    return field.defined({
      action,
      args: this.#args(action, written.args ?? {}, where.at('args')),
      when: this.#guards(written.when, where.at('when')),
      while: this.#guards(written.while, where.at('while')),
      risk: written.risk,
    });
  }

  #args(action: string, written: Record<string, Written>, where: Document): Grant['args'] {
    const types = (this.#types[action] as ActionType).args;
    const names = new Names(Object.keys(types));
    const args: Grant['args'] = {};
    let misspelt = false;
    for (const [key, constraint] of Object.entries(written)) {
      const name = names.find(key);
      misspelt ||= name === undefined;
      if (name === undefined) where.at(key).fault(names.unknown(`argument of ${action}`, key));
      else if (Object.hasOwn(args, name)) where.at(key).fault(`the argument ${name} appears twice`);
      else {
        const { type, min, max } = types[name] as ArgType;
        const kind = type === 'place' || type === 'route' ? 'area' : type;
        // An empty route says "no waypoints", which is also what leaving it out says.
        if (type === 'route' && Array.isArray(constraint) && constraint.length === 0) continue;
        args[name] = this.#constraint(constraint, { kind, min, max }, where.at(key));
      }
    }
    for (const [name, type] of Object.entries(types)) {
      const bounded = type.type === 'number' && Object.hasOwn(this.#limits, name);
      if (misspelt || Object.hasOwn(args, name) || type.optional || type.default !== undefined || bounded) continue;
      where.fault(`${action} needs "${name}", so this grant could never match; give it a value, or {from: any}`);
    }
    return args;
  }

  #guards(written: Record<string, Written> | undefined, where: Document): Grant['when'] {
    if (field.isEmpty(written)) return undefined;
    const guards: Grant['args'] = {};
    for (const [key, constraint] of Object.entries(written ?? {})) {
      const misspelt = misspeltState(key);
      if (misspelt) where.at(key).fault(misspelt);
      else if (typeof constraint === 'object' && 'from' in constraint) where.at(key).fault('a guard takes no "from"');
      else guards[key] = this.#constraint(constraint, own(STATE_SLOTS, key) ?? { kind: 'any' }, where.at(key));
    }
    return guards;
  }

  #constraint(written: Written, slot: Slot, where: Document): Constraint {
    if (typeof written === 'object' && 'from' in written) {
      const sources = [...new Set(written.from)];
      if (sources.length === 0) where.fault('"from" lists no source');
      if (!sources.includes('any')) return { from: sources.filter((source) => source !== 'any') };
      if (sources.length > 1) where.fault('"any" leaves the value to the planner, so it cannot stand beside a source');
      return { from: 'any' };
    }
    if (typeof written === 'object' && 'not' in written)
      return { not: this.#plain(written.not, slot, where.at('not')) };
    return this.#plain(written, slot, where);
  }

  #plain(
    written: WrittenPlain,
    { kind, min: least = -Infinity, max: most = Infinity }: Slot,
    where: Document,
  ): PlainConstraint {
    const possible = `can only be from ${least} to ${most}`
      .replace(/from -Infinity to/, 'up to')
      .replace(' to Infinity', ' up');
    const literal = (typed: Literal, at: Document): Literal => {
      const value = this.values.read(kind, typed, at);
      if (typeof value === 'number' && (value < least || value > most)) at.fault(`${possible}, not ${value}`);
      return value;
    };
    if (Array.isArray(written)) {
      if (written.length === 0) where.fault('the list is empty');
      return [...new Set(written.map((item, index) => literal(item, where.at(index))))];
    }
    if (typeof written !== 'object' || 'x' in written) return literal(written, where);

    const { min = 0, max } = written;
    if (kind !== 'number' && kind !== 'any') where.fault('only a number can have a range');
    else if (written.min === undefined && max === undefined) where.fault('the range is empty; give min or max');
    else if (min > (max ?? Infinity)) where.fault(`min ${min} is above max ${max}`);
    else if (min > most || (max ?? Infinity) < least) where.fault(`${possible}, so nothing is in this range`);
    // `battery: {max: 15}` means 15%, and would hold for ever.
    else if (slotIsFraction(least, most) && (max ?? 0) > 1) where.fault(`${possible}, not ${max}`);
    return field.defined({ min, max });
  }
}

const slotIsFraction = (least: number, most: number): boolean => least === 0 && most === 1;
