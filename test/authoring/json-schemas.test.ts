import { readdirSync, readFileSync } from 'node:fs';
import Ajv from 'ajv';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { jsonSchemas } from '../../src/authoring/json-schemas.ts';
import { MISSION, SITE } from './ward.ts';

const ajv = new Ajv({ strict: false });
for (const [name, text] of Object.entries(jsonSchemas())) ajv.addSchema(JSON.parse(text), name);
const faults = (kind, value) => (ajv.validate(`${kind}.schema.json`, value) ? [] : ajv.errors);

it('has current files in schemas/; `npm run schemas` writes them', () => {
  const files = readdirSync('schemas').map((name) => [name, readFileSync(`schemas/${name}`, 'utf8')]);
  expect(Object.fromEntries(files)).toEqual(jsonSchemas());
});

it.each(['site', 'mission', 'scenario', 'world'])('accepts every example %s', (kind) => {
  const files = readdirSync('examples', { recursive: true }).filter((file) => file.endsWith(`${kind}.yaml`));
  expect(files.length).toBeGreaterThan(2);
  for (const file of files) expect(faults(kind, parse(readFileSync(`examples/${file}`, 'utf8'))), file).toEqual([]);
});

it('finds a misspelt key, also in a mission inside a scenario', () => {
  const scenario = (mission) => ({ site: parse(SITE), mission: parse(mission), events: [] });
  expect(faults('scenario', scenario(MISSION))).toEqual([]);
  expect(faults('scenario', scenario(MISSION.replace('max_uses', 'max_use')))).not.toEqual([]);
  expect(faults('site', parse(SITE.replace('risk: high', 'risk: huge')))).not.toEqual([]);
});
