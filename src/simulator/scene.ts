import { distanceToPeople } from '../safety/people.ts';
import { boxOf, centreOf, distanceBetween, distanceTo, frameOf, type Point } from '../world/geometry.ts';
import { type SiteMaps, toMetres } from '../world/grid.ts';
import { own } from '../world/names.ts';
import type { Site } from '../world/site.ts';
import { Terrain } from '../world/terrain.ts';
import type { Where } from '../world/world-setup.ts';
import { planPath, type Room } from './path-planner.ts';

/** Where something is: by coordinates, by the name of a place, or both. */
export interface Spot {
  readonly name?: string;
  readonly point?: Point;
}

const MAX_REMEMBERED_ROUTES = 1000;
/** Metres around the robot in which a speed limit already counts, so that a noisy pose never shows it speeding. */
const BERTH = 0.4;
const AROUND = [-BERTH, 0, BERTH].flatMap((east) => [-BERTH, 0, BERTH].map((north) => [east, north] as const));

/** What never changes in a simulation: the site and the ways through it. Many worlds may share one. */
export class Scene {
  readonly site: Site;
  readonly terrain: Terrain;
  /** The site has an action for changing floors, so `navigate` does not do that. */
  readonly hasLifts: boolean;
  readonly #maps: SiteMaps;
  readonly #routes = new Map<string, readonly Point[] | undefined>();

  constructor(site: Site, maps: SiteMaps = {}) {
    this.site = site;
    this.terrain = new Terrain(site, maps);
    this.hasLifts = Object.values(site.actions).some((type) => type.blind_for !== undefined);
    this.#maps = maps;
  }

  spotOf(where: Where): Spot {
    if (typeof where !== 'string') return { point: where };
    const place = own(this.site.places, where);
    return place ? { name: where, point: centreOf(place) } : { name: where };
  }

  /** The places and regions that hold a spot. */
  namesAt({ name, point }: Spot): string[] {
    if (!point) return name === undefined ? [] : [name];
    const { places, regions } = this.site;
    const holding = [...Object.entries(places), ...Object.entries(regions)].filter(
      ([, area]) => area && distanceTo(area, point) === 0,
    );
    return holding.map(([found]) => found);
  }

  /** A place called dock or home, else the first place, else somewhere with room. */
  defaultStart(): Where {
    const names = Object.keys(this.site.places);
    const named = ['dock', 'home'].map((wanted) => names.find((name) => name.toLowerCase() === wanted));
    const place = named[0] ?? named[1] ?? names[0];
    if (place !== undefined) return place;
    const middles = Object.values(this.site.regions).map((region): Point => {
      const [minX, minY, maxX, maxY] = boxOf(region);
      return { x: (minX + maxX) / 2, y: (minY + maxY) / 2, frame: region.frame };
    });
    const shares = [0.5, 0.3, 0.7, 0.4, 0.6, 0.2, 0.8, 0.1, 0.9];
    const mapped = Object.entries(this.#maps.occupancy ?? {}).flatMap(([frame, grid]) =>
      shares.flatMap((east) =>
        shares.map((north) => ({ ...toMetres(grid, east * grid.width, north * grid.height), frame })),
      ),
    );
    const room = this.#room([], true);
    return [...middles, ...mapped].find((point) => room(point, 0.1) > 0) ?? { x: 0, y: 0 };
  }

  /** The lowest speed limit at or near a point. */
  speedLimitNear(point: Point): number {
    if (!this.terrain.hasSpeedZones) return Infinity;
    let lowest = Infinity;
    for (const [east, north] of AROUND) {
      const near = { x: point.x + east, y: point.y + north, z: point.z, frame: point.frame };
      lowest = Math.min(lowest, this.terrain.speedLimit(near));
    }
    return lowest;
  }

  /** The way around walls, keep-out zones and people who stand still, if there is one. */
  route(from: Point, to: Point, standing: readonly Point[]): readonly Point[] | undefined {
    const { terrain } = this;
    if (!terrain.hasWalls && !terrain.hasKeepOut && standing.length === 0) return [to];
    const key = JSON.stringify([from.x, from.y, from.z, frameOf(from), to, standing]);
    if (!this.#routes.has(key)) {
      if (this.#routes.size >= MAX_REMEMBERED_ROUTES) this.#routes.clear();
      this.#routes.set(key, this.#plan(from, to, standing));
    }
    return this.#routes.get(key);
  }

  #plan(from: Point, to: Point, standing: readonly Point[]): Point[] | undefined {
    const { terrain } = this;
    if (terrain.wallClearance(to, 0.01) <= 0) return undefined;
    // Only the gate refuses a goal in a keep-out zone. A robot that is sent there goes.
    const room = this.#room(standing, terrain.keepOutClearance(to, 0.01) > 0);
    const stride = terrain.hasWalls ? Math.max(terrain.footprint, 0.05) : Math.max(0.2, this.site.tolerance.position);
    const path = planPath(room, from, to, stride);
    // From inside a zone, the nearest edge may be a wall.
    if (path || terrain.keepOutClearance(from, 0.01) > 0) return path;
    return planPath(this.#room(standing, false), from, to, stride);
  }

  #room(standing: readonly Point[], heedsKeepOut: boolean): Room {
    const { terrain, site } = this;
    const body = Math.max(terrain.footprint, 0.05);
    const rim = Math.max(terrain.footprint, site.tolerance.position + 0.05);
    const personal = (site.safety.people?.distance ?? body) + 0.15;
    return (point, reach) =>
      Math.min(
        reach,
        terrain.hasWalls ? terrain.wallClearance(point, body + reach) - body : reach,
        terrain.hasKeepOut && heedsKeepOut ? terrain.keepOutClearance(point, rim + reach) - rim : reach,
        distanceToPeople(standing, point) - personal,
      );
  }
}

/** Whether two spots are the same place, or within `range` metres. */
export function isNear(a: Spot, b: Spot, range: number): boolean {
  if (a.point && b.point) return distanceBetween(a.point, b.point) <= range;
  return a.name !== undefined && a.name === b.name;
}
