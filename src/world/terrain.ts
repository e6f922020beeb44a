import { AreaIndex } from './area-index.ts';
import { CellSet } from './cell-set.ts';
import { type Area, DEFAULT_FRAME, distanceTo, frameOf, type Point } from './geometry.ts';
import { type Grid, OCCUPIED, type SiteMaps, toMetres, UNKNOWN, valueAt } from './grid.ts';
import { own } from './names.ts';
import { DEFAULT_FOOTPRINT } from './safety-settings.ts';
import type { Site } from './site.ts';

/** Metres. By default, the way out of a wall or a keep-out mask is looked for this far. */
const WALL_DEPTH = 1;
const MASK_DEPTH = 10;

/** The shapes of those names that have one. */
export function areasNamed({ places, regions }: Pick<Site, 'places' | 'regions'>, names: readonly string[]): Area[] {
  return names.flatMap((name) => own(regions, name) ?? own(places, name) ?? []);
}

/** Metres from a point inside an area to its edge. */
function depthIn(area: Area, point: Point): number {
  const height = point.z ?? 0;
  const upright = area.z ? Math.min(height - area.z[0], area.z[1] - height) : Infinity;
  const flat =
    'polygon' in area
      ? area.polygon.reduce((least, corner, index, corners) => {
          const edge = { polygon: [corners.at(index - 1) as [number, number], corner], frame: point.frame };
          return Math.min(least, distanceTo(edge, point));
        }, Infinity)
      : area.radius - Math.hypot(point.x - area.x, point.y - area.y);
  // A zone that stands on the floor has no way out downwards.
  return Math.max(0, point.z === undefined ? flat : Math.min(flat, upright));
}

const byFrame = <T>(grids: SiteMaps['occupancy'], make: (grid: Grid, frame: string) => T): Map<string, T> =>
  new Map(Object.entries(grids ?? {}).map(([frame, grid]) => [frame, make(grid, frame)]));

/** What a site's maps, masks and zones say about a point. The safety rules judge by it, and the simulator steers by it. */
export class Terrain {
  readonly site: Site;
  readonly footprint: number;
  /** Every frame that the site mentions. */
  readonly frames: ReadonlySet<string>;
  readonly hasWalls: boolean;
  readonly hasKeepOut: boolean;
  readonly hasSpeedZones: boolean;
  readonly #maps: SiteMaps;
  readonly #walls: Map<string, CellSet>;
  readonly #masks: Map<string, CellSet>;
  readonly #zoneIndex: AreaIndex;
  /** Slowest first. */
  readonly #speedZones: readonly { readonly limit: number; readonly index: AreaIndex }[];

  constructor(site: Site, maps: SiteMaps = {}) {
    this.site = site;
    this.#maps = maps;
    this.#walls = byFrame(maps.occupancy, (grid) => new CellSet(grid, (v) => v === OCCUPIED || v === UNKNOWN, true));
    this.#masks = byFrame(maps.keepOut, (mask, frame) => {
      // A mask is often painted over a copy of the map. Its walls are no zones, or every doorway would be one.
      const map = maps.occupancy?.[frame];
      const isWall = (column: number, row: number): boolean =>
        map !== undefined && valueAt(map, toMetres(mask, column + 0.5, row + 0.5)) === OCCUPIED;
      return new CellSet(mask, (value, column, row) => value === OCCUPIED && !isWall(column, row), false);
    });
    const zones = areasNamed(site, site.safety.keep_out ?? []);
    this.#zoneIndex = new AreaIndex(zones);
    const limits = Object.entries(site.safety.speed_zones ?? {});
    this.#speedZones = [...new Set(limits.map(([, limit]) => limit))]
      .sort((a, b) => a - b)
      .map((limit) => {
        const names = limits.filter((zone) => zone[1] === limit).map(([name]) => name);
        return { limit, index: new AreaIndex(areasNamed(site, names)) };
      });

    this.hasWalls = this.#walls.size > 0;
    this.hasKeepOut = this.#masks.size + zones.length > 0;
    this.hasSpeedZones = limits.length + Object.keys(maps.speed ?? {}).length > 0;
    this.footprint = site.safety.footprint ?? (this.hasWalls ? DEFAULT_FOOTPRINT : 0);
    const shapes = [...Object.values(site.places), ...Object.values(site.regions)].filter((shape) => shape !== null);
    const mapped = [...this.#walls.keys(), ...this.#masks.keys()];
    const frames = [...shapes.map(frameOf), ...mapped];
    this.frames = new Set(frames.length > 0 ? frames : [DEFAULT_FRAME]);
  }

  /** Metres to the nearest occupied or unknown cell, at most `reach`; not above 0 inside one. */
  wallClearance(point: Point, reach: number, depth = WALL_DEPTH): number {
    return this.#walls.get(frameOf(point))?.clearance(point, reach, depth) ?? reach;
  }

  /** Metres to the nearest keep-out zone, at most `reach`. Inside one it is minus the way out, or 0 if `depth` is. */
  keepOutClearance(point: Point, reach: number, depth = MASK_DEPTH): number {
    const masked = this.#masks.get(frameOf(point))?.clearance(point, reach, depth) ?? reach;
    const distance = this.#zoneIndex.distance(point, reach);
    if (distance > 0 || depth === 0) return Math.min(masked, distance);
    return Math.min(masked, 0, ...this.#zoneIndex.holding(point).map((zone) => -depthIn(zone, point)));
  }

  /** The limit that zones and masks set at a point, or Infinity. */
  speedLimit(point: Point): number {
    const zoned = this.#speedZones.find(({ index }) => index.holds(point))?.limit ?? Infinity;
    const frame = frameOf(point);
    const grid = this.#maps.speed && own(this.#maps.speed, frame);
    const mask = grid && this.site.safety.speed_masks?.[frame];
    if (!grid || !mask) return zoned;
    // As in Nav2's speed filter, a cell of 0 or a result of 0 means no limit.
    const value = valueAt(grid, point);
    const limit = value > 0 ? mask.base + mask.multiplier * value : 0;
    if (limit <= 0) return zoned;
    return Math.min(zoned, mask.unit === 'm/s' ? limit : (limit * (this.site.safety.max_speed ?? Infinity)) / 100);
  }
}
