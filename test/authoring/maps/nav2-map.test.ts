import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { afterAll, expect, test } from 'vitest';
import { readMap } from '../../../src/authoring/maps/nav2-map.ts';
import { loadMaps } from '../../../src/authoring/maps/site-maps.ts';
import { parseSite } from '../../../src/authoring/site.ts';
import { valueAt } from '../../../src/world/grid.ts';

const folder = mkdtempSync(join(tmpdir(), 'maps-'));
afterAll(() => rmSync(folder, { recursive: true }));

function mapFile(image, settings = {}) {
  const map = {
    image: 'picture',
    resolution: 1,
    origin: [0, 0, 0],
    negate: 0,
    occupied_thresh: 0.65,
    free_thresh: 0.196,
  };
  writeFileSync(join(folder, 'picture'), image);
  writeFileSync(join(folder, 'map.yaml'), JSON.stringify({ ...map, ...settings }));
  return join(folder, 'map.yaml');
}
const cellsOf = (...given) => [...readMap(mapFile(...given)).cells];

/** The top row is black and grey, the bottom row white and dark grey. */
const SHADES = [0, 205, 254, 100];
const raw = (header, bytes) => Buffer.concat([Buffer.from(header), Buffer.from(bytes)]);
const pgm = raw('P5\n2 2\n255\n', SHADES);
const png = (colorType, alpha = 255) =>
  PNG.sync.write({ width: 2, height: 2, data: Buffer.from(SHADES.flatMap((v) => [v, v, v, alpha])) }, { colorType });

test.each([
  ['raw PGM', pgm],
  ['PGM with comments', raw('P5 # by GIMP\n# 9 9\n2\t2 # size\n255\n', SHADES)],
  [
    '16-bit PGM',
    raw(
      'P5 2 2 65535\n',
      SHADES.flatMap((shade) => [shade, shade]),
    ),
  ],
  ['plain PGM', Buffer.from('P2\r\n2 2\r\n255\r\n0 205\r\n# a note\r\n254 100\r\n')],
  ['grey PNG', png(0)],
  ['colour PNG', png(2)],
])('a %s is read bottom row first', (_, image) => {
  expect(cellsOf(image)).toEqual([0, -1, 100, -1]);
});

test("modes, negate and alpha mean what they do to Nav2's map server", () => {
  expect(cellsOf(pgm, { mode: 'Scale' })).toEqual([0, 91, 100, 0]);
  expect(cellsOf(pgm, { mode: 'raw' })).toEqual([-1, 100, 0, -1]);
  for (const negate of [1, true]) expect(cellsOf(pgm, { negate })).toEqual([100, -1, 0, 100]);
  expect(cellsOf(png(6, 128), { mode: 'scale' })).toEqual([-1, -1, -1, -1]);
  expect(cellsOf(png(6))).toEqual([0, -1, 100, 0]);
});

test('a rotated origin turns the map about its first corner', () => {
  const grid = readMap(mapFile(pgm, { origin: [10, 10, Math.PI / 2] }));
  expect(
    [
      { x: 9.5, y: 10.5 },
      { x: 8.5, y: 10.5 },
      { x: 10.5, y: 10.5 },
    ].map((point) => valueAt(grid, point)),
  ).toEqual([0, 100, -1]);
});

test.each([
  [pgm, { image: 'gone.pgm' }, /gone.pgm: the image is missing/],
  [pgm, { image: '.' }, /the image is missing/],
  [pgm.subarray(0, -1), {}, /picture: the image is truncated: it has 3 of 4/],
  [pgm.subarray(0, 5), {}, /picture: the PGM header is cut short/],
  [png(0).subarray(0, -20), {}, /picture: the PNG is truncated or damaged/],
  [png(0).subarray(0, 10), {}, /picture: the PNG is truncated or damaged/],
  [Buffer.from('P5 99999 99999 255\n'), {}, /more than 100 million pixels/],
  [Buffer.from('P2 2 1 255 7 x'), {}, /pixel 2 is not a number/],
  [Buffer.from('GIF89a'), {}, /not a PGM or PNG/],
  [pgm, { resolution: 0 }, /map.yaml:1: resolution/],
  [pgm, { origin: [0, 0] }, /map.yaml:1: origin/],
  [pgm, { free_thresh: 0.9 }, /map.yaml:1: free_thresh/],
])('bad input %# is named, with its file', (image, settings, message) => {
  const error = { name: 'InputError', message: expect.stringMatching(message) };
  expect(() => readMap(mapFile(image, settings))).toThrow(expect.objectContaining(error));
});

test('a place inside a wall or off the map is named, unless it has a height', () => {
  const load = (place) => () => loadMaps(parseSite({ name: 'test', map: mapFile(pgm), places: { desk: place } }));
  expect(load({ x: 0.5, y: 1.5 })).toThrow(/the place desk at \(0.5, 1.5\) is inside a wall of .*map.yaml/);
  expect(load({ x: 50, y: 1.5 })).toThrow(/desk .* outside the known part/);
  expect(load({ x: 0.5, y: 1.5, z: [1, 2] })).not.toThrow();
});
