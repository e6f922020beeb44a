import { isDeepStrictEqual } from 'node:util';
import { rulesFor } from '../../approval/approval.ts';
import { isNot, isOpen } from '../../mission/constraint.ts';
import type { Mission, StandingGrant, Step } from '../../mission/mission.ts';
import type { ActionType, ArgType } from '../../world/action-types.ts';
import { own } from '../../world/names.ts';
import type { Constraint, Grant } from '../../world/site.ts';
import { riskOf } from '../summary.ts';
import { isListed, mentionedIn } from './candidates.ts';
import { Geography, valuesApart, valuesWithin } from './constraints.ts';
import { includesAll, Order } from './walk.ts';

// Tries to prove that whatever a planner can do under one mission, from its start, it can also do under another,
// leaving aside when they start and expire.
// Each grant of the inner mission needs a counterpart in the outer one that matches all that it does, and no other
// outer grant may take those actions first and so put the two missions out of step.

type Any = StandingGrant & Partial<Step>;

interface Entry {
  readonly grant: Any;
  readonly index: number;
  readonly isStep: boolean;
}

/** What stands in the way of a proof. */
export interface Doubts {
  /** Numbers of the inner mission's grants. */
  readonly grants: readonly number[];
  /** Terms of the whole mission, in words. */
  readonly terms: readonly string[];
}

const entriesOf = ({ steps, allow }: Mission): Entry[] =>
  [...steps, ...allow].map((grant, index) => ({ grant, index, isStep: index < steps.length }));

const isPlace = (arg: ArgType | undefined): boolean => arg?.type === 'place' || arg?.type === 'route';
const isFree = ({ grant, isStep }: Entry): boolean => !isStep && grant.max_uses === undefined;
const keyOf = ({ grant: { action, args, when, while: during } }: Entry): string =>
  JSON.stringify([action, args, when, during]);

export function doubtsAbout(inner: Mission, outer: Mission): Doubts {
  return new Proof(inner, outer).doubts();
}

class Proof {
  readonly #inner: Mission;
  readonly #outer: Mission;
  readonly #geography: Geography;
  readonly #order: Order;
  readonly #outerOrder: Order;
  readonly #sameTypes: ReadonlySet<string>;
  readonly #hasFewerObjects: boolean;

  constructor(inner: Mission, outer: Mission) {
    this.#inner = inner;
    this.#outer = outer;
    this.#geography = new Geography(inner, outer);
    this.#order = new Order(inner);
    this.#outerOrder = new Order(outer);
    const bare = (type: ActionType | undefined): unknown => ({ ...type, risk: undefined });
    this.#sameTypes = new Set(
      Object.keys(inner.actions).filter((name) =>
        isDeepStrictEqual(bare(inner.actions[name]), bare(own(outer.actions, name))),
      ),
    );
    const known = new Set(outer.objects);
    this.#hasFewerObjects = !outer.objects || inner.objects?.every((name) => known.has(name)) === true;
  }

  doubts(): Doubts {
    const inners = entriesOf(this.#inner);
    if (inners.length === 0) return { grants: [], terms: [] };
    const outers = entriesOf(this.#outer);
    const counterparts = this.#pair(inners, outers);
    const twins = new Map<Entry, Entry>();
    for (const [entry, [other, ...more]] of counterparts) {
      if (other && more.length === 0 && this.#isTwin(entry, other)) twins.set(other, entry);
    }
    // While twins keep their order, each skips just what the other skips.
    const positions = [...twins].sort(([a], [b]) => a.index - b.index).map(([, entry]) => entry.index);
    const keepOrder = positions.every((index, at) => at === 0 || index > (positions[at - 1] as number));
    const loose = outers.filter((other) => !twins.has(other) || this.#mayOutlast(other));
    const isSure = (entry: Entry): boolean => {
      const mine = counterparts.get(entry) ?? [];
      const last = mine.at(-1);
      const rivals = last && keepOrder && twins.get(last) === entry ? loose : outers;
      return (
        last !== undefined &&
        !rivals.some(
          (rival) =>
            rival.index < last.index && !mine.includes(rival) && this.#takesFirst(rival, entry, twins.get(rival)),
        )
      );
    };
    return { grants: inners.filter((entry) => !isSure(entry)).map(({ index }) => index), terms: this.#terms() };
  }

  #terms(): string[] {
    const [inner, outer] = [this.#inner, this.#outer];
    const exceeds = (mine: number | undefined, theirs: number | undefined): boolean =>
      (mine ?? Infinity) > (theirs ?? Infinity);
    const isUsed = (name: string): boolean =>
      Object.values(inner.actions).some(({ args }) => args[name]?.type === 'number');
    const [area, outerArea] = [inner.stay_within, outer.stay_within];
    const isInside = area && outerArea && this.#geography.within(area, outerArea);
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
  #pair(inners: readonly Entry[], outers: readonly Entry[]): Map<Entry, Entry[]> {
    const steps = new Map(outers.filter(({ isStep }) => isStep).map((other) => [other.grant.id, other]));
    const standing = outers.filter(({ isStep }) => !isStep);
    const alike = new Map<string, Entry[]>();
    for (const other of standing) alike.set(keyOf(other), [...(alike.get(keyOf(other)) ?? []), other]);
    const taken = new Set<Entry>();
    const pairs = new Map<Entry, Entry[]>();
    let next = 0;
    for (const entry of inners) {
      const fits = (other: Entry | undefined): boolean =>
        other !== undefined && !taken.has(other) && this.#covers(other, entry);
      const step = steps.get(entry.grant.id);
      // Grants mostly keep their order, so the one after the last counterpart is tried early.
      const choices =
        entry.isStep && steps.size > 0 ? [[step]] : [alike.get(keyOf(entry)) ?? [], [standing[next]], standing];
      let other: Entry | undefined;
      for (const list of choices) other ??= list.find(fits);
      if (other && !isFree(other)) taken.add(other);
      if (other && !other.isStep) next = other.index - steps.size + 1;
      pairs.set(entry, other ? [other] : entry.isStep && steps.size > 0 ? [] : this.#piecewise(entry, standing));
    }
    return pairs;
  }

  /** A list may be covered value by value, by different grants that have no count. */
  #piecewise(entry: Entry, standing: readonly Entry[]): Entry[] {
    const { action, args } = entry.grant;
    for (const [name, constraint] of Object.entries(args)) {
      if (!Array.isArray(constraint) || this.#inner.actions[action]?.args[name]?.type === 'route') continue;
      const found = new Set<Entry | undefined>();
      for (const value of constraint) {
        const piece = { ...entry, grant: { ...entry.grant, args: { ...args, [name]: value } } };
        if (found.add(standing.find((other) => isFree(other) && this.#covers(other, piece))).has(undefined)) break;
      }
      if (!found.has(undefined)) return ([...found] as Entry[]).sort((a, b) => a.index - b.index);
    }
    return [];
  }

  #covers(outer: Entry, inner: Entry): boolean {
    const [wide, narrow] = [outer.grant, inner.grant];
    if (wide.action !== narrow.action || !this.#sameTypes.has(wide.action)) return false;
    const { args } = this.#inner.actions[wide.action] as ActionType;
    for (const name in args) if (!this.#coversArg(name, args[name] as ArgType, wide, narrow)) return false;
    return this.#coversGuards(wide, narrow) && this.#isOpenWhenever(outer, inner) && !this.#isStricter(wide, narrow);
  }

  #coversArg(name: string, arg: ArgType, wide: Grant, narrow: Grant): boolean {
    const [outer, inner] = [own(wide.args, name), own(narrow.args, name)];
    const [limit, outerLimit] = [this.#inner, this.#outer].map(({ limits }) =>
      arg.type === 'number' ? own(limits, name) : undefined,
    );
    // A limit does not only bound an argument: it also lets the planner give it.
    if (outer === undefined) return outerLimit !== undefined || (inner === undefined && limit === undefined);
    // An argument that a grant names must be present, even if it may be anything.
    if (inner === undefined)
      return (
        isOpen(outer) && outer.from === 'any' && (arg.default ?? outerLimit) !== undefined && arg.type !== 'object'
      );
    if (isPlace(arg)) return this.#geography.within(inner, outer);
    if (arg.type === 'object' && !isListed(outer) && !this.#knowsObjects(inner)) return false;
    if (!valuesWithin(inner, outer)) return false;
    if (limit === outerLimit || !(arg.optional || arg.default !== undefined)) return true;
    // Left out, the argument is filled in with a value that follows the limit.
    const usual = typeof arg.default === 'number' ? arg.default : undefined;
    const [mine, theirs] = [limit, outerLimit].map((most = Infinity) =>
      usual === undefined ? Math.min(most, arg.max ?? Infinity) : Math.max(-most, Math.min(usual, most)),
    ) as [number, number];
    if (mine === theirs || (!isOpen(inner) && mine < Infinity && valuesApart(mine, inner))) return true;
    return (
      (isOpen(outer) || theirs < Infinity) &&
      valuesWithin({ min: Math.min(mine, theirs), max: Math.max(mine, theirs) }, outer)
    );
  }

  #knowsObjects(inner: Constraint): boolean {
    const { objects } = this.#outer;
    return isListed(inner)
      ? !objects || mentionedIn(inner).every((name) => objects.includes(name as string))
      : this.#hasFewerObjects;
  }

  #coversGuards(wide: Grant, narrow: Grant): boolean {
    const holds = (key: string, inner: Constraint | undefined, outer: Constraint): boolean => {
      if (inner === undefined) return false;
      const isWhere = key === 'at' || key === 'pose';
      // A measurement may be near both what is named and what is excluded, and a state key may hold a list.
      if (isNot(outer) && !isNot(inner) && key !== 'holding' && key !== 'battery') return false;
      return isWhere
        ? this.#geography.within(inner, outer)
        : valuesWithin(inner, outer) &&
            (key === 'battery' || key === 'speed' || isListed(inner) === isListed(outer) || key === 'holding');
    };
    return (
      Object.entries(wide.when ?? {}).every(
        ([key, outer]) => holds(key, narrow.when?.[key], outer) || holds(key, narrow.while?.[key], outer),
      ) && Object.entries(wide.while ?? {}).every(([key, outer]) => holds(key, narrow.while?.[key], outer))
    );
  }

  #isOpenWhenever({ grant: wide, isStep }: Entry, { grant: narrow, isStep: isInnerStep }: Entry): boolean {
    const order = this.#order;
    const done = order.doneBy(narrow.after);
    if (!(wide.after ?? []).every((id) => order.setOf([id]) !== 0n && includesAll(done, order.setOf([id]))))
      return false;
    if (isStep) return (narrow.attempts as number) <= (wide.attempts as number);
    const uses = (isInnerStep ? narrow.attempts : narrow.max_uses) ?? Infinity;
    if (uses > (wide.max_uses ?? Infinity)) return false;
    if (!wide.until?.length || wide.until.some((id) => order.setOf([id]) === 0n)) return true;
    return Boolean(narrow.until?.length) && includesAll(order.doneBy(wide.until), order.setOf(narrow.until ?? []));
  }

  /** Whether the outer grant may need an approval that the inner one does not. */
  #isStricter(wide: Grant, narrow: Grant): boolean {
    const [theirs] = rulesFor(riskOf(wide, this.#outer), [this.#outer.approvals]);
    if (!theirs) return false;
    const [mine] = rulesFor(riskOf(narrow, this.#inner), [this.#inner.approvals]);
    return !mine || mine.need < theirs.need || mine.of.some((person) => !theirs.of.includes(person));
  }

  /** The two match the same actions at the same moments. */
  #isTwin({ grant: narrow }: Entry, { grant: wide }: Entry): boolean {
    const sorted = (ids: readonly string[] = []): string[] => ids.toSorted();
    const essence = (grant: Any, { limits }: Mission): unknown => {
      const args = Object.keys(this.#inner.actions[grant.action]?.args ?? {});
      const limited = args.map((name) => (name in grant.args ? own(limits, name) : name in limits));
      return [
        grant.args,
        grant.when ?? {},
        grant.while ?? {},
        grant.attempts,
        grant.max_uses,
        sorted(grant.after),
        sorted(grant.until),
        limited,
      ];
    };
    const names = [narrow.args, narrow.when ?? {}, narrow.while ?? {}]
      .flatMap((part) => Object.values(part))
      .flatMap(mentionedIn);
    const meansTheSame = (name: unknown): boolean =>
      isDeepStrictEqual(own(this.#inner.regions, String(name)), own(this.#outer.regions, String(name)));
    const hasSameObjects =
      this.#inner.objects?.length === this.#outer.objects?.length || Object.values(narrow.args).every(isListed);
    const hasSamePlaces =
      this.#geography.isSame ||
      (names.every((name) => !own(this.#outer.regions, String(name))) &&
        Object.values(narrow.args).every(isListed) &&
        names.every((name) =>
          isDeepStrictEqual(own(this.#inner.places, String(name)), own(this.#outer.places, String(name))),
        ));
    return (
      hasSameObjects &&
      hasSamePlaces &&
      names.every(meansTheSame) &&
      isDeepStrictEqual(essence(narrow, this.#inner), essence(wide, this.#outer))
    );
  }

  /** A count may be spent later than its twin's, which matters if the grant asks for approval. */
  #mayOutlast({ grant }: Entry): boolean {
    return (
      grant.max_uses !== undefined &&
      rulesFor(riskOf(grant, this.#outer), [this.#outer.approvals]).length > 0 &&
      !isDeepStrictEqual(this.#inner.allow, this.#outer.allow)
    );
  }

  /** Whether an outer grant could take an action that the inner mission gives to `entry`, and it would matter. */
  #takesFirst(rival: Entry, entry: Entry, twin: Entry | undefined): boolean {
    const [wide, narrow] = [rival.grant, entry.grant];
    if (wide.action !== narrow.action || (twin && twin.index < entry.index && !this.#mayOutlast(rival))) return false;
    if (isFree(rival) && !this.#isStricter(wide, narrow)) return false;
    return !this.#isApart(wide, narrow) && !this.#isClosedWhenever(rival, entry);
  }

  #isClosedWhenever({ grant: wide, isStep }: Entry, entry: Entry): boolean {
    const order = this.#outerOrder;
    const { after, until, id } = entry.grant;
    const ends = isStep ? [wide.id as string] : (wide.until ?? []);
    const done = this.#order.doneBy(after);
    if (
      ends.length > 0 &&
      ends.every((end) => this.#order.setOf([end]) !== 0n) &&
      includesAll(done, this.#order.setOf(ends))
    )
      return true;
    const mine = entry.isStep ? [id as string] : until?.length ? until : this.#inner.steps.map((step) => step.id);
    return mine.length > 0 && includesAll(order.doneBy(wide.after), order.setOf(mine));
  }

  #isApart(wide: Grant, narrow: Grant): boolean {
    const { args } = this.#inner.actions[narrow.action] as ActionType;
    for (const name in narrow.args) {
      const [arg, inner, outer] = [args[name], narrow.args[name] as Constraint, own(wide.args, name)];
      // An empty route meets every constraint, and an omitted number may be filled in differently.
      if (
        outer === undefined ||
        arg?.type === 'route' ||
        own(this.#inner.limits, name) !== own(this.#outer.limits, name)
      )
        continue;
      if (isPlace(arg) ? this.#geography.apart(inner, outer, 0) : valuesApart(inner, outer)) return true;
    }
    const [mine, theirs] = [narrow, wide].map((grant) => ({ ...grant.when, ...grant.while }));
    const both = (key: string, apart: (inner: Constraint, outer: Constraint) => boolean): boolean =>
      mine?.[key] !== undefined && theirs?.[key] !== undefined && apart(mine[key], theirs[key]);
    const slack = this.#inner.tolerance.position + 1e-6;
    return (
      both('at', (inner, outer) => this.#geography.apart(inner, outer, slack)) ||
      both('holding', valuesApart) ||
      both('battery', valuesApart)
    );
  }
}
