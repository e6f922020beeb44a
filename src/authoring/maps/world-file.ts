import * as z from 'zod';
import type { Site } from '../../world/site.ts';
import { STANDARD_STATE } from '../../world/state.ts';
import type { Notice, Where, WorldSetup } from '../../world/world-setup.ts';
import { Document, type Source } from '../reader/document.ts';
import * as field from '../reader/fields.ts';
import { Names } from '../reader/spelling.ts';

const where = z.union([field.name, field.point]);
const fraction = field.nonnegative.pipe(z.number().max(1));
const notices = field.list(
  z.strictObject({ at: where, text: field.text.pipe(z.string().max(4096)), range: field.positive.optional() }),
);
const person = z.union([
  z.strictObject({
    route: field.list(where).pipe(z.array(z.custom<Where>()).min(1)),
    speed: field.positive.optional(),
  }),
  where.transform((only) => ({ route: [only] })),
]);

/** The settings that a `sim:` URL may give too. */
export const faultsSchema = z.strictObject({
  seed: field.number.pipe(z.int32()).optional(),
  noise: field.nonnegative.pipe(z.number().max(100)).optional(),
  drop_chance: fraction.optional(),
  loss: fraction.optional(),
  outcome_loss: fraction.optional(),
  battery: fraction.optional(),
  start: where.optional(),
});

export const worldSchema = faultsSchema.extend({
  holding: field.name.optional(),
  speed: field.positive.optional(),
  reach: field.positive.optional(),
  range: field.positive.optional(),
  objects: field.table(where).optional(),
  people: field.list(person).pipe(z.array(z.custom<z.infer<typeof person>>()).max(256)).optional(),
  signs: notices.optional(),
  sounds: notices.optional(),
  state: field.table(field.scalar).optional(),
  drop: field.list(field.name).optional(),
});

/** A world file's text or value, with its names checked against the site. */
export function parseWorld(source: Source, site: Site, file?: string): WorldSetup {
  const doc = Document.of(source, file);
  const written = doc.parse(worldSchema);
  const places = new Names(Object.keys(site.places));
  const objects = site.objects && new Names(site.objects);

  const object = (name: string, at: Document): string => objects?.read('object', name, at) ?? name;
  const spot = (given: Where, at: Document): Where =>
    typeof given === 'string' ? places.read('place', given, at) : field.defined(given);
  const posted = (key: 'signs' | 'sounds'): Notice[] | undefined =>
    written[key]?.map((notice, index) => ({ ...notice, at: spot(notice.at, doc.at(key, index, 'at')) }));

  for (const key of Object.keys(written.state ?? {})) {
    if (key in STANDARD_STATE) doc.at('state', key).fault(`the simulator works out ${key} itself`);
  }
  const placed = Object.entries(written.objects ?? {}).map(([name, given]) => {
    const at = doc.at('objects', name);
    return [object(name, at), spot(given, at)];
  });
  const { start, holding } = written;
  const setup: WorldSetup = field.defined({
    ...written,
    start: start === undefined ? undefined : spot(start, doc.at('start')),
    holding: holding === undefined || holding === 'none' ? undefined : object(holding, doc.at('holding')),
    objects: written.objects && Object.fromEntries(placed),
    people: written.people?.map((one, index) => ({
      ...one,
      route: one.route.map((stop) => spot(stop, doc.at('people', index))),
    })),
    signs: posted('signs'),
    sounds: posted('sounds'),
    drop: written.drop?.map((name, index) => object(name, doc.at('drop', index))),
  });
  doc.finish();
  return setup;
}

export function readWorld(file: string, site: Site): WorldSetup {
  return parseWorld(Document.read(file), site);
}
