import { expect, test } from 'vitest';
import { parseSite } from '../../src/authoring/site.ts';
import { drawSite } from '../../src/drawing/drawing.ts';
import { outlineOf } from '../../src/drawing/grid-outline.ts';
import { gridOf } from '../support/terrain.ts';

const site = parseSite({ name: '<script>&', places: { dock: { x: 1, y: 1 }, loft: { x: 1, y: 1, frame: 'upper' } } });
const count = (svg, text) => svg.split(text).length - 1;

test('an outline is the fewest runs, and keeps a thin wall on a large grid', () => {
  const isWall = (value) => value === 100;
  expect(
    outlineOf(
      gridOf(2, 2, [
        [0.5, 0, 1, 2],
        [1.5, 1, 2, 1.2],
      ]),
      isWall,
    ),
  ).toBe('M15 10h5v2h-5zM5 0h5v20h-5z');
  expect(outlineOf(gridOf(160, 160, [[80, 0, 80.1, 160]]), isWall)).toBe('M800 0h2v1600h-2z');
});

test('a rotated map is drawn turned, with y upwards', () => {
  const maps = { occupancy: { map: gridOf(2, 2, [[0, 0, 1, 1]], [2, 0, Math.PI / 2]) } };
  const [a, b, c, d] = /matrix\((.*?)\)/.exec(drawSite({ site, maps }))[1].split(' ').map(Math.round);
  expect([Math.abs(a), Math.sign(b), Math.sign(c), Math.abs(d)]).toEqual([0, -1, -1, 0]);
});

test('text stays text', () => {
  const svg = drawSite({ site, refusals: [{ at: { x: 1, y: 1 }, label: '"><img>\u0000' }] });
  expect(svg).not.toMatch(/<script|<img|\0/);
  expect(svg).toContain('&#60;script&#62;&#38;');
});

test('a route breaks between floors, and a far goal does not shrink the site', () => {
  const route = [undefined, undefined, 'upper', 'upper', undefined, undefined].map((frame, x) => ({ x, y: 0, frame }));
  const svg = drawSite({ site, route, refusals: [{ at: { x: 1e8, y: 0 }, label: 'far' }] });
  expect(count(svg, '<polyline')).toBe(3);
  expect(svg).toContain('far (off the map)');
  expect(/viewBox="[^"]*"/.exec(svg)[0]).toBe(/viewBox="[^"]*"/.exec(drawSite({ site, route }))[0]);
});

test('a site without coordinates says so', () => {
  expect(drawSite({ site: parseSite({ name: 'a', places: ['b'] }) })).toContain('no coordinates');
});
