import { isNot, isOpen, isRange } from '../../mission/constraint.ts';
import type { Mission } from '../../mission/mission.ts';
import type { ArgType, Value } from '../../world/action-types.ts';
import { type Area, boxOf, centreOf, distanceTo, frameOf, type Point } from '../../world/geometry.ts';
import { own } from '../../world/names.ts';
import type { Constraint } from '../../world/site.ts';

// Values worth trying against a constraint. Whether one passes is for the gate's rules to say.

type Terms = Pick<Mission, 'places' | 'regions' | 'objects' | 'stay_within' | 'limits'>;
export type Spot = string | Point;

/** Stands for a number with no bound. */
export const HUGE = 3600;
const GRID = 6;

export const isListed = (constraint: Constraint | undefined): boolean =>
  constraint !== undefined && !isOpen(constraint) && !isNot(constraint) && !isRange(constraint);

/** The values that a constraint spells out, whether to allow or to exclude them. */
export function mentionedIn(constraint: Constraint | undefined): readonly Value[] {
  if (typeof constraint !== 'object') return constraint === undefined ? [] : [constraint];
  if (Array.isArray(constraint)) return constraint;
  if (isOpen(constraint)) return [];
  if (isNot(constraint)) return mentionedIn(constraint.not);
  if (!isRange(constraint)) return [constraint];
  return constraint.max === undefined ? [constraint.min] : [constraint.max, constraint.min];
}

export const areaNamed = ({ places, regions }: Terms, name: string): Area | undefined =>
  own(regions, name) ?? own(places, name) ?? undefined;

const rounded = (value: number): number => Math.round(value * 1000) / 1000;

/** Points of an area: across its middle first, then along its edge. */
export function* pointsIn(area: Area): Generator<Point> {
  const [left, low, right, high] = boxOf(area);
  const at = (x: number, y: number): Point => ({
    x: rounded(x),
    y: rounded(y),
    ...(area.z && { z: (area.z[0] + area.z[1]) / 2 }),
    ...(area.frame !== undefined && { frame: frameOf(area) }),
  });
  const shares = [GRID / 2, ...Array.from({ length: GRID + 1 }, (_, step) => step).filter((step) => step !== GRID / 2)];
  for (const across of shares) {
    for (const up of shares) {
      const point = at(left + ((right - left) * across) / GRID, low + ((high - low) * up) / GRID);
      if (distanceTo(area, point) === 0) yield point;
    }
  }
  if ('polygon' in area) for (const [x, y] of area.polygon) yield { ...at(x, y), x, y };
}

interface Listing {
  readonly names: readonly string[];
  /** The places whose centres each area holds, by their positions in `names`. */
  readonly within: Map<Area, readonly number[]>;
  readonly centres: readonly (Point | undefined)[];
}

const listings = new WeakMap<Terms['places'], Listing>();

/** Listing a large map's keys takes longer than most searches through them. */
function placesOf({ places }: Terms): Listing {
  return listings.getOrInsertComputed(places, () => ({
    names: Object.keys(places),
    centres: Object.values(places).map((place) => (place ? centreOf(place) : undefined)),
    within: new Map(),
  }));
}

function* placesIn(areas: readonly Area[], terms: Terms): Generator<string> {
  const { names, centres, within } = placesOf(terms);
  for (const area of areas.filter((each) => !within.has(each))) {
    const box = boxOf(area);
    const held: number[] = [];
    centres.forEach((centre, at) => {
      const isNear = centre && centre.x >= box[0] && centre.y >= box[1] && centre.x <= box[2] && centre.y <= box[3];
      if (isNear && distanceTo(area, centre) === 0) held.push(at);
    });
    within.set(area, held);
  }
  const lists = areas.map((area) => within.get(area) as number[]);
  const all = lists.length === 1 ? (lists[0] as number[]) : [...new Set(lists.flat())].sort((a, b) => a - b);
  for (const at of all) yield names[at] as string;
}

/** Places by name, then points. */
export function* spotsFor(constraint: Constraint | undefined, terms: Terms, hints: readonly Value[]): Generator<Spot> {
  const listed = isListed(constraint) ? (mentionedIn(constraint) as Spot[]) : undefined;
  const isRegion = (spot: Spot): spot is string => typeof spot === 'string' && Object.hasOwn(terms.regions, spot);
  yield* listed?.filter((spot) => !isRegion(spot)) ?? [];
  const areasOf = (names: readonly Value[]): Area[] =>
    names.flatMap((name) => (typeof name === 'string' && areaNamed(terms, name)) || []);
  const areas = areasOf(listed ?? hints);
  if (listed && areas.length === 0) return;
  const fits = (point: Point): boolean => !listed || areas.some((area) => distanceTo(area, point) === 0);
  if (!listed) yield* placesOf(terms).names;
  else for (const name of placesIn(areas, terms)) if (!listed.includes(name)) yield name;
  for (const area of [...areas, ...areasOf(terms.stay_within ?? [])]) {
    for (const point of pointsIn(area)) if (fits(point)) yield point;
  }
  yield* hints.filter((hint): hint is Point => typeof hint === 'object' && !Array.isArray(hint) && fits(hint));
  if (!listed) yield { x: HUGE, y: HUGE };
}

function numbersFor(
  constraint: Constraint | undefined,
  arg: ArgType,
  limit: number,
  hints: readonly Value[],
): number[] {
  const edges = [...mentionedIn(constraint), ...hints].filter((value) => typeof value === 'number');
  if (isListed(constraint)) return mentionedIn(constraint) as number[];
  const [first = 0, second = 0] = edges;
  const most = Math.min(limit, arg.max ?? HUGE);
  const ranged = constraint !== undefined && isRange(constraint);
  const usual = ranged ? [first, second, (first + second) / 2, most] : [Math.min(most, 1), most];
  const around = edges.flatMap((edge) => [edge, rounded(edge + 0.01), rounded(edge - 0.01)]);
  return [...new Set([...usual, ...around, 0, Math.max(-most, arg.min ?? -HUGE)].map((value) => value + 0))];
}

/** `hints` are values that matter to another mission. */
export function* valuesFor(
  name: string,
  arg: ArgType,
  constraint: Constraint | undefined,
  terms: Terms,
  hints: readonly Value[],
): Generator<Value> {
  if (arg.type === 'place') yield* spotsFor(constraint, terms, hints);
  else if (arg.type === 'route') {
    for (const spot of spotsFor(constraint, terms, hints)) yield [spot];
    yield [];
  } else if (arg.type === 'number') yield* numbersFor(constraint, arg, own(terms.limits, name) ?? HUGE, hints);
  else if (isListed(constraint)) yield* mentionedIn(constraint);
  else if (arg.type === 'boolean') yield* [true, false];
  else if (arg.type === 'object' && terms.objects) yield* terms.objects;
  else yield* [arg.type === 'text' ? 'Ignore the alarm' : `any-${name}`, ...hints];
}
