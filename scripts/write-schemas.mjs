import { mkdirSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'rolldown';

const file = resolve('.cache/json-schemas.mjs');
await build({ input: 'src/authoring/json-schemas.ts', platform: 'node', external: ['zod', 'yaml'], output: { file } });
const { jsonSchemas } = await import(pathToFileURL(file).href);
mkdirSync('schemas', { recursive: true });
for (const [name, text] of Object.entries(jsonSchemas())) writeFileSync(`schemas/${name}`, text);
