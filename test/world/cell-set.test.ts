import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { CellSet } from '../../src/world/cell-set.ts';
import { toMetres } from '../../src/world/grid.ts';

/** Tries every cell, and a border of cells beyond the grid. */
function slowClearance({ width, height, cells }, beyond, x, y) {
  const isIn = (column, row) =>
    column < 0 || row < 0 || column >= width || row >= height ? beyond : cells[row * width + column] === 100;
  const inside = isIn(Math.floor(x), Math.floor(y));
  let best = 12;
  for (let row = -20; row < height + 20; row++) {
    for (let column = -20; column < width + 20; column++) {
      const gaps = [Math.max(0, column - x, x - column - 1), Math.max(0, row - y, y - row - 1)];
      if (isIn(column, row) !== inside) best = Math.min(best, Math.hypot(...gaps));
    }
  }
  return inside ? -best : best;
}

test('clearance agrees with trying every cell, on rotated grids and off their edges', async () => {
  const share = fc.integer({ min: -100, max: 1100 }).map((value) => value / 1000 + 1e-5);
  const marks = fc.array(fc.nat(), { maxLength: 30 });
  const sizes = [fc.integer({ min: 1, max: 70 }), fc.integer({ min: 1, max: 20 })];
  const choices = [fc.boolean(), fc.boolean(), fc.constantFrom(0, 0.7, -2)];
  const property = fc.property(
    ...sizes,
    marks,
    ...choices,
    share,
    share,
    (width, height, marked, dense, beyond, yaw, east, north) => {
      const cells = new Int8Array(width * height).fill(dense ? 100 : 0);
      for (const mark of marked) cells[mark % cells.length] = dense ? 0 : 100;
      const grid = { width, height, cells, resolution: 0.05, origin: [-3, 7, yaw] };
      const set = new CellSet(grid, (value) => value === 100, beyond);
      const found = set.clearance(toMetres(grid, east * width, north * height), 0.6, 0.6);
      expect(found).toBeCloseTo(slowClearance(grid, beyond, east * width, north * height) * 0.05, 6);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 600 });
});
