import { isOpen } from '../../mission/constraint.ts';
import type { Mission } from '../../mission/mission.ts';
import { type Answer, allFailures } from '../../mission/request.ts';
import type { Violation } from '../../mission/violation.ts';
import { isStop } from '../../world/action.ts';
import type { ActionType, ArgType, Value } from '../../world/action-types.ts';
import { centreOf } from '../../world/geometry.ts';
import { own } from '../../world/names.ts';
import type { Constraint, Grant } from '../../world/site.ts';
import { STANDARD_STATE, type State } from '../../world/state.ts';
import { isListed, mentionedIn, type Spot, spotsFor, valuesFor } from './candidates.ts';
import type { Move, Run } from './run.ts';

/** Candidates tried for one argument or state key. */
const MAX_TRIES = 2000;

/** Where the robot is. The keys of other state are `state KEY`, and those of arguments `arg NAME`. */
export const LOCATION = 'location';
export const argKey = (name: string): string => `arg ${name}`;

/** A value for each dimension; `undefined` leaves it out. */
export type Choice = ReadonlyMap<string, Value | undefined>;
export type Hints = (action: string, key: string) => readonly Value[];

export interface Sample {
  readonly choice: Choice;
  readonly move: Move;
  /** Why it does not match the grant, if it does not. */
  readonly fault?: Violation;
}

export const guardOn = (grant: Grant, key: string): Constraint | undefined => grant.when?.[key] ?? grant.while?.[key];
export const locationGuard = (grant: Grant): Constraint | undefined => guardOn(grant, 'at') ?? guardOn(grant, 'pose');

export function stateAt(spot: Spot | undefined, { places }: Pick<Mission, 'places'>): State {
  if (typeof spot !== 'string') return spot ? { pose: spot } : {};
  const place = own(places, spot);
  return place ? { at: spot, pose: centreOf(place) } : { at: spot };
}

const STATE_TYPES: Readonly<Record<string, ArgType>> = {
  holding: { type: 'object' },
  battery: { type: 'number', min: 0, max: 1 },
  speed: { type: 'number' },
};

/** What has to change to mend a fault. */
export function dimensionOf({ field, part, reason }: Violation): string {
  if (field === 'pose' || field === 'distance' || (field === 'at' && part === 'state')) return LOCATION;
  if (part === 'state') return `state ${field}`;
  return reason === 'outside_region' && field === 'speed' ? LOCATION : argKey(field);
}

/** Finds actions, and states of the robot, that match one grant. */
export class Sampler {
  readonly #run: Run;
  readonly #index: number;
  readonly #grant: Grant;
  readonly #dimensions = new Map<string, () => Iterable<Value | undefined>>();

  constructor(run: Run, index: number, hints: Hints = () => []) {
    const { mission } = run;
    const grant = run.policy.grant(index).source;
    this.#run = run;
    this.#index = index;
    this.#grant = grant;
    const hinted = (key: string): readonly Value[] => hints(grant.action, key);
    for (const [name, arg] of Object.entries(own(mission.actions, grant.action)?.args ?? {})) {
      const constraint = own(grant.args, name);
      const canOmit = arg.optional || arg.default !== undefined;
      if (constraint === undefined && !(arg.type === 'number' && Object.hasOwn(mission.limits, name))) continue;
      this.#dimensions.set(argKey(name), function* () {
        if (canOmit && constraint === undefined) yield undefined;
        yield* valuesFor(name, arg, constraint, mission, hinted(argKey(name)));
        if (canOmit && constraint !== undefined) yield undefined;
      });
    }
    this.#dimensions.set(LOCATION, () => this.#locations(hinted(LOCATION)));
    for (const key of Object.keys({ ...grant.when, ...grant.while })) {
      if (key === 'at' || key === 'pose') continue;
      const constraint = guardOn(grant, key);
      const kind = typeof mentionedIn(constraint)[0];
      const arg = own(STATE_TYPES, key) ?? { type: kind === 'number' || kind === 'boolean' ? kind : 'name' };
      const values = (): Iterable<Value> =>
        valuesFor(key, arg, constraint, { ...mission, limits: {} }, hinted(`state ${key}`));
      this.#dimensions.set(`state ${key}`, values);
    }
  }

  /** Keeps the `fixed` values and changes each other one that is at fault, until the grant matches or none is left. */
  find(fixed: Choice = new Map()): Sample {
    const rest = new Map([...this.#dimensions].map(([key, values]) => [key, values()[Symbol.iterator]()]));
    const choice = new Map([...rest].map(([key, values]): [string, Value | undefined] => [key, values.next().value]));
    for (const [key, value] of fixed) choice.set(key, value);
    const first = this.#sample(new Map(choice));
    let sample = first;
    for (let tries = 0; sample.fault && tries < MAX_TRIES; tries++) {
      const key = dimensionOf(sample.fault);
      const next = fixed.has(key) ? undefined : rest.get(key)?.next();
      if (!next || next.done) return first.fault && dimensionOf(first.fault) === key ? first : sample;
      sample = this.#sample(new Map(choice.set(key, next.value)));
    }
    return sample;
  }

  /** Matching samples that differ from `base` in one dimension, taking the dimensions in turn. */
  *vary(base: Choice, keys: Iterable<string> = this.#dimensions.keys()): Generator<Sample> {
    const rest = new Map([...keys].map((key) => [key, this.#dimensions.get(key)?.()[Symbol.iterator]()]));
    for (let tries = 0; rest.size > 0 && tries < MAX_TRIES; tries++) {
      for (const [key, values] of rest) {
        const next = values?.next();
        if (!next || next.done) rest.delete(key);
        else if (next.value !== base.get(key)) {
          const sample = this.#sample(new Map(base).set(key, next.value));
          if (!sample.fault) yield sample;
        }
      }
    }
  }

  /** Whether `find` tries every value that could mend this fault, so that failing to is proof. */
  isExhaustive(fault: Violation): boolean {
    const key = dimensionOf(fault);
    const constraint = key === LOCATION ? locationGuard(this.#grant) : own(this.#grant.args, fault.field);
    if (fault.reason === 'limit_exceeded') return this.#grant.args.lateral === undefined;
    const isArea = (value: Value): boolean =>
      typeof value === 'string' && Object.hasOwn(this.#run.mission.regions, value);
    const values = mentionedIn(constraint);
    return (
      fault.reason === 'outside_region' && isListed(constraint) && values.length < MAX_TRIES && !values.some(isArea)
    );
  }

  /** The robot stays where it is if it may, since moving spends the budget. */
  *#locations(hints: readonly Value[]): Generator<Spot | undefined> {
    const { mission } = this.#run;
    const guard = locationGuard(this.#grant);
    const here = whereabouts(this.#run);
    if (here && !isListed(guard)) yield here;
    yield* spotsFor(guard, mission, hints);
  }

  #sample(choice: Choice): Sample {
    const { mission, policy } = this.#run;
    const { action } = this.#grant;
    const state: Record<string, unknown> = { ...stateAt(choice.get(LOCATION) as Spot | undefined, mission) };
    const args: Record<string, Value> = {};
    const answers: Answer[] = [];
    for (const [key, value] of choice) {
      const [kind, name] = key.split(' ');
      if (value === undefined || name === undefined) continue;
      (kind === 'arg' ? args : state)[name] = value;
      const constraint = kind === 'arg' ? own(this.#grant.args, name) : undefined;
      if (constraint === undefined || !isOpen(constraint) || constraint.from === 'any') continue;
      const source = constraint.from.find((from) => from !== 'state');
      if (source) answers.push({ action, arg: name, value, sources: [source], key: '', expires: Infinity });
      else if (name === 'at' || name === 'pose') Object.assign(state, stateAt(value as Spot, mission));
      else if (
        own(STANDARD_STATE as Record<string, { safeParse(value: unknown): { success: boolean } }>, name)?.safeParse(
          value,
        ).success !== false
      )
        state[name] = value;
    }
    const move = { action: { action, args }, state: state as State, answers };
    const request = this.#run.request(move);
    if ('reason' in request) return { choice, move, fault: request };
    const checks = [...policy.grant(this.#index).checks, ...(policy.rulesFor(action)?.bounds ?? [])];
    // Whether the grant is open now is the caller's question.
    const faults = allFailures(checks, request).filter(
      ({ part, field }) => part !== 'progress' || field === 'distance',
    );
    const stopped = {
      reason: 'invalid_argument',
      part: 'parameter',
      field: stillField(this.#grant),
      message: 'That is a stop.',
    } as const;
    return { choice, move, fault: faults[0] ?? (isStop(move.action) ? stopped : undefined) };
  }
}

/** The argument to change so that a `drive` is not all zeros. */
const stillField = ({ args }: Grant): string => (args.speed === 0 && 'turn_rate' in args ? 'turn_rate' : 'speed');

/** The argument that says where a motion ends. */
export function goalOf(type: ActionType | undefined): string | undefined {
  if (!type?.motion) return undefined;
  const named = String(type.sets?.at).slice(1);
  return own(type.args, named) ? named : Object.keys(type.args).findLast((name) => type.args[name]?.type === 'place');
}

/** Where the last move left the robot. */
export function whereabouts({ mission, moment: { trail } }: Run): Spot | undefined {
  if (!trail) return undefined;
  const { action, state, fails } = trail.move;
  const goal = fails ? undefined : own(action.args, goalOf(own(mission.actions, action.action)) ?? '');
  return (goal as Spot | undefined) ?? (typeof state.at === 'string' ? state.at : state.pose);
}
