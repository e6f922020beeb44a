import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseSite } from '../../src/authoring/site.ts';
import { openSimulator, setupOf } from '../../src/service/simulation.ts';
import { workplace } from '../support/simulated-gate.ts';

const site = parseSite({ name: 's', places: { dock: { x: 0, y: 0 }, desk: { x: 3, y: 0 } }, objects: ['cup'] });

test("a URL's settings are laid over its world file", () => {
  const { path } = workplace();
  writeFileSync(path('world.yaml'), '\ufeffseed: 1\r\nstart: Desk\r\nobjects: { Cup: DOCK }\r\n');
  expect(setupOf('sim:world.yaml?seed=2&noise=0.1', site, path('.'))).toEqual({
    seed: 2,
    noise: 0.1,
    start: 'desk',
    objects: { cup: 'dock' },
  });
});

test.each([
  ['sim:?nois=1', '', /did you mean "noise"/],
  ['sim:?loss=2', '', /at most 1/],
  ['sim:gone.yaml', '', /gone.yaml: cannot be read/],
  ['sim:world.yaml', 'seed: 1\nobjects: { cup: dsek }', /world.yaml:2: .*did you mean "desk"/],
  ['sim:world.yaml', 'state: { battery: 1 }', /works out battery itself/],
])('%s with %j is refused', (url, text, message) => {
  const { path } = workplace();
  writeFileSync(path('world.yaml'), text);
  expect(() => setupOf(url, site, path('.'))).toThrow(message);
});

test('a story goes on until its beginning is changed, and a damaged one is named', async () => {
  const { path } = workplace();
  const open = (url) => openSimulator({ site, folder: path('.'), url });
  const first = await open('sim:');
  first.world.execute({ action: 'pick', args: { object: 'cup' } });
  first.world.begin(1, { action: 'wait', args: { seconds: 1 } });
  first.close();
  expect((await open('sim:?noise=0.1')).world.story.holding).toBe('cup');
  expect((await open('sim:?start=desk')).world.story.holding).toBe('none');
  writeFileSync(path('simulator.json'), '{"version": 1');
  await expect(open('sim:')).rejects.toThrow(/simulator.json: is damaged; delete it/);
});
