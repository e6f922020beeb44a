import { isDeepStrictEqual } from 'node:util';
import type { Mission } from '../../mission/mission.ts';
import type { ArgKind } from '../../world/action-types.ts';
import type { Circle } from '../../world/geometry.ts';
import { own } from '../../world/names.ts';
import type { Constraint, Grant } from '../../world/site.ts';
import { isListed, mentionedIn } from './candidates.ts';
import { guardOn } from './samples.ts';

/** Each pair of places whose edges are within `gap` of each other, whatever their frames and heights. */
export function* neighbours(places: Mission['places'], gap: number): Generator<[string, Circle, string, Circle]> {
  const circles = Object.entries(places).filter((entry): entry is [string, Circle] => entry[1] !== null);
  const reach = 2 * circles.reduce((most, entry) => Math.max(most, entry[1].radius), 0) + gap;
  circles.sort((a, b) => a[1].x - b[1].x);
  for (let at = 0; at < circles.length; at++) {
    const [name, a] = circles[at] as [string, Circle];
    for (let next = at + 1, b = circles[next]; b && b[1].x - a.x <= reach; b = circles[++next]) {
      const { x, y, radius } = b[1];
      if (Math.abs(y - a.y) <= reach && Math.hypot(x - a.x, y - a.y) <= a.radius + radius + gap) yield [name, a, ...b];
    }
  }
}

/** The grants of one action, by the names that they list for one argument or guard. */
interface Listing {
  readonly byName: Map<unknown, number[]>;
  /** Those that may take any name. */
  readonly broad: number[];
}

/** Neighbours of one place. */
const MANY = 64;

/** The keys of guards, which no argument's name can equal. */
const [AT, HOLDING] = ['when at', 'when holding'];

/** Finds the grants of a mission that might match the same action as a given one, without trying each of them. */
export class GrantIndex {
  readonly #mission: Mission;
  readonly #grants: readonly Grant[];
  readonly #other: Mission;
  readonly #byAction: Map<string, number[]>;
  readonly #listings = new Map<string, Listing>();
  #near: Map<unknown, string[]> | undefined;

  /** `other` is the mission of the grants that will be looked up. */
  constructor(mission: Mission, other: Mission = mission) {
    this.#mission = mission;
    this.#other = other;
    this.#grants = [...mission.steps, ...mission.allow];
    this.#byAction = Map.groupBy(this.#grants.keys(), (index) => (this.#grants[index] as Grant).action);
  }

  /** Numbers of grants, in order. One that is left out matches no action that this one does, in any state. */
  rivalsOf(grant: Grant): readonly number[] {
    let fewest = [this.#byAction.get(grant.action) ?? []];
    let least = fewest[0]?.length ?? 0;
    for (const part of [...Object.keys(grant.args), AT, HOLDING]) {
      const listed = least > 1 ? this.#namesIn(grant, part) : undefined;
      const names = listed && this.#isPlace(grant, part) ? this.#withNeighbours(listed) : listed;
      if (!names) continue;
      const { byName, broad } = this.#listing(grant.action, part);
      const lists = [broad, ...names.map((name) => byName.get(name) ?? [])].filter((list) => list.length > 0);
      const size = lists.reduce((sum, list) => sum + list.length, 0);
      if (size < least) [fewest, least] = [lists, size];
    }
    return fewest.length === 1 ? (fewest[0] as number[]) : [...new Set(fewest.flat())].sort((a, b) => a - b);
  }

  #listing(action: string, part: string): Listing {
    const known = this.#listings.get(`${action} ${part}`);
    if (known) return known;
    const listing: Listing = { byName: new Map(), broad: [] };
    for (const index of this.#byAction.get(action) ?? []) {
      const names = this.#namesIn(this.#grants[index] as Grant, part);
      if (!names) listing.broad.push(index);
      else for (const name of names) listing.byName.getOrInsert(name, []).push(index);
    }
    this.#listings.set(`${action} ${part}`, listing);
    return listing;
  }

  /** Nothing, unless that part of the grant lists only names, which mean the same in both missions. */
  #namesIn(grant: Grant, part: string): readonly unknown[] | undefined {
    let constraint: Constraint | undefined = own(grant.args, part);
    // A guard that goes unenforced holds whenever its state is unknown.
    const key = part === AT ? 'at' : 'holding';
    if ((part === AT || part === HOLDING) && !this.#mission.unenforced.includes(key)) constraint = guardOn(grant, key);
    if (!isListed(constraint)) return undefined;
    const names = mentionedIn(constraint);
    // An empty route meets every constraint.
    if (this.#kindOf(grant, part) === 'route' || !names.every((name) => typeof name === 'string')) return undefined;
    return !this.#isPlace(grant, part) || names.every((name) => this.#isSharedPlace(name, part)) ? names : undefined;
  }

  #kindOf({ action }: Grant, part: string): ArgKind | undefined {
    return own(this.#other.actions, action)?.args[part]?.type;
  }

  #isPlace(grant: Grant, part: string): boolean {
    return part === AT || this.#kindOf(grant, part) === 'place';
  }

  #isSharedPlace(name: string, part: string): boolean {
    const [mission, other] = [this.#mission, this.#other];
    const place = own(mission.places, name);
    // A robot may report two places at once, unless coordinates rule that out.
    if (place === undefined || (place === null && part === AT)) return false;
    if (Object.hasOwn(mission.regions, name) || Object.hasOwn(other.regions, name)) return false;
    return isDeepStrictEqual(place, own(other.places, name));
  }

  /** With each place at which a robot, or a target, could be at the same time. Nothing if those are many. */
  #withNeighbours(names: readonly unknown[]): unknown[] | undefined {
    if (!this.#near) {
      const near = new Map<unknown, string[]>();
      const note = (name: string, other: string): void => {
        const others = near.getOrInsert(name, []);
        if (others.length < MANY) others.push(other);
      };
      const slack = Math.max(this.#mission.tolerance.position, this.#other.tolerance.position) + 1e-5;
      for (const [one, , another] of neighbours(this.#mission.places, 2 * slack)) {
        note(one, another);
        note(another, one);
      }
      this.#near = near;
    }
    const lists = names.map((name) => this.#near?.get(name) ?? []);
    return lists.some(({ length }) => length === MANY) ? undefined : names.concat(...lists);
  }
}
