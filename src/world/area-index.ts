import { type Area, type Box, boxOf, distanceTo, frameOf, type Point } from './geometry.ts';

/** Up to this many areas, trying each is quicker than a look-up. */
const FEW = 8;

/** A hash grid whose cells are at least as wide as each area in it, so an area is in at most four. */
interface Layer {
  readonly frame: string;
  readonly width: number;
  readonly cells: Map<number, Area[]>;
}

/** Two cells may share a key; that costs a comparison and changes no answer. */
const cellKey = (column: number, row: number): number => (Math.imul(column, 0x9e3779b1) ^ row) & 0x3fffffff;

/** A union of areas. The cost of asking about a point does not grow with their number. */
export class AreaIndex {
  readonly #areas: readonly Area[];
  #layers: Layer[] | undefined;

  constructor(areas: readonly Area[]) {
    this.#areas = areas;
  }

  /** Metres from the point to the nearest area, or Infinity if none is within `reach`. */
  distance(point: Point, reach: number): number {
    if (this.#areas.length <= FEW) return nearest(this.#areas, point, reach);
    this.#layers ??= layersOf(this.#areas);
    const around: Box = [point.x - reach, point.y - reach, point.x + reach, point.y + reach];
    let best = Infinity;
    for (const { frame, width, cells } of this.#layers) {
      if (frame !== frameOf(point)) continue;
      if ((2 * reach) / width > Math.sqrt(this.#areas.length)) return nearest(this.#areas, point, reach);
      for (const key of keysOf(around, width)) {
        const areas = cells.get(key);
        if (areas) best = Math.min(best, nearest(areas, point, reach));
        if (best === 0) return 0;
      }
    }
    return best;
  }

  /** The areas that hold the point. */
  holding(point: Point): Area[] {
    this.#layers ??= layersOf(this.#areas);
    const near = this.#layers.flatMap(
      ({ width, cells }) => cells.get(cellKey(Math.floor(point.x / width), Math.floor(point.y / width))) ?? [],
    );
    return near.filter((area) => distanceTo(area, point) === 0);
  }

  holds(point: Point, slack = 0): boolean {
    return this.distance(point, slack) <= slack;
  }
}

function nearest(areas: readonly Area[], point: Point, reach: number): number {
  let best = Infinity;
  for (const area of areas) {
    best = Math.min(best, distanceTo(area, point));
    if (best === 0) break;
  }
  return best <= reach ? best : Infinity;
}

function keysOf([minX, minY, maxX, maxY]: Box, width: number): number[] {
  const keys: number[] = [];
  const rim = 1e-6;
  for (let column = Math.floor((minX - rim) / width); column * width <= maxX + rim; column++) {
    for (let row = Math.floor((minY - rim) / width); row * width <= maxY + rim; row++) keys.push(cellKey(column, row));
  }
  return keys;
}

function layersOf(areas: readonly Area[]): Layer[] {
  const layers = new Map<string, Layer>();
  for (const area of areas) {
    const box = boxOf(area);
    const width = 2 ** Math.ceil(Math.log2(Math.max(box[2] - box[0], box[3] - box[1], 1)));
    const name = `${width} ${frameOf(area)}`;
    const layer = layers.get(name) ?? { frame: frameOf(area), width, cells: new Map<number, Area[]>() };
    layers.set(name, layer);
    for (const key of keysOf(box, width)) {
      const cell = layer.cells.get(key);
      if (cell) cell.push(area);
      else layer.cells.set(key, [area]);
    }
  }
  return [...layers.values()];
}
