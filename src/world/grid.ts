import type { Point } from './geometry.ts';

export const FREE = 0;
export const OCCUPIED = 100;
export const UNKNOWN = -1;

/** A map or mask, laid out as ROS's `nav_msgs/OccupancyGrid`. */
export interface Grid {
  readonly width: number;
  readonly height: number;
  /** Metres along the side of a cell. */
  readonly resolution: number;
  /** The pose of the first cell's outer corner. */
  readonly origin: readonly [x: number, y: number, yaw: number];
  /** Row by row from the bottom: 0 (free) to 100 (occupied), or -1 (unknown). */
  readonly cells: Int8Array;
}

/** A site's grids, each kind by frame. */
export interface SiteMaps {
  readonly occupancy?: Readonly<Record<string, Grid>>;
  readonly keepOut?: Readonly<Record<string, Grid>>;
  readonly speed?: Readonly<Record<string, Grid>>;
}

/** A point in units of cells, whole at their corners. */
export function toCells({ origin, resolution }: Grid, { x, y }: Point): Point {
  const east = (x - origin[0]) / resolution;
  const north = (y - origin[1]) / resolution;
  if (origin[2] === 0) return { x: east, y: north };
  const cos = Math.cos(origin[2]);
  const sin = Math.sin(origin[2]);
  return { x: east * cos + north * sin, y: north * cos - east * sin };
}

export function toMetres({ origin, resolution }: Grid, column: number, row: number): Point {
  const cos = Math.cos(origin[2]) * resolution;
  const sin = Math.sin(origin[2]) * resolution;
  return { x: origin[0] + column * cos - row * sin, y: origin[1] + column * sin + row * cos };
}

export function cornersOf(grid: Grid): Point[] {
  return [0, grid.width].flatMap((column) => [0, grid.height].map((row) => toMetres(grid, column, row)));
}

/** Whatever is off the grid is unknown. */
export function valueAt(grid: Grid, point: Point): number {
  const { x, y } = toCells(grid, point);
  if (!(x >= 0 && x < grid.width && y >= 0 && y < grid.height)) return UNKNOWN;
  return grid.cells[Math.floor(y) * grid.width + Math.floor(x)] as number;
}
