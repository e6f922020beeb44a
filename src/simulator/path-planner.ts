import { distanceBetween, type Point } from '../world/geometry.ts';
import { searchLattice } from './lattice-search.ts';

/** Metres that the robot has to spare at a point, up to `reach`. Below 0 it is too close to something. */
export type Room = (point: Point, reach: number) => number;

/** Metres of room that a path keeps where it can. */
const COMFORT = 0.35;
/** Metres from the goal within which a straight line may finish the path. */
const HOME_STRETCH = 1;
/** With a footprint of 20 cm, the first is about 16 hectares. The second is for a quick look around the goal. */
const MAX_CELLS = 4_000_000;
const GLANCE = 40_000;

export function between(from: Point, to: Point, share: number): Point {
  const point = { ...from, x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
  if (to.z !== undefined) point.z = (from.z ?? 0) + (to.z - (from.z ?? 0)) * share;
  return point;
}

function isClear(room: Room, from: Point, to: Point, least: number): boolean {
  const length = distanceBetween(from, to);
  for (let gone = 0; gone < length;) {
    const spare = room(between(from, to, gone / length), COMFORT + 0.5) - least;
    if (spare < -0.01) return false;
    gone += Math.max(0.04, spare);
  }
  return true;
}

interface Cell {
  readonly point: Point;
  readonly room: number;
}

function search(
  room: Room,
  from: Point,
  to: Point,
  spacing: number,
  maxCells: number,
): Cell[] | 'enclosed' | 'too far' {
  const { x, y, z, frame } = from;
  const pointAt = (column: number, row: number): Point => ({ x: x + column * spacing, y: y + row * spacing, z, frame });
  const goal = [(to.x - x) / spacing, (to.y - y) / spacing] as const;
  const goalRoom = Math.min(0, room(to, COMFORT));
  const near = ((HOME_STRETCH - goalRoom) / spacing) ** 2;
  const found = searchLattice({
    goal,
    maxCells,
    room: (column, row) => room(pointAt(column, row), COMFORT),
    toll: (spare) => 1 + 8 * Math.max(0, COMFORT - spare),
    isGoal: (column, row, spare) =>
      (goal[0] - column) ** 2 + (goal[1] - row) ** 2 <= near &&
      isClear(room, pointAt(column, row), to, Math.min(goalRoom, spare)),
  });
  // Rooms come back in single precision.
  return typeof found === 'string'
    ? found
    : found.map((step) => ({ point: pointAt(step.column, step.row), room: step.room + 1e-6 }));
}

/** Drops each corner that a straight line can skip without giving up room. */
function straighten(room: Room, path: readonly Cell[]): Point[] {
  const corners: Point[] = [];
  let anchor = path[0] as Cell;
  let least = anchor.room;
  for (let at = 1; at < path.length; at++) {
    const cell = path[at] as Cell;
    const next = path[at + 1];
    least = Math.min(least, cell.room, next?.room ?? Infinity);
    // A tight spot excuses the line near it, not all the way down a corridor. Any bound keeps the work linear.
    const far = next !== undefined && distanceBetween(anchor.point, next.point) > (least < COMFORT ? 1.5 : 20);
    if (next && !far && isClear(room, anchor.point, next.point, least)) continue;
    corners.push(cell.point);
    anchor = cell;
    least = cell.room;
  }
  return corners;
}

/**
 * The corners of a way from one point to another in the same frame, ending with the goal. `stride` is the longest step
 * that cannot jump an obstacle.
 */
export function planPath(room: Room, from: Point, to: Point, stride: number): Point[] | undefined {
  if (isClear(room, from, to, COMFORT)) return [to];
  for (const spacing of [stride, stride / 3]) {
    // A goal in a shut room is seen to be so from inside, without searching the whole map from outside.
    let path = search(room, from, to, spacing, GLANCE);
    if (path === 'too far' && search(room, to, from, spacing, GLANCE) !== 'enclosed') {
      path = search(room, from, to, spacing, MAX_CELLS);
    }
    if (typeof path !== 'string') return straighten(room, [...path, { point: to, room: room(to, COMFORT) }]);
  }
  return undefined;
}
