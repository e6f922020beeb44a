import { type Area, type Box, boxOf, distanceTo, frameOf, type Point } from './geometry.ts';

/** Up to this many areas, trying each is quicker than a look-up. */
const FEW = 8;
/** Metres around each box, so that rounding never hides an area. */
const RIM = 1e-6;

/** A union of areas. The cost of asking about a point does not grow with their number. */
export class AreaIndex {
  readonly #areas: readonly Area[];
  #layers: Layer[] | undefined;

  constructor(areas: readonly Area[]) {
    this.#areas = areas;
  }

  /** Metres from the point to the nearest area, or Infinity if none is within `reach`. */
  distance(point: Point, reach: number): number {
    let best = Infinity;
    for (const area of this.#near(point, reach)) {
      best = Math.min(best, distanceTo(area, point));
      if (best === 0) break;
    }
    return best <= reach ? best : Infinity;
  }

  /** The areas that hold the point. */
  holding(point: Point): Area[] {
    return [...new Set(this.#near(point, 0))].filter((area) => distanceTo(area, point) === 0);
  }

  holds(point: Point, slack = 0): boolean {
    return this.distance(point, slack) <= slack;
  }

  /** Every area within `reach`, perhaps twice, and perhaps others. */
  #near(point: Point, reach: number): readonly Area[] {
    if (this.#areas.length <= FEW) return this.#areas;
    this.#layers ??= layersOf(this.#areas);
    const around: Box = [point.x - reach, point.y - reach, point.x + reach, point.y + reach];
    const near: Area[] = [];
    for (const layer of this.#layers) {
      if (layer.frame !== frameOf(point)) continue;
      if ((2 * reach) / layer.width > Math.sqrt(this.#areas.length)) return this.#areas;
      layer.collect(around, near);
    }
    return near;
  }
}

/**
 * A hash grid whose cells are at least as wide as each area in it, so an area is in about four. It is packed into flat
 * arrays, so that a large site stays in the processor's caches, and an area is touched only if its box is met.
 */
class Layer {
  readonly frame: string;
  readonly width: number;
  readonly #areas: readonly Area[];
  /** Four numbers for each area. */
  readonly #boxes: Float64Array;
  /** Cells may share a bucket; that costs a comparison and changes no answer. */
  readonly #buckets: number;
  /** Where each bucket begins in `#members`, which holds the numbers of areas. */
  readonly #starts: Uint32Array;
  readonly #members: Uint32Array;

  constructor(areas: readonly Area[], width: number) {
    this.frame = frameOf(areas[0] as Area);
    this.width = width;
    this.#areas = areas;
    this.#buckets = 2 ** Math.ceil(Math.log2(4 * areas.length));
    const boxes = areas.map(boxOf).map(([a, b, c, d]): Box => [a - RIM, b - RIM, c + RIM, d + RIM]);
    const lists = Array.from({ length: this.#buckets }, (): number[] => []);
    for (const [index, box] of boxes.entries()) for (const bucket of this.#bucketsOf(box)) lists[bucket]?.push(index);
    let end = 0;
    this.#boxes = Float64Array.from(boxes.flat());
    this.#starts = Uint32Array.from([[], ...lists], ({ length }) => (end += length));
    this.#members = Uint32Array.from(lists.flat());
  }

  /** Adds the areas whose boxes meet this one. */
  collect(box: Box, found: Area[]): void {
    const boxes = this.#boxes;
    for (const bucket of this.#bucketsOf(box)) {
      for (let at = this.#starts[bucket] as number; at < (this.#starts[bucket + 1] as number); at++) {
        const index = this.#members[at] as number;
        const meetsX = (boxes[4 * index] as number) <= box[2] && (boxes[4 * index + 2] as number) >= box[0];
        if (meetsX && (boxes[4 * index + 1] as number) <= box[3] && (boxes[4 * index + 3] as number) >= box[1])
          found.push(this.#areas[index] as Area);
      }
    }
  }

  #bucketsOf(box: Box): number[] {
    const { width } = this;
    const buckets: number[] = [];
    for (let column = Math.floor(box[0] / width); column * width <= box[2]; column++) {
      for (let row = Math.floor(box[1] / width); row * width <= box[3]; row++)
        buckets.push(((Math.imul(column, 0x9e3779b1) >>> 8) + row) & (this.#buckets - 1));
    }
    return buckets;
  }
}

function layersOf(areas: readonly Area[]): Layer[] {
  const groups = new Map<string, { width: number; members: Area[] }>();
  for (const area of areas) {
    const box = boxOf(area);
    const width = 2 ** Math.ceil(Math.log2(Math.max(box[2] - box[0], box[3] - box[1], 1)));
    groups.getOrInsert(`${width} ${frameOf(area)}`, { width, members: [] }).members.push(area);
  }
  return [...groups.values()].map(({ members, width }) => new Layer(members, width));
}
