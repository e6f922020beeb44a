import { isDeepStrictEqual } from 'node:util';
import { riskOf, rulesFor } from '../../approval/approval.ts';
import type { Mission } from '../../mission/mission.ts';
import { Geography } from './constraints.ts';
import { Covering, type Entry } from './covering.ts';
import { GrantIndex } from './grant-index.ts';

// Tries to prove that whatever a planner can do under one mission, from its start, it can also do under another,
// leaving aside when they start and expire.
// Each grant of the inner mission needs a counterpart in the outer one that matches all that it does, and no other
// outer grant may take those actions first and so put the two missions out of step.

/** What stands in the way of a proof. */
export interface Doubts {
  /** Numbers of the inner mission's grants: the first few, if there are many. */
  readonly grants: readonly number[];
  /** Terms of the whole mission, in words. */
  readonly terms: readonly string[];
}

export const hasNone = ({ grants, terms }: Doubts): boolean => grants.length + terms.length === 0;

/** One doubt is enough to end a proof, and looking for each grant's counterpart takes time. */
const MAX_DOUBTS = 20;

const entriesOf = ({ steps, allow }: Mission): Entry[] =>
  [...steps, ...allow].map((grant, index) => ({ grant, index, isStep: index < steps.length }));

const isFree = ({ grant, isStep }: Entry): boolean => !isStep && grant.max_uses === undefined;
const keyOf = ({ grant: { action, args, when, while: during } }: Entry): string =>
  JSON.stringify([action, args, when, during]);

export function doubtsAbout(inner: Mission, outer: Mission): Doubts {
  return new Proof(inner, outer).doubts();
}

class Proof {
  readonly #inner: Mission;
  readonly #outer: Mission;
  readonly #covering: Covering;
  readonly #outers: readonly Entry[];
  readonly #index: GrantIndex;
  #hasSameStanding: boolean | undefined;

  constructor(inner: Mission, outer: Mission) {
    this.#inner = inner;
    this.#outer = outer;
    this.#covering = new Covering(inner, outer);
    this.#outers = entriesOf(outer);
    this.#index = new GrantIndex(outer, inner);
  }

  doubts(): Doubts {
    const inners = entriesOf(this.#inner);
    if (inners.length === 0) return { grants: [], terms: [] };
    const outers = this.#outers;
    const counterparts = this.#pair(inners);
    const unpaired = [...counterparts].flatMap(([{ index }, others]) => (others.length === 0 ? index : []));
    if (unpaired.length === MAX_DOUBTS) return { grants: unpaired, terms: this.#terms() };
    const twins = new Map<Entry, Entry>();
    for (const [entry, [other, ...more]] of counterparts) {
      if (other && more.length === 0 && this.#covering.isTwin(entry, other)) twins.set(other, entry);
    }
    // While twins keep their order, each skips just what the other skips.
    const positions = [...twins].sort(([a], [b]) => a.index - b.index).map(([, entry]) => entry.index);
    const keepOrder = positions.every((index, at) => at === 0 || index > (positions[at - 1] as number));
    const loose = new Set(outers.filter((other) => !twins.has(other) || this.#mayOutlast(other)));
    const isSure = (entry: Entry): boolean => {
      const mine = counterparts.get(entry) ?? [];
      const last = mine.at(-1);
      if (!last) return false;
      const isInStep = keepOrder && twins.get(last) === entry;
      if (isInStep && loose.size === 0) return true;
      for (const index of this.#index.rivalsOf(entry.grant)) {
        const rival = outers[index] as Entry;
        if (index >= last.index) break;
        if ((isInStep && !loose.has(rival)) || mine.includes(rival)) continue;
        if (this.#takesFirst(rival, entry, twins.get(rival))) return false;
      }
      return true;
    };
    // A grant with no counterpart is the likeliest to show a difference.
    const grants = [...unpaired];
    for (const entry of inners) {
      if (grants.length < MAX_DOUBTS && !unpaired.includes(entry.index) && !isSure(entry)) grants.push(entry.index);
    }
    return { grants, terms: this.#terms() };
  }

  #terms(): string[] {
    const [inner, outer] = [this.#inner, this.#outer];
    const exceeds = (mine: number | undefined, theirs: number | undefined): boolean =>
      (mine ?? Infinity) > (theirs ?? Infinity);
    const isUsed = (name: string): boolean =>
      Object.values(inner.actions).some(({ args }) => args[name]?.type === 'number');
    const [area, outerArea] = [inner.stay_within, outer.stay_within];
    const isInside = area && outerArea && this.#covering.geography.within(area, outerArea);
    // Near the edge of an area, which way is "back in" depends on its shape.
    const steers = isInside && 'drive' in inner.actions && !new Geography(outer, inner).within(outerArea, area);
    return [
      outer.steps.length > 0 && inner.steps.length === 0 && 'it has no steps, so it never completes',
      exceeds(inner.budget.actions, outer.budget.actions) && 'its budget of actions is larger',
      exceeds(inner.budget.distance, outer.budget.distance) && 'its budget of distance is larger',
      ...Object.keys(outer.limits).map(
        (name) =>
          isUsed(name) &&
          exceeds(inner.limits[name], outer.limits[name]) &&
          `its limit on ${name} is ${name in inner.limits ? 'higher' : 'gone'}`,
      ),
      outerArea && !isInside && 'its area may be larger',
      outerArea && inner.margin > outer.margin && 'its margin is wider',
      steers && 'driving back into its smaller area may lead out of the larger one',
      !isDeepStrictEqual(inner.tolerance, outer.tolerance) && 'its tolerances differ',
      ...inner.unenforced.map((term) => !outer.unenforced.includes(term) && `it leaves ${term} unenforced`),
    ].filter((term) => typeof term === 'string');
  }

  /** The outer grants that together cover each inner one, in their order. One with a count serves only once. */
  #pair(inners: readonly Entry[]): Map<Entry, Entry[]> {
    const steps = new Map(this.#outers.filter(({ isStep }) => isStep).map((other) => [other.grant.id, other]));
    const standing = this.#outers.filter(({ isStep }) => !isStep);
    const alike = Map.groupBy(standing, keyOf);
    const taken = new Set<Entry>();
    const pairs = new Map<Entry, Entry[]>();
    let [next, unpaired] = [0, 0];
    for (const entry of inners) {
      const fits = (other: Entry | undefined): boolean =>
        other !== undefined && !taken.has(other) && this.#covering.covers(other, entry);
      const isStep = entry.isStep && steps.size > 0;
      // Grants mostly keep their order, so the one after the last counterpart is tried early.
      const other = isStep
        ? [steps.get(entry.grant.id)].find(fits)
        : (alike.get(keyOf(entry))?.find(fits) ?? [standing[next]].find(fits) ?? this.#standingNear(entry).find(fits));
      if (other && !isFree(other)) taken.add(other);
      if (other && !other.isStep) next = other.index - steps.size + 1;
      pairs.set(entry, other ? [other] : isStep ? [] : this.#piecewise(entry));
      if (pairs.get(entry)?.length === 0 && ++unpaired === MAX_DOUBTS) break;
    }
    return pairs;
  }

  #standingNear({ grant }: Entry): Entry[] {
    return this.#index
      .rivalsOf(grant)
      .map((index) => this.#outers[index] as Entry)
      .filter(({ isStep }) => !isStep);
  }

  /** A list may be covered value by value, by different grants that have no count. */
  #piecewise(entry: Entry): Entry[] {
    const { action, args } = entry.grant;
    for (const [name, constraint] of Object.entries(args)) {
      if (!Array.isArray(constraint) || this.#inner.actions[action]?.args[name]?.type === 'route') continue;
      const found = new Set<Entry | undefined>();
      for (const value of constraint) {
        const piece = { ...entry, grant: { ...entry.grant, args: { ...args, [name]: value } } };
        const cover = this.#standingNear(piece).find((other) => isFree(other) && this.#covering.covers(other, piece));
        if (found.add(cover).has(undefined)) break;
      }
      if (!found.has(undefined)) return ([...found] as Entry[]).sort((a, b) => a.index - b.index);
    }
    return [];
  }

  /** A count may be spent later than its twin's, which matters if the grant asks for approval. */
  #mayOutlast({ grant }: Entry): boolean {
    if (grant.max_uses === undefined) return false;
    this.#hasSameStanding ??= isDeepStrictEqual(this.#inner.allow, this.#outer.allow);
    return !this.#hasSameStanding && rulesFor(riskOf(grant, this.#outer), [this.#outer.approvals]).length > 0;
  }

  /** Whether an outer grant could take an action that the inner mission gives to `entry`, and it would matter. */
  #takesFirst(rival: Entry, entry: Entry, twin: Entry | undefined): boolean {
    const [wide, narrow] = [rival.grant, entry.grant];
    if (wide.action !== narrow.action || (twin && twin.index < entry.index && !this.#mayOutlast(rival))) return false;
    if (isFree(rival) && !this.#covering.isStricter(wide, narrow)) return false;
    return !this.#covering.isApart(wide, narrow) && !this.#covering.isClosedWhenever(rival, entry);
  }
}
