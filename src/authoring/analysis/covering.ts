import { isDeepStrictEqual } from 'node:util';
import { riskOf, rulesFor } from '../../approval/approval.ts';
import { isNot, isOpen } from '../../mission/constraint.ts';
import type { Mission, StandingGrant, Step } from '../../mission/mission.ts';
import { type ActionType, type ArgType, higherRisk } from '../../world/action-types.ts';
import { own } from '../../world/names.ts';
import type { Constraint, Grant } from '../../world/site.ts';
import { isListed, mentionedIn } from './candidates.ts';
import { Geography, valuesApart, valuesWithin } from './constraints.ts';
import { includesAll, type Order, orderOf } from './order.ts';

type Any = StandingGrant & Partial<Step>;

/** A grant and its number. */
export interface Entry {
  readonly grant: Any;
  readonly index: number;
  readonly isStep: boolean;
}

const PARTS = ['args', 'when', 'while'] as const;

/** Comparing texts is quicker, but a token and a file may order their keys differently. */
const isSameJson = (a: unknown, b: unknown): boolean =>
  JSON.stringify(a) === JSON.stringify(b) || isDeepStrictEqual(a, b);

const isPlace = (arg: ArgType | undefined): boolean => arg?.type === 'place' || arg?.type === 'route';

/** How one grant of an inner mission relates to one of an outer mission. `true` is a proof, and `false` is not. */
export class Covering {
  readonly #inner: Mission;
  readonly #outer: Mission;
  readonly geography: Geography;
  readonly #order: Order;
  readonly #outerOrder: Order;
  readonly #sameTypes: ReadonlySet<string>;
  readonly #hasFewerObjects: boolean;
  readonly #hasSameNames: boolean;

  constructor(inner: Mission, outer: Mission) {
    this.#inner = inner;
    this.#outer = outer;
    this.geography = new Geography(inner, outer);
    this.#order = orderOf(inner);
    this.#outerOrder = orderOf(outer);
    const bare = (type: ActionType | undefined): unknown => ({ ...type, risk: undefined });
    this.#sameTypes = new Set(
      Object.keys(inner.actions).filter((name) =>
        isDeepStrictEqual(bare(inner.actions[name]), bare(own(outer.actions, name))),
      ),
    );
    const known = new Set(outer.objects);
    this.#hasFewerObjects = !outer.objects || inner.objects?.every((name) => known.has(name)) === true;
    this.#hasSameNames =
      this.geography.isSame &&
      inner.objects?.length === outer.objects?.length &&
      isDeepStrictEqual(inner.regions, outer.regions);
  }

  /** Whenever the inner grant takes an action, the outer one could, with no more approval. */
  covers(outer: Entry, inner: Entry): boolean {
    const [wide, narrow] = [outer.grant, inner.grant];
    if (wide.action !== narrow.action || !this.#sameTypes.has(wide.action)) return false;
    const { args } = this.#inner.actions[wide.action] as ActionType;
    for (const name in args) if (!this.#coversArg(name, args[name] as ArgType, wide, narrow)) return false;
    return this.#coversGuards(wide, narrow) && this.#isOpenWhenever(outer, inner) && !this.isStricter(wide, narrow);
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
    if (isPlace(arg)) return this.geography.within(inner, outer);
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
        ? this.geography.within(inner, outer)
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
  isStricter(wide: Grant, narrow: Grant): boolean {
    // The gate's own site may have a rule for a class that the token has none for.
    const risk = riskOf(narrow, this.#inner);
    if (higherRisk(risk, riskOf(wide, this.#outer)) !== risk) return true;
    const [theirs] = rulesFor(riskOf(wide, this.#outer), [this.#outer.approvals]);
    if (!theirs) return false;
    const [mine] = rulesFor(risk, [this.#inner.approvals]);
    return !mine || mine.need < theirs.need || mine.of.some((person) => !theirs.of.includes(person));
  }

  /** The two match the same actions at the same moments. */
  isTwin({ grant: narrow }: Entry, { grant: wide }: Entry): boolean {
    const sorted = (ids: readonly string[] = []): string[] => ids.toSorted();
    const essence = (grant: Any, { limits }: Mission): string => {
      const args = Object.keys(this.#inner.actions[grant.action]?.args ?? {});
      const limited = args.map((name) => (name in grant.args ? own(limits, name) : name in limits));
      return JSON.stringify([grant.attempts, grant.max_uses, sorted(grant.after), sorted(grant.until), limited]);
    };
    const isAlike = (part: 'args' | 'when' | 'while'): boolean => isSameJson(narrow[part] ?? {}, wide[part] ?? {});
    if (essence(narrow, this.#inner) !== essence(wide, this.#outer) || !PARTS.every(isAlike)) return false;
    if (this.#hasSameNames) return true;
    const names = [narrow.args, narrow.when ?? {}, narrow.while ?? {}]
      .flatMap((part) => Object.values(part))
      .flatMap(mentionedIn);
    const meansTheSame = (name: unknown): boolean =>
      isDeepStrictEqual(own(this.#inner.regions, String(name)), own(this.#outer.regions, String(name)));
    const hasSameObjects =
      this.#inner.objects?.length === this.#outer.objects?.length || Object.values(narrow.args).every(isListed);
    const hasSamePlaces =
      this.geography.isSame ||
      (names.every((name) => !own(this.#outer.regions, String(name))) &&
        Object.values(narrow.args).every(isListed) &&
        names.every((name) =>
          isDeepStrictEqual(own(this.#inner.places, String(name)), own(this.#outer.places, String(name))),
        ));
    return hasSameObjects && hasSamePlaces && names.every(meansTheSame);
  }

  /** The outer grant is never open while the inner one is. */
  isClosedWhenever({ grant: wide, isStep }: Entry, entry: Entry): boolean {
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

  /** No action, in any state, matches both. */
  isApart(wide: Grant, narrow: Grant): boolean {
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
      if (isPlace(arg) ? this.geography.apart(inner, outer, 0) : valuesApart(inner, outer)) return true;
    }
    const [mine, theirs] = [narrow, wide].map((grant) => ({ ...grant.when, ...grant.while }));
    // A guard that goes unenforced holds whenever its state is unknown.
    const both = (key: string, apart: (inner: Constraint, outer: Constraint) => boolean): boolean =>
      !this.#outer.unenforced.includes(key) &&
      mine?.[key] !== undefined &&
      theirs?.[key] !== undefined &&
      apart(mine[key], theirs[key]);
    const slack = this.#inner.tolerance.position + 1e-6;
    return (
      both('at', (inner, outer) => this.geography.apart(inner, outer, slack)) ||
      both('holding', valuesApart) ||
      both('battery', valuesApart)
    );
  }
}
