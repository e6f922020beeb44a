import { distanceBetween, type Point } from '../world/geometry.ts';
import type { StateValue } from '../world/state.ts';
import type { WorldSetup } from '../world/world-setup.ts';
import { between } from './path-planner.ts';
import { Random } from './random.ts';
import type { Scene, Spot } from './scene.ts';

/** Seconds in one step of the simulation. */
export const TICK = 0.1;

export interface Placement extends Spot {
  /** What it was put onto, if the action said. */
  readonly onto?: string;
}

/** All that lasts from one action to the next, as plain JSON. */
export interface Story {
  /** Ticks since the start. */
  ticks: number;
  spot: Spot;
  holding: string;
  battery: number;
  /** Metres travelled. */
  distance: number;
  /** Replaced, never changed, so that a trace can share it. A held object is not in it. */
  objects: Readonly<Record<string, Placement>>;
  /** Other keys of state. Replaced, never changed. */
  state: Readonly<Record<string, StateValue>>;
  /** Objects that the setup's `drop` has yet to drop. */
  slippery: readonly string[];
}

const WALKING_SPEED = 1;
const DEFAULT_RANGE = 5000;

/** The robot and the things around it. Activities change it; it decides nothing. */
export class Body {
  readonly scene: Scene;
  readonly setup: WorldSetup;
  readonly story: Story;
  readonly faults: Random;
  readonly standing: readonly Point[];
  readonly #walks: readonly { readonly route: readonly Point[]; readonly length: number; readonly speed: number }[];
  speed = 0;
  /** In a lift, the robot does not know where it is. */
  blind = false;

  constructor(scene: Scene, setup: WorldSetup, story: Story = firstStory(scene, setup)) {
    this.scene = scene;
    this.setup = setup;
    this.story = story;
    this.faults = new Random(setup.seed ?? 0, 4 * story.ticks);
    const walks = (setup.people ?? []).map(({ route: stops, speed = WALKING_SPEED }) => {
      const out = stops.flatMap((stop) => scene.spotOf(stop).point ?? []);
      const route = [...out, ...out.toReversed().slice(1)];
      const length = route.reduce((sum, stop, at) => sum + distanceBetween(route[at - 1] ?? stop, stop), 0);
      return { route, length, speed };
    });
    this.#walks = walks.filter(({ length }) => length > 0 && length < Infinity);
    this.standing = walks.filter((walk) => !this.#walks.includes(walk)).flatMap(({ route }) => route[0] ?? []);
  }

  /** Where everybody is now, on every floor. */
  people(): readonly Point[] {
    if (this.#walks.length === 0) return this.standing;
    const walkers = this.#walks.map(({ route, length, speed }) => {
      let left = (this.story.ticks * TICK * speed) % length;
      for (let at = 1; at < route.length; at++) {
        const leg = distanceBetween(route[at - 1] as Point, route[at] as Point);
        if (left < leg) return between(route[at - 1] as Point, route[at] as Point, left / leg);
        left -= leg;
      }
      return route[0] as Point;
    });
    return [...this.standing, ...walkers];
  }

  /** Moves under its own power, for one tick. */
  roll(to: Point, metres: number): void {
    const { story } = this;
    story.spot = { point: to };
    story.distance += metres;
    story.battery = Math.max(0, story.battery - metres / (this.setup.range ?? DEFAULT_RANGE));
    this.speed = metres / TICK;
  }

  /** Puts the robot somewhere at once. It keeps its heading, unless the spot has one. */
  jump({ name, point }: Spot): void {
    const { story } = this;
    story.spot = point ? { point: { yaw: story.spot.point?.yaw ?? 0, ...point } } : { name };
  }

  take(object: string): void {
    const { [object]: _, ...others } = this.story.objects;
    this.story.objects = others;
    this.story.holding = object;
  }

  release(where: Placement = this.story.spot): void {
    const { story } = this;
    if (story.holding !== 'none') story.objects = { ...story.objects, [story.holding]: where };
    story.holding = 'none';
  }
}

function firstStory(scene: Scene, setup: WorldSetup): Story {
  const start = scene.spotOf(setup.start ?? scene.defaultStart());
  const placed = Object.entries(setup.objects ?? {}).filter(([object]) => object !== setup.holding);
  return {
    ticks: 0,
    spot: start.point ? { point: { yaw: 0, ...start.point } } : start,
    holding: setup.holding ?? 'none',
    battery: setup.battery ?? 1,
    distance: 0,
    objects: Object.fromEntries(placed.map(([object, where]) => [object, scene.spotOf(where)])),
    state: { emergency_stop: false, ...setup.state },
    slippery: setup.drop ?? [],
  };
}
