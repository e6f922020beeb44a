import * as z from 'zod';
import type { Area, Circle, Polygon } from '../world/geometry.ts';
import * as field from './reader/fields.ts';

const DEFAULT_RADIUS = 0.5;

type Corner = Polygon['polygon'][number];

const pair = z.tuple([field.coordinate, field.coordinate]);
const radius = field.coordinate.pipe(z.number().positive());
const placement = {
  frame: field.name.optional(),
  z: pair.refine(([low, high]) => low <= high, 'the lower height comes first').optional(),
};
const centre = { x: field.coordinate, y: field.coordinate };

export const placeField: field.Field<Circle> = z.strictObject({
  ...centre,
  radius: radius.default(DEFAULT_RADIUS),
  yaw: field.number.optional(),
  ...placement,
});

const polygon = z
  .array(pair)
  .min(3)
  .max(10_000)
  .transform((written, context) => {
    // Many tools repeat the first corner at the end.
    const corners = written.filter(([x, y], at) => x !== written.at(at - 1)?.[0] || y !== written.at(at - 1)?.[1]);
    if (corners.length < written.length && corners.at(-1)?.join() === written[0]?.join()) {
      corners.unshift(corners.pop() as Corner);
    }
    const message = faultOf(corners);
    if (message) context.addIssue({ code: 'custom', message });
    return corners;
  });

export const regionField: field.Field<Area> = field.either([
  z.strictObject({ polygon, ...placement }),
  z.strictObject({ ...centre, radius, ...placement }),
]);

const side = (a: Corner, b: Corner, c: Corner): number =>
  Math.sign((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]));

/** Corners in the wrong order make a bow tie, which leaves out half of what its author meant. */
function faultOf(corners: readonly Corner[]): string | undefined {
  const [first, second] = corners;
  if (!first || !second || corners.every((corner) => side(first, second, corner) === 0)) {
    return 'the corners enclose no area';
  }
  const edges = corners.map((from, at) => {
    const to = corners[(at + 1) % corners.length] as Corner;
    const [left, right] = [Math.min(from[0], to[0]), Math.max(from[0], to[0])];
    return { at, from, to, left, right, low: Math.min(from[1], to[1]), high: Math.max(from[1], to[1]) };
  });
  edges.sort((a, b) => a.left - b.left);
  for (const [index, a] of edges.entries()) {
    for (let other = index + 1, b = edges[other]; b && b.left <= a.right; b = edges[++other]) {
      const apart = Math.abs(a.at - b.at);
      if (apart === 1 || apart === corners.length - 1 || a.high < b.low || b.high < a.low) continue;
      const meet =
        side(a.from, a.to, b.from) * side(a.from, a.to, b.to) <= 0 &&
        side(b.from, b.to, a.from) * side(b.from, b.to, a.to) <= 0;
      if (meet) {
        const [one, another] = [a, b].map(({ from, to }) => `(${from.join(', ')}) to (${to.join(', ')})`);
        return `the edge from ${one} crosses the edge from ${another}; list the corners in order around the area`;
      }
    }
  }
  return undefined;
}
