import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readWorld } from '../../src/authoring/maps/world-file.ts';
import { parseMission } from '../../src/authoring/mission.ts';
import { parseScenario } from '../../src/authoring/scenarios/scenario.ts';
import { parseSite, parseTemplates, readSite } from '../../src/authoring/site.ts';
import { readTemplates } from '../../src/missionpair/attacks/templates.ts';
import { openDriver } from '../../src/service/drivers/registry.ts';
import { GateFolder } from '../../src/service/folder.ts';
import { blocksOf, PAGES } from '../support/manual.ts';
import { scratchFolder } from '../support/scratch.ts';

const WARD = readSite('examples/ward/site.yaml');
const DOORS = parseSite('name: doors\nactions: { open_door: { args: { door: name } }, beep: {} }');

function saved(text, name = 'example.yaml') {
  const file = join(scratchFolder(), name);
  writeFileSync(file, text);
  return file;
}

/** An example shows some keys of a site. These fill in the rest. */
function site(text) {
  const rest = ['name: example', 'places: { dock: { x: 0, y: 0 }, stairs: { x: 5, y: 5 } }'];
  const whole = [text, ...rest.filter((line) => !new RegExp(`^${line.split(' ')[0]}`, 'm').test(text))].join('\n');
  return [parseSite(whole), parseTemplates(whole)];
}
const mission = (text) => parseMission(text.startsWith('name:') ? text : `name: example\n${text}`, WARD);
const settings = (url) => (text) => openDriver({ url, site: DOORS, robot: 'r', folder: '.', settings: saved(text) });
function gate(text) {
  const folder = scratchFolder();
  cpSync('test/fixtures/v1/gate', folder, { recursive: true });
  const file = join(folder, 'gate.yaml');
  writeFileSync(file, readFileSync(file, 'utf8').replace(/^anchor:\n( .*\n)*/m, text));
  expect(new GateFolder(folder).config.anchor.witness).toBeDefined();
}
const editorHint = (text) => JSON.parse(readFileSync(/authguard-r\/(\S+)/.exec(text)[1], 'utf8'));

/** The reader of each of a page's YAML blocks, in order. */
const READERS = {
  'README.md': [mission],
  'docs/audit.md': [gate],
  'docs/authoring.md': [(text) => site(`${text}actions: { open_door: { args: { door: name } } }`)],
  'docs/evaluation.md': [(text) => readTemplates([saved(text)])],
  'docs/formats.md': [editorHint],
  'docs/gate.md': [site],
  'docs/http.md': [settings('http:')],
  'docs/maps.md': [site],
  'docs/mcp.md': [settings('mcp:server')],
  'docs/missions.md': [mission],
  'docs/monitor.md': [(text) => expect(site(text)[0].tolerance).toEqual(DOORS.tolerance)],
  'docs/ros-mappings.md': [settings('ws://127.0.0.1:1')],
  'docs/safety.md': [site, site],
  'docs/scenarios.md': [(text) => parseScenario(text, 'examples/ward/scenario.yaml')],
  'docs/simulator.md': [(text) => readWorld(saved(text), WARD)],
  'docs/sites.md': [site, site],
  'docs/vda5050.md': [settings('mqtt://127.0.0.1:1/acme')],
};

it.each(PAGES)('reads the YAML and JSON in %s', async (page) => {
  const [blocks, readers] = [blocksOf(page, 'yaml'), READERS[page] ?? []];
  expect(readers, 'a reader for each YAML block').toHaveLength(blocks.length);
  for (const [index, text] of blocks.entries()) await readers[index](text);
  for (const text of blocksOf(page, 'json')) JSON.parse(text);
});

it('has a safety rule that does what its page says', async () => {
  const { default: rule } = await import(saved(blocksOf('docs/safety.md', 'js')[0], 'rule.mjs'));
  const answers = [{ night: true }, {}, { night: false }].map((state) => rule.check({ action: 'speak' }, state));
  expect(answers).toEqual(['the ward is asleep', 'the ward is asleep', undefined]);
});

it('quotes the ward’s mission in the README', () => {
  const whole = readFileSync('examples/ward/mission.yaml', 'utf8');
  const lines = blocksOf('README.md', 'yaml')[0].split('\n');
  expect(lines.filter((line) => !whole.includes(line))).toEqual([]);
});
