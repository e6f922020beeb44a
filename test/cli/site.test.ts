import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { importSite } from '../../src/authoring/maps/site-import.ts';
import { workplace } from '../support/simulated-gate.ts';

const point = (id, coordinates, more) => ({ properties: { id, ...more }, geometry: { type: 'Point', coordinates } });
const lane = {
  properties: { id: 9 },
  geometry: {
    type: 'LineString',
    coordinates: [
      [1, 1],
      [4, 3],
    ],
  },
};

function withFiles(files) {
  const place = workplace();
  for (const file of ['map.yaml', 'map.png']) copyFileSync(`examples/ward/${file}`, place.path(file));
  for (const [name, value] of Object.entries(files)) writeFileSync(place.path(name), JSON.stringify(value));
  const imported = (...names) => importSite({ files: names.map(place.path), out: place.path('site.yaml') });
  return { ...place, imported };
}

test('import writes a site that show draws, and does not overwrite it', async () => {
  const features = [point(0, [1, 1]), point(1, [4, 3, 0], { metadata: { name: 'Pick Up #2' } }), lane];
  const { must, authguard, path } = withFiles({ 'graph.geojson': { features } });
  const summary = JSON.parse(
    await must('site', 'import', 'map.yaml', 'map.png', 'graph.geojson', '--max-speed', '0,8', '--json'),
  );
  expect(summary).toMatchObject({ places: ['node-0', 'pick-up-2'], safety: ['max_speed', 'map'] });
  expect(await must('site', 'show')).toMatch(/^<svg .*class="wall".*pick-up-2/s);
  const before = readFileSync(path('site.yaml'), 'utf8');
  expect((await authguard('site', 'import', 'map.yaml')).status).toBe(2);
  expect((await authguard('site', 'show', '--out', 'site.yaml')).status).toBe(2);
  expect(readFileSync(path('site.yaml'), 'utf8')).toBe(before);
});

test('a node inside a wall is named, and nothing is written', async () => {
  const { authguard, path } = withFiles({ 'graph.json': { features: [point(7, [4, 0.2])] } });
  const { status, stderr } = await authguard('site', 'import', 'map.yaml', 'graph.json');
  expect([status, stderr]).toEqual([2, expect.stringMatching(/the place node-7 .* inside a wall of .*map.yaml/)]);
  expect(existsSync(path('site.yaml'))).toBe(false);
});

test("each of a nav graph's levels is a frame, and its chargers are suggested", () => {
  const levels = {
    L1: {
      vertices: [
        [1, 1, { name: 'dock', is_charger: true }],
        [2, 2, { name: '' }],
      ],
    },
    L2: { vertices: [[3, 4, { name: 'desk' }]] },
  };
  const { site, text } = withFiles({ 'nav.yaml': { levels } }).imported('nav.yaml');
  expect(site.places).toEqual({
    dock: { x: 1, y: 1, radius: 0.5, frame: 'L1' },
    desk: { x: 3, y: 4, radius: 0.5, frame: 'L2' },
  });
  expect(text).toContain('chargers: [dock]');
});

test.each([
  [{ levels: { L1: { drawing: {}, vertices: [] } } }, /building file, in pixels/],
  [{ features: [point(1, [1, 1]), point(1, [2, 2])] }, /another point is also called node-1/],
  [{ features: [lane] }, /no named point/],
  [{ features: [point(1, ['x', 1])] }, /other.json:1: .*expected a number/],
  [{ image: 'map.png' }, /map.yaml is already the map/],
  [{ name: 'site' }, /not a Nav2 map/],
])('%j is refused', (value, message) => {
  expect(() => withFiles({ 'other.json': value }).imported('map.yaml', 'other.json')).toThrow(message);
});
