import { mkdirSync, writeFileSync } from 'node:fs';
import { jsonSchemas } from '../src/authoring/json-schemas.ts';

mkdirSync('schemas', { recursive: true });
for (const [name, text] of Object.entries(jsonSchemas())) writeFileSync(`schemas/${name}`, text);
