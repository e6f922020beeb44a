import * as z from 'zod';
import { type Circle, DEFAULT_FRAME } from '../world/geometry.ts';
import { quote } from '../world/names.ts';
import { DEFAULT_TOLERANCE, type Grant, type Site } from '../world/site.ts';
import { actionTypeField, resolveActionTypes } from './action-types.ts';
import { placeField, regionField } from './areas.ts';
import { checkTemplates, type Templates, templateField } from './drafting/templates.ts';
import { approvalsField, GrantReader, grantField } from './grants.ts';
import { siteSources } from './maps/site-sources.ts';
import { Document, type Source } from './reader/document.ts';
import * as field from './reader/fields.ts';
import { resolveSafety, safetySection } from './safety-section.ts';
import { Values } from './values.ts';

export const siteFile = z.strictObject({
  $schema: z.string().optional(),
  schema: z.literal(1).optional().describe('The version of this format'),
  name: field.title,
  map: field.text.optional().describe('A Nav2 map file'),
  maps: field.table(field.text).optional().describe('A Nav2 map file for each frame'),
  places: z
    .union([z.array(field.name), field.table(placeField.nullable())])
    .optional()
    .describe('Named places with coordinates, or a list of names'),
  regions: field.table(regionField).optional().describe('Named polygons or circles'),
  objects: z
    .union([z.array(field.name), field.table(field.table(field.scalar).nullable())])
    .optional()
    .describe('A list of names, or a map with facts such as mass. Without it, any name may be an object'),
  actions: field
    .table(actionTypeField)
    .optional()
    .describe('Action types, added to the built-in ones or replacing them'),
  approvals: approvalsField.optional().describe('Who must approve each risk class. A mission may only ask for more'),
  emergency: z.array(grantField).max(1000).optional().describe('Grants that need no mission. Each must have a guard'),
  tolerance: z
    .strictObject({
      position: field.nonnegative.optional(),
      speed: field.nonnegative.optional(),
      for: field.duration.optional(),
      stale: field.positiveDuration.optional(),
    })
    .optional()
    .describe('How far measurements may be off'),
  templates: field.table(templateField).optional().describe('More tasks for `authguard mission draft`'),
  safety: safetySection.optional().describe('Rules that hold under every mission'),
});

type Written = z.infer<typeof siteFile>;

export function readSite(path: string): Site {
  return parseSite(Document.read(path));
}

/** `file` names the source in messages, and is what map paths are relative to. */
export function parseSite(source: Source, file?: string): Site {
  const document = Document.of(source, file);
  const written = document.parse(siteFile);
  checkTemplates(written.templates ?? {}, document.at('templates'));
  const things = thingsOf(written, document);
  const actions = resolveActionTypes(written.actions ?? {}, new Values(things), document.at('actions'));
  document.finish();
  const site: Omit<Site, 'safety'> = {
    name: written.name,
    maps: mapsOf(written, document),
    ...things,
    actions,
    approvals: field.defined(written.approvals ?? {}),
    emergency: emergencyOf(written, new GrantReader({ ...things, actions }, {}), document.at('emergency')),
    tolerance: { ...DEFAULT_TOLERANCE, ...field.defined(written.tolerance ?? {}) },
  };
  const safety = resolveSafety(written.safety ?? {}, document.at('safety'), site);
  document.finish();
  const read = { ...site, safety };
  siteSources.set(read, document);
  return read;
}

/** Templates only help to write a mission, so they are no part of the `Site` that a gate holds. */
export function parseTemplates(source: Source, file?: string): Templates {
  return Document.of(source, file).parse(siteFile).templates ?? {};
}

/** A list of names, as a map with nothing known about each. */
function asTable<T>(written: string[] | Record<string, T | null>): Record<string, T | null> {
  return Array.isArray(written) ? Object.fromEntries(written.map((name) => [name, null])) : written;
}

function thingsOf(written: Written, document: Document): Pick<Site, 'places' | 'regions' | 'objects' | 'facts'> {
  const places = asTable<Circle>(written.places ?? {});
  const regions = written.regions ?? {};
  for (const name of Object.keys(regions)) {
    if (Object.hasOwn(places, name)) document.at('regions', name).fault(`${quote(name)} is also a place`);
  }
  if (!written.objects) return { places, regions, facts: {} };

  const objects = asTable(written.objects);
  if (Object.hasOwn(objects, 'none')) document.at('objects', 'none').fault('"none" is what an empty hand holds');
  const facts: Record<string, Site['facts'][string]> = {};
  for (const [name, known] of Object.entries(objects)) {
    if (!known) continue;
    facts[name] =
      known.mass === undefined
        ? known
        : { ...known, mass: document.at('objects', name, 'mass').parse(field.nonnegative) };
  }
  return { places, regions, objects: Object.keys(objects), facts };
}

function mapsOf({ map, maps = {} }: Written, document: Document): Site['maps'] {
  if (map !== undefined && !field.isEmpty(maps)) document.at('map').fault('give "map" or "maps", not both');
  const paths = Object.entries(map === undefined ? maps : { [DEFAULT_FRAME]: map });
  return Object.fromEntries(paths.map(([frame, path]) => [frame, document.locate(path)]));
}

function emergencyOf({ emergency = [] }: Written, reader: GrantReader, where: Document): Grant[] {
  return emergency.map((written, index) => {
    const grant = reader.read(written, where.at(index));
    if (field.isEmpty(written.when) && field.isEmpty(written.while)) {
      where.at(index).fault('an emergency grant needs no mission, so it must have a "when" or "while" guard');
    }
    return grant;
  });
}
