import * as z from 'zod';
import { nameSchema } from './name-schema.ts';

export const DEFAULT_FRAME = 'map';
/** Metres. Room for UTM coordinates, and small enough that no square overflows. */
export const MAX_COORDINATE = 1e8;

const coordinate = z.number().min(-MAX_COORDINATE).max(MAX_COORDINATE);
const pair = z.tuple([coordinate, coordinate]);
const placement = { frame: nameSchema.optional(), z: pair.optional() };

export const pointSchema = z.strictObject({
  x: coordinate,
  y: coordinate,
  z: coordinate.optional(),
  yaw: z.number().optional(),
  frame: nameSchema.optional(),
});
export const circleSchema = z.strictObject({
  x: coordinate,
  y: coordinate,
  radius: z.number().positive().max(MAX_COORDINATE),
  /** The heading to arrive with, for a place. */
  yaw: z.number().optional(),
  ...placement,
});
export const polygonSchema = z.strictObject({ polygon: z.array(pair).min(3).max(10_000), ...placement });
export const areaSchema = z.union([polygonSchema, circleSchema]);

/** A point without a frame is in `map`; one without `z` is at height 0. */
export type Point = z.infer<typeof pointSchema>;
export type Circle = z.infer<typeof circleSchema>;
export type Polygon = z.infer<typeof polygonSchema>;
export type Area = Circle | Polygon;
export type Box = readonly [minX: number, minY: number, maxX: number, maxY: number];

/** Rounding must not push a point on an edge outside it. */
const EDGE = 1e-9;

export function frameOf(thing: { readonly frame?: string }): string {
  return thing.frame ?? DEFAULT_FRAME;
}

/** Metres from the point to the area: 0 inside it or on its edge, Infinity from another frame. */
export function distanceTo(area: Area, point: Point): number {
  if (frameOf(area) !== frameOf(point)) return Infinity;
  const flat =
    'polygon' in area
      ? distanceToPolygon(area.polygon, point)
      : Math.max(0, Math.sqrt((point.x - area.x) ** 2 + (point.y - area.y) ** 2) - area.radius);
  const height = point.z ?? 0;
  const total = area.z ? Math.hypot(flat, Math.max(0, area.z[0] - height, height - area.z[1])) : flat;
  return total <= EDGE ? 0 : total;
}

export function distanceBetween(a: Point, b: Point): number {
  if (frameOf(a) !== frameOf(b)) return Infinity;
  return Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2 + ((a.z ?? 0) - (b.z ?? 0)) ** 2);
}

function distanceToPolygon(corners: Polygon['polygon'], { x, y }: Point): number {
  let inside = false;
  let from = corners[corners.length - 1] as [number, number];
  for (const to of corners) {
    const crosses = from[1] > y !== to[1] > y;
    if (crosses && x < from[0] + ((y - from[1]) * (to[0] - from[0])) / (to[1] - from[1])) inside = !inside;
    from = to;
  }
  if (inside) return 0;
  let nearest = Infinity;
  for (const to of corners) {
    const dx = to[0] - from[0];
    const dy = to[1] - from[1];
    const along = Math.min(1, Math.max(0, ((x - from[0]) * dx + (y - from[1]) * dy) / (dx * dx + dy * dy || 1)));
    nearest = Math.min(nearest, (from[0] + along * dx - x) ** 2 + (from[1] + along * dy - y) ** 2);
    from = to;
  }
  return Math.sqrt(nearest);
}

export function boxOf(area: Area): Box {
  if (!('polygon' in area)) {
    return [area.x - area.radius, area.y - area.radius, area.x + area.radius, area.y + area.radius];
  }
  const xs = area.polygon.map(([x]) => x);
  const ys = area.polygon.map(([, y]) => y);
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

/** Where a robot goes when it is sent to the place by name. */
export function centreOf({ x, y, z: heights, yaw, frame }: Circle): Point {
  const centre: Point = { x, y };
  if (heights) centre.z = (heights[0] + heights[1]) / 2;
  if (yaw !== undefined) centre.yaw = yaw;
  if (frame !== undefined) centre.frame = frame;
  return centre;
}

export interface Velocity {
  readonly speed: number;
  readonly lateral: number;
  readonly turnRate: number;
}

/** The pose after holding a velocity, given in the robot's own axes, for some seconds. */
export function advance(pose: Point, { speed, lateral, turnRate }: Velocity, seconds: number): Point {
  const turn = turnRate * seconds;
  const chord = Math.abs(turn) < 1e-9 ? seconds : (2 * Math.sin(turn / 2)) / turnRate;
  const yaw = pose.yaw ?? 0;
  const cos = Math.cos(yaw + turn / 2) * chord;
  const sin = Math.sin(yaw + turn / 2) * chord;
  return { ...pose, x: pose.x + speed * cos - lateral * sin, y: pose.y + speed * sin + lateral * cos, yaw: yaw + turn };
}
