import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { AreaIndex } from '../../src/world/area-index.ts';
import { type Area, distanceTo } from '../../src/world/geometry.ts';

// Halves of a metre, so that many points lie on the edge of an area or of a cell.
const halves = (min, max) => fc.integer({ min: 2 * min, max: 2 * max }).map((value) => value / 2);
const frame = fc.constantFrom(undefined, 'map', 'upstairs');
const spot = { x: halves(-20, 20), y: halves(-20, 20), frame };
const circle = fc.record({ ...spot, radius: halves(0.5, 6) });
const triangle = fc.record({ ...spot, side: halves(0.5, 17) }).map(({ x, y, side, ...rest }) => ({
  ...rest,
  polygon: [
    [x, y],
    [x + side, y],
    [x, y + side],
  ],
}));

test('the index agrees with trying every area', async () => {
  const areas = fc.array(fc.oneof(circle, triangle), { maxLength: 60, size: 'max' });
  const points = fc.array(fc.record(spot), { minLength: 20, maxLength: 20 });
  const property = fc.property(areas, points, fc.constantFrom(0, 0.5, 3, 100, Infinity), (all, asked, reach) => {
    const index = new AreaIndex(all as Area[]);
    for (const point of asked) {
      const distances = all.map((area) => distanceTo(area as Area, point));
      const nearest = Math.min(...distances);
      expect(index.distance(point, reach)).toBe(nearest <= reach ? nearest : Infinity);
      const holding = index.holding(point).map((area) => all.indexOf(area as (typeof all)[number]));
      expect(holding.sort((a, b) => a - b)).toEqual([...distances.keys()].filter((at) => distances[at] === 0));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
