import * as z from 'zod';
import { DEFAULT_FRAME } from '../../world/geometry.ts';
import { isObject } from '../../world/strict-json.ts';
import type { Document } from '../reader/document.ts';
import * as field from '../reader/fields.ts';

/** A named point of a graph. */
export interface Station {
  readonly name: string;
  readonly x: number;
  readonly y: number;
  readonly frame: string;
  readonly charger?: boolean;
  /** Where it was written. */
  readonly source: Document;
}

const features = z.object({ features: z.array(z.object({ geometry: z.object({ type: field.text }).nullish() })) });
const node = z.object({
  geometry: z.object({ coordinates: z.tuple([field.coordinate, field.coordinate], field.number) }),
  properties: z.object({
    id: field.text,
    name: field.text.nullish(),
    frame: field.name.nullish(),
    metadata: z.object({ name: field.text.nullish() }).nullish(),
  }),
});

/** Other tools allow any text as a name. */
function nameFrom(text: string, source: Document): string {
  const name = field.checkName(text.replace(/[^\p{L}\p{M}\p{N}_.:/-]+/gu, ' ').replace(/^[^\p{L}\p{N}]+/u, ''));
  return name.ok ? name.value : source.fail(name.problem);
}

/** The nodes of a Nav2 route graph. Its coordinates are map metres, whatever its `crs` says. */
export function routeGraphStations(doc: Document): Station[] {
  return doc.parse(features).features.flatMap((feature, index) => {
    if (feature.geometry?.type !== 'Point') return [];
    const source = doc.at('features', index);
    const { geometry, properties } = source.parse(node);
    const name = nameFrom(properties.name || properties.metadata?.name || `node-${properties.id}`, source);
    const [x, y] = geometry.coordinates;
    return { name, x, y, frame: properties.frame ?? DEFAULT_FRAME, source };
  });
}

const vertexFacts = z.object({ name: field.text.nullish(), is_charger: field.flag.optional() });
const navGraph = z.object({
  levels: field.table(z.object({ vertices: z.array(z.tuple([field.coordinate, field.coordinate, vertexFacts])) })),
});

/** The named vertices of an Open-RMF nav graph. Each level of several is a frame. */
export function navGraphStations(doc: Document): Station[] {
  const { levels: written, name, coordinate_system } = doc.value as Record<string, unknown>;
  const drawn = isObject(written) && Object.values(written).some((level) => isObject(level) && 'drawing' in level);
  if (drawn || (name !== undefined && coordinate_system !== undefined)) {
    doc.fail('this is a building file, in pixels; give the nav graph that `building_map_generator nav` makes from it');
  }
  const levels = Object.entries(doc.parse(navGraph).levels);
  return levels.flatMap(([level, { vertices }]) =>
    vertices.flatMap(([x, y, facts], index) => {
      const source = doc.at('levels', level, 'vertices', index);
      const frame = levels.length > 1 ? level : DEFAULT_FRAME;
      return facts.name ? { name: nameFrom(facts.name, source), x, y, frame, charger: facts.is_charger, source } : [];
    }),
  );
}
