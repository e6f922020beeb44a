import type { FilledAction } from '../world/action.ts';
import type { ActionType } from '../world/action-types.ts';
import { own } from '../world/names.ts';
import type { Grant, Site, Vocabulary } from '../world/site.ts';
import { boundsOf } from './bounds.ts';
import { describeGrant } from './describe.ts';
import {
  type Availability,
  argumentChecks,
  type Guard,
  guardsOf,
  standingAvailability,
  stepAvailability,
} from './grant-checks.ts';
import type { Mission } from './mission.ts';
import type { Check } from './request.ts';
import { type Violation, violation } from './violation.ts';
import { Zone } from './zone.ts';

/** What a policy is compiled from: a mission, or a site's emergency grants. */
export type Terms = Vocabulary &
  Pick<
    Mission,
    'steps' | 'allow' | 'limits' | 'budget' | 'stay_within' | 'margin' | 'unenforced' | 'starts' | 'expires'
  >;

export interface CompiledGrant {
  /** Steps are numbered first, then standing grants. */
  readonly index: number;
  /** The grant's id, or else where it stands in its list. */
  readonly name: string;
  readonly source: Grant;
  readonly description: string;
  readonly availability: Availability | undefined;
  /** All that must hold for an action to take this grant. */
  readonly checks: readonly Check[];
  /** What must go on holding while the action runs. */
  readonly watched: readonly Guard[];
}

export interface ActionRules {
  /** In the order in which an action tries them. */
  readonly grants: readonly CompiledGrant[];
  readonly bounds: readonly Check[];
}

/** A mission made quick to check. Each part is compiled when it is first needed. */
export class Policy {
  readonly terms: Terms;
  readonly region: Zone | undefined;
  /** Those that can become overdue. */
  readonly timedSteps: readonly { readonly index: number; readonly id: string; readonly within: number }[];
  readonly #sources: readonly Terms['allow'][number][];
  readonly #grants: CompiledGrant[] = [];
  readonly #rules = new Map<string, ActionRules>();
  #steps: ReadonlyMap<string, number> | undefined;
  #objects: ReadonlySet<unknown> | undefined;

  constructor(terms: Terms) {
    this.terms = terms;
    this.region = terms.stay_within && new Zone(terms, terms.stay_within);
    this.timedSteps = terms.steps.flatMap(({ id, within }, index) =>
      within === undefined ? [] : { index, id, within },
    );
    this.#sources = [...terms.steps, ...terms.allow];
  }

  get size(): number {
    return this.#sources.length;
  }

  rulesFor(action: string): ActionRules | undefined {
    const known = this.#rules.get(action);
    if (known) return known;
    const type = own(this.terms.actions, action);
    if (!type) return undefined;
    const grants = this.#sources.flatMap((grant, index) => (grant.action === action ? [this.grant(index)] : []));
    const rules = { grants, bounds: boundsOf(type, this) };
    this.#rules.set(action, rules);
    return rules;
  }

  grant(index: number): CompiledGrant {
    this.#grants[index] ??= this.#compile(index);
    return this.#grants[index];
  }

  /** -1 for an id that is no step's; such a step is never done. */
  stepNumber(id: string): number {
    this.#steps ??= new Map(this.terms.steps.map((step, index) => [step.id, index]));
    return this.#steps.get(id) ?? -1;
  }

  /** Whether the names in one argument existed when the terms were made. */
  knows({ type, args, targets }: FilledAction, arg: string): boolean {
    const { objects, places } = this.terms;
    if (type.args[arg]?.type !== 'object') {
      return targets.every(
        (target) => target.arg !== arg || target.name === undefined || Object.hasOwn(places, target.name),
      );
    }
    if (!objects || args[arg] === undefined) return true;
    this.#objects ??= new Set(objects);
    return this.#objects.has(args[arg]);
  }

  /** Missing state denies, unless the operator signed that `term` goes unenforced. */
  unknownState(term: string, key = term): Violation | undefined {
    if (this.terms.unenforced.includes(term)) return undefined;
    return violation('state_unknown', 'state', key, `The robot's state ${key} is missing or stale.`);
  }

  #compile(index: number): CompiledGrant {
    const source = this.#sources[index] as Terms['allow'][number];
    const step = this.terms.steps[index];
    const type: ActionType = own(this.terms.actions, source.action) ?? { args: {} };
    const availability = step ? stepAvailability(step, index, this) : standingAvailability(source, index, this);
    const watched = guardsOf(source.while, this);
    const checks = argumentChecks(source, type, this);
    if (availability) checks.unshift(({ progress, stream }) => (stream === index ? undefined : availability(progress)));
    for (const guard of [...guardsOf(source.when, this), ...watched]) checks.push(({ state }) => guard(state));
    const name = source.id ?? `allow[${index - this.terms.steps.length}]`;
    return { index, name, source, description: describeGrant(source), availability, checks, watched };
  }
}

const compiled = new WeakMap<Mission | Site, Policy>();

/** A site's policy is its emergency grants, which no mission bounds. */
export function policyOf(source: Mission | Site): Policy {
  let policy = compiled.get(source);
  if (!policy) {
    const unbounded = {
      steps: [],
      limits: {},
      budget: {},
      margin: 0,
      unenforced: [],
      starts: -Infinity,
      expires: Infinity,
    };
    policy = new Policy('emergency' in source ? { ...source, ...unbounded, allow: [...source.emergency] } : source);
    compiled.set(source, policy);
  }
  return policy;
}
