import { distanceBetween, type Point } from '../world/geometry.ts';

/** Metres that the robot has to spare at a point, up to `reach`. Below 0 it is too close to something. */
export type Room = (point: Point, reach: number) => number;

/** Metres of room that a path keeps where it can. */
const COMFORT = 0.35;
/** Metres from the goal within which a straight line may finish the path. */
const HOME_STRETCH = 1;
const MAX_EXPANSIONS = 400_000;
/** Above 1, the search looks at far fewer cells. Straightening wins most of the length back. */
const GREED = 1.3;
const NEIGHBOURS = [-1, 0, 1].flatMap((east) => [-1, 0, 1].map((north) => [east, north] as const));

export function between(from: Point, to: Point, share: number): Point {
  const point = { ...from, x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
  if (to.z !== undefined) point.z = (from.z ?? 0) + (to.z - (from.z ?? 0)) * share;
  return point;
}

function isClear(room: Room, from: Point, to: Point, least: number): boolean {
  const length = distanceBetween(from, to);
  for (let gone = 0; gone < length; ) {
    const spare = room(between(from, to, gone / length), COMFORT + 0.5) - least;
    if (spare < -0.01) return false;
    gone += Math.max(0.04, spare);
  }
  return true;
}

interface Cell {
  readonly column: number;
  readonly row: number;
  readonly point: Point;
  readonly room: number;
  cost: number;
  done: boolean;
  before?: Cell;
}

/** A binary heap of cells, lowest rank first. */
class Frontier {
  readonly #entries: [rank: number, cell: Cell][] = [];

  push(rank: number, cell: Cell): void {
    let at = this.#entries.length;
    for (; at > 0 && this.#rank((at - 1) >> 1) > rank; at = (at - 1) >> 1) this.#move((at - 1) >> 1, at);
    this.#entries[at] = [rank, cell];
  }

  pop(): Cell | undefined {
    const first = this.#entries[0];
    const last = this.#entries.pop();
    if (!last || last === first) return first?.[1];
    let at = 0;
    for (;;) {
      const child = 2 * at + (this.#rank(2 * at + 2) < this.#rank(2 * at + 1) ? 2 : 1);
      if (this.#rank(child) >= last[0]) break;
      this.#move(child, at);
      at = child;
    }
    this.#entries[at] = last;
    return first?.[1];
  }

  #rank(at: number): number {
    return this.#entries[at]?.[0] ?? Infinity;
  }

  #move(from: number, to: number): void {
    this.#entries[to] = this.#entries[from] as [number, Cell];
  }
}

/** A* on a lattice around the start. A cell is looked at only when the search reaches it, so a large map costs nothing. */
function search(room: Room, from: Point, to: Point, spacing: number): Cell[] | undefined {
  const cells = new Map<number, Cell>();
  const cellAt = (column: number, row: number): Cell => {
    const key = column * 2 ** 20 + row;
    let cell = cells.get(key);
    if (!cell) {
      const point = { ...from, x: from.x + column * spacing, y: from.y + row * spacing };
      cell = { column, row, point, room: room(point, COMFORT), cost: Infinity, done: false };
      cells.set(key, cell);
    }
    return cell;
  };
  const toGoal = ({ point }: Cell): number => Math.sqrt((to.x - point.x) ** 2 + (to.y - point.y) ** 2);
  const goalRoom = Math.min(0, room(to, COMFORT));
  const frontier = new Frontier();
  cellAt(0, 0).cost = 0;
  frontier.push(0, cellAt(0, 0));
  for (let cell = frontier.pop(); cell && cells.size < MAX_EXPANSIONS; cell = frontier.pop()) {
    if (cell.done) continue;
    cell.done = true;
    if (toGoal(cell) <= HOME_STRETCH - goalRoom && isClear(room, cell.point, to, Math.min(goalRoom, cell.room))) {
      const path: Cell[] = [];
      for (let step: Cell | undefined = cell; step; step = step.before) path.push(step);
      return path.reverse();
    }
    for (const [east, north] of NEIGHBOURS) {
      const next = cellAt(cell.column + east, cell.row + north);
      // A robot that starts too close to something may only gain room.
      if (next.done || (next.room < 0 && next.room <= cell.room)) continue;
      const cost = cell.cost + spacing * (east && north ? Math.SQRT2 : 1) * (1 + 8 * (COMFORT - next.room));
      if (cost >= next.cost) continue;
      next.cost = cost;
      next.before = cell;
      frontier.push(cost + GREED * toGoal(next), next);
    }
  }
  return undefined;
}

/** Drops each corner that a straight line can skip without giving up room. */
function straighten(room: Room, path: readonly Pick<Cell, 'point' | 'room'>[]): Point[] {
  const corners: Point[] = [];
  let anchor = path[0] as Cell;
  let least = anchor.room;
  for (let at = 1; at < path.length; at++) {
    const cell = path[at] as Cell;
    const next = path[at + 1];
    least = Math.min(least, cell.room, next?.room ?? Infinity);
    // A tight spot excuses the line near it, not all the way down a corridor.
    const far = next !== undefined && least < COMFORT && distanceBetween(anchor.point, next.point) > 1.5;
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
    const path = search(room, from, to, spacing);
    if (path) return straighten(room, [...path, { point: to, room: room(to, COMFORT) }]);
  }
  return undefined;
}
