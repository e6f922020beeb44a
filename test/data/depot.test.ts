import { appendFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { importSite } from '../../src/authoring/maps/site-import.ts';
import { parseMission } from '../../src/authoring/mission.ts';
import { unsafePlaces } from '../../src/safety/obstacles.ts';
import { outside } from '../support/outside-data.ts';
import { simulatedGate, workplace } from '../support/simulated-gate.ts';
import { simulate, stageOf } from '../support/simulation.ts';

// The depot is from ros-navigation/navigation2, and the office from open-rmf/rmf_ros2.
const data = (path) => outside('data', path);
const DEPOT = ['.yaml', '_keepout.yaml', '_speed.yaml', '_graph.geojson'].map((ending) => data(`nav2/depot${ending}`));

const navigate = (to) => ({ action: 'navigate', args: { to } });
const box = (action) => ({ action, args: { object: 'box' } });
// node-24 lies in a zone of the keep-out mask.
const MISSION = {
  name: 'depot-delivery',
  robot: 'amr',
  valid_for: '1h',
  steps: [
    { ...box('pick'), when: { at: 'node-3' } },
    { ...box('place'), when: { at: 'node-18' } },
  ],
  allow: [navigate(['node-3', 'node-18', 'node-24'])],
};
const DELIVERY = [navigate('node-3'), box('pick'), navigate('node-18'), box('place')];
const depot = () => importSite({ files: DEPOT, out: 'site.yaml', maxSpeed: 1 }).site;

test('a delivery completes on the depot map, through the command', async () => {
  const place = workplace();
  await place.must('site', 'import', ...DEPOT, '--max-speed', '1');
  writeFileSync(place.path('mission.yaml'), JSON.stringify(MISSION));
  for (const action of DELIVERY) appendFileSync(place.path('plan.jsonl'), `${JSON.stringify(action)}\n`);
  const gate = await simulatedGate('site.yaml', 'amr', place);
  await gate.activate('mission.yaml');
  expect(await gate.run('plan.jsonl')).toMatchObject({ status: 0, stderr: '' });
  expect((await gate.status()).mission.status).toBe('completed');
});

test('each check alone refuses what only it can see', async () => {
  const site = depot();
  const { gate, records } = await simulate({ ...stageOf(site), mission: parseMission(MISSION, site) });
  for (const to of ['node-4', 'node-24']) await gate.propose(navigate(to));
  await gate.close();
  expect(records.filter(({ kind }) => kind === 'decision')).toMatchObject([
    { decision: 'deny', authorization: expect.not.stringMatching('allow'), safety: 'allow' },
    { decision: 'deny', authorization: 'allow', safety: 'deny', rule: 'keep_out' },
  ]);
});

test('a noisy robot reaches every safe node of the route graph, and is never stopped', async () => {
  const site = depot();
  const unsafe = unsafePlaces(stageOf(site).scene.terrain);
  expect(unsafe).toEqual({ 'node-13': expect.stringMatching(/too close/), 'node-24': expect.stringMatching(/is in/) });
  const nodes = Object.keys(site.places).filter((name) => !(name in unsafe));
  const mission = parseMission({ ...MISSION, steps: [], allow: [navigate(nodes)] }, site);
  const { gate, run } = await simulate({ ...stageOf(site), mission, setup: { noise: 0.1, range: 1e6 } });
  const troubles = [];
  for (const to of [...nodes, ...nodes.map((_, at) => nodes[(at * 7) % nodes.length])]) {
    const { ending, message } = await run(navigate(to));
    if (ending?.outcome !== 'succeeded') troubles.push([to, ending?.message ?? message]);
  }
  await gate.close();
  expect([nodes.length, troubles]).toEqual([32, []]);
});

test("the office's named stations become places", () => {
  const { places } = importSite({ files: [data('open-rmf/office_nav.yaml')], out: 'site.yaml' }).site;
  expect([Object.keys(places).length, places.supplies]).toEqual([12, { x: 6.264, y: -3.516, radius: 0.5 }]);
});
