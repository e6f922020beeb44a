import type { Target } from '../world/action.ts';
import { AreaIndex } from '../world/area-index.ts';
import { type Area, centreOf, type Point } from '../world/geometry.ts';
import { own } from '../world/names.ts';
import type { Vocabulary } from '../world/site.ts';
import type { State } from '../world/state.ts';

type Geography = Pick<Vocabulary, 'places' | 'regions'>;

/** Some places and regions, taken together. An answer of `undefined` means that it cannot be known, and denies. */
export class Zone {
  readonly #geography: Geography;
  readonly #names: ReadonlySet<string>;
  readonly #areas: AreaIndex;
  readonly #hasArea: boolean;
  readonly #hasRegion: boolean;
  readonly #hasBarePlace: boolean;
  readonly #knownPlaces = new Map<string, boolean>();

  constructor(geography: Geography, names: readonly string[]) {
    const areas = names
      .map((name) => own(geography.regions, name) ?? own(geography.places, name))
      .filter((area): area is Area => Boolean(area));
    this.#geography = geography;
    this.#names = new Set(names);
    this.#areas = new AreaIndex(areas);
    this.#hasArea = areas.length > 0;
    this.#hasRegion = names.some((name) => Object.hasOwn(geography.regions, name));
    this.#hasBarePlace = areas.length < names.length;
  }

  /** Commands are checked exactly. */
  holds({ name, point }: Target): boolean | undefined {
    // A robot may report that it is at a region, but it cannot be sent to one.
    if (name !== undefined) return Object.hasOwn(this.#geography.places, name) ? this.#holdsPlace(name) : undefined;
    if (this.#areas.holds(point as Point)) return true;
    return this.#hasBarePlace ? undefined : false;
  }

  /** How far outside the robot is: 0 inside, and Infinity beyond `reach` or at another place without coordinates. */
  gap({ pose, at }: State, reach: number): number | undefined {
    const measured = pose && this.#hasArea ? this.#areas.distance(pose, reach) : undefined;
    if (measured !== undefined && !this.#hasBarePlace) return measured;
    if (at === undefined) return measured === Infinity ? undefined : measured;
    const answers = [at].flat().map((name) => this.#holdsPlace(name));
    if (answers.includes(true)) return 0;
    return measured ?? (answers.includes(undefined) ? undefined : Infinity);
  }

  #holdsPlace(name: string): boolean | undefined {
    if (this.#names.has(name)) return true;
    const known = this.#knownPlaces.get(name);
    if (known !== undefined) return known;
    const place = own(this.#geography.places, name);
    if (!place) return this.#hasRegion ? undefined : false;
    const inside = this.#areas.holds(centreOf(place));
    this.#knownPlaces.set(name, inside);
    return inside;
  }
}
