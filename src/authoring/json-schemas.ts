import * as z from 'zod';
import { worldSchema } from './maps/world-file.ts';
import { missionFile } from './mission.ts';
import { scenarioFile } from './scenarios/scenario.ts';
import { siteFile } from './site.ts';

const FILES = { site: siteFile, mission: missionFile, scenario: scenarioFile, world: worldSchema };

/** The text of each file in `schemas/`, by its name. Editors know draft 7 best. */
export function jsonSchemas(): Record<string, string> {
  const entries = Object.entries(FILES).map(([name, schema]) => {
    const generated = z.toJSONSchema(schema, {
      target: 'draft-7',
      io: 'input',
      reused: 'inline',
      override({ jsonSchema }) {
        // A scenario's inline site and mission are described by their own files.
        if (typeof jsonSchema.describedIn !== 'string') return;
        const $ref = jsonSchema.describedIn;
        for (const key of Object.keys(jsonSchema)) delete jsonSchema[key];
        jsonSchema.allOf = [{ $ref }];
      },
    });
    return [`${name}.schema.json`, `${JSON.stringify({ title: `AuthGuard-R ${name} file`, ...generated }, null, 2)}\n`];
  });
  return Object.fromEntries(entries);
}
