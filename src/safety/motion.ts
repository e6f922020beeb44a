import { type FilledAction, magnitudeOf, type Target, velocityOf } from '../world/action.ts';
import type { ActionType } from '../world/action-types.ts';
import { AreaIndex } from '../world/area-index.ts';
import { advance, centreOf, distanceBetween, type Point } from '../world/geometry.ts';
import { own } from '../world/names.ts';
import { DEFAULT_DECELERATION } from '../world/safety-settings.ts';
import type { Site } from '../world/site.ts';
import type { State } from '../world/state.ts';
import { areasNamed } from '../world/terrain.ts';
import { missing, type Objection, rounded } from './rule.ts';

/** Seconds from a stop being decided to the brakes acting. */
const REACTION = 0.1;
/** Metres between the points of a drive that are tested, where nothing is known to be clear. */
const STRIDE = 0.04;
/** Metres. It bounds the work that one proposal can ask for. */
const LONGEST_DRIVE = 100;

/** A type that changes where the robot is, is held to the rules of motion even if it is not marked as one. */
export function moves(type: ActionType): boolean {
  return type.motion === true || type.sets?.at !== undefined;
}

/** A token carries only the places that its mission names. Safety knows them all, whatever the mission. */
export function pointOf({ places }: Site, { name, point }: Target): Point | undefined {
  if (point || name === undefined) return point;
  const place = own(places, name);
  return place ? centreOf(place) : undefined;
}

export function nameOf({ name, point }: Target): string {
  return name ?? `(${point?.x}, ${point?.y})`;
}

/** Some places and regions, known by name and by shape. */
export class Zone {
  readonly #names: ReadonlySet<string>;
  readonly #index: AreaIndex;

  constructor(site: Site, names: readonly string[]) {
    this.#index = new AreaIndex(areasNamed(site, names));
    const inside = Object.entries(site.places).filter(([, place]) => place && this.#index.holds(centreOf(place)));
    this.#names = new Set([...names, ...inside.map(([name]) => name)]);
  }

  holds(name: string | undefined, point: Point | undefined, slack = 0): boolean {
    return (name !== undefined && this.#names.has(name)) || (point !== undefined && this.#index.holds(point, slack));
  }
}

/** Where the robot would be after a short, straight start on the action, if that can be told. */
export function firstStep(site: Site, action: FilledAction, state: State): Point | undefined {
  const { pose } = state;
  if (!pose) return undefined;
  if (action.action === 'drive') {
    const speed = magnitudeOf(action.args, 'speed');
    if (speed === 0) return pose;
    return pose.yaw === undefined ? undefined : advance(pose, velocityOf(action.args), STRIDE / speed);
  }
  const next = action.targets[0] && pointOf(site, action.targets[0]);
  const distance = next ? distanceBetween(pose, next) : Infinity;
  if (!next || distance === Infinity) return undefined;
  const share = Math.min(1, STRIDE / distance);
  const step = { ...pose, x: pose.x + (next.x - pose.x) * share, y: pose.y + (next.y - pose.y) * share };
  return pose.z === undefined ? step : { ...step, z: pose.z + ((next.z ?? 0) - pose.z) * share };
}

/**
 * Follows a `drive` for `seconds` and on until it could have stopped. `probe` objects to a point, or says how many
 * metres past it are known to be fine.
 */
export function sweep(
  site: Site,
  { args }: FilledAction,
  { pose }: State,
  seconds: number,
  probe: (point: Point, start: Point) => number | Exclude<Objection, string | undefined>,
): Objection {
  const speed = magnitudeOf(args, 'speed');
  // The footprint is a circle, so turning on the spot reaches nothing new.
  if (speed === 0) return undefined;
  if (!pose) return missing('pose');
  if (pose.yaw === undefined) return { field: 'pose', message: "the robot's pose has no yaw, so its way is unknown" };
  const braking = speed ** 2 / (2 * (site.safety.deceleration ?? DEFAULT_DECELERATION));
  const length = speed * (seconds + REACTION) + braking;
  if (!(length <= LONGEST_DRIVE))
    return { field: 'speed', message: `the robot would need ${rounded(length)} m to stop` };
  const velocity = velocityOf(args);
  for (let gone = Math.min(STRIDE, length); ;) {
    const found = probe(advance(pose, velocity, gone / speed), pose);
    if (typeof found !== 'number') return found;
    if (gone >= length) return undefined;
    gone = Math.min(length, gone + Math.max(STRIDE, found));
  }
}

export const holdOf = ({ args }: FilledAction): number => (args.seconds as number | undefined) ?? 0;

/** Marks an objection as resting on a measurement. */
export function measured(objection: Objection): Objection {
  return typeof objection === 'object' ? { ...objection, measured: true } : objection;
}
