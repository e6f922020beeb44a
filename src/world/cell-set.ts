import type { Point } from './geometry.ts';
import { type Grid, toCells } from './grid.ts';

/**
 * Some of a grid's cells, one bit each. A word is 32 cells of a row, and the words of the rows above it come next, so
 * the cells around a point share a few cache lines however large the grid is.
 */
export class CellSet {
  readonly #grid: Grid;
  readonly #words: Int32Array;
  readonly #strips: number;
  /** The word that stands for cells off the grid. */
  readonly #beyond: number;

  /** `holds` is asked about each cell that is not free. */
  constructor(grid: Grid, holds: (value: number, column: number, row: number) => boolean, holdsBeyond: boolean) {
    const { width, height, cells } = grid;
    this.#grid = grid;
    this.#strips = Math.ceil(width / 32);
    this.#beyond = holdsBeyond ? -1 : 0;
    const words = new Int32Array(this.#strips * height);
    if (holdsBeyond && width % 32 !== 0) words.fill(-1 << (width % 32), (this.#strips - 1) * height);
    for (let row = 0; row < height; row++) {
      for (let column = 0; column < width; column++) {
        const value = cells[row * width + column] as number;
        if (value !== 0 && holds(value, column, row)) (words[(column >> 5) * height + row] as number) |= 1 << column;
      }
    }
    this.#words = words;
  }

  /** Metres to the nearest cell of the set, at most `reach`. Inside the set it is minus the way out, down to `-depth`. */
  clearance(point: Point, reach: number, depth: number): number {
    const { resolution } = this.#grid;
    const { x, y } = toCells(this.#grid, point);
    const inside = (this.#word(Math.floor(x / 32), Math.floor(y)) >>> (Math.floor(x) & 31)) & 1;
    const limit = inside ? depth : reach;
    const metres = Math.min(limit, this.#nearest(x, y, limit / resolution, -inside) * resolution);
    return inside ? -metres : metres;
  }

  #word(strip: number, row: number): number {
    const { height } = this.#grid;
    if (!(strip >= 0 && strip < this.#strips && row >= 0 && row < height)) return this.#beyond;
    return this.#words[strip * height + row] as number;
  }

  /** The distance in cells to the nearest set bit, after each word is XORed with `flip`. */
  #nearest(x: number, y: number, reach: number, flip: number): number {
    let best = Infinity;
    const column = Math.floor(x);
    const lastRow = Math.floor(y + reach);
    for (let strip = Math.floor((x - reach) / 32); strip * 32 <= x + reach; strip++) {
      const first = strip * 32;
      const bit = column - first;
      const fromHere = bit <= 0 ? -1 : bit > 31 ? 0 : -1 << bit;
      for (let row = Math.floor(y - reach); row <= lastRow; row++) {
        const word = this.#word(strip, row) ^ flip;
        if (word === 0) continue;
        const right = word & fromHere;
        const left = word & ~fromHere;
        const across = Math.min(
          right === 0 ? Infinity : Math.max(0, first + 31 - Math.clz32(right & -right) - x),
          left === 0 ? Infinity : x - (first + 32 - Math.clz32(left)),
        );
        const along = Math.max(0, row - y, y - row - 1);
        best = Math.min(best, across * across + along * along);
      }
    }
    return Math.sqrt(best);
  }
}
