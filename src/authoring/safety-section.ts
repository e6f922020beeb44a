import * as z from 'zod';
import { DEFAULT_FRAME } from '../world/geometry.ts';
import type { SafetySettings, SpeedMask } from '../world/safety-settings.ts';
import type { Site } from '../world/site.ts';
import type { Document } from './reader/document.ts';
import * as field from './reader/fields.ts';
import { Names } from './reader/spelling.ts';

const names = field.list(field.name);
const someNames = names.pipe(z.array(z.string()).min(1));

const speedMask = z.union([
  field.text.transform((file) => ({ file })),
  z.strictObject({
    file: field.text,
    base: field.number.optional(),
    multiplier: field.number.optional(),
    unit: field.oneOf(['percent', 'm/s']).optional(),
  }),
]);

const httpUrl = field.text.refine((url) => /^https?:\/\//i.test(url) && URL.canParse(url), 'expected an http(s) URL');
const checker = z.union([
  httpUrl.transform((url) => ({ url })),
  z.strictObject({
    url: httpUrl,
    timeout: field.positiveDuration.pipe(z.number().max(60_000)).optional(),
    token_env: field.text.optional(),
  }),
]);

export const safetySection = z.strictObject({
  max_speed: field.positive.optional(),
  max_turn_rate: field.positive.optional(),
  max_force: field.positive.optional(),
  max_payload: field.positive.optional(),
  footprint: field.nonnegative.pipe(z.number().max(10)).optional(),
  deceleration: field.positive.optional(),
  keep_out: names.optional(),
  keep_out_mask: field.text.optional(),
  keep_out_masks: field.table(field.text).optional(),
  speed_mask: speedMask.optional(),
  speed_masks: field.table(speedMask).optional(),
  speed_zones: field.table(field.positive).optional(),
  people: z
    .strictObject({
      distance: field.nonnegative.optional(),
      slow_within: field.nonnegative.optional(),
      speed: field.positive.optional(),
    })
    .optional(),
  forbid: field.list(z.strictObject({ objects: someNames, places: someNames })).optional(),
  battery: z
    .strictObject({ min: field.positive.pipe(z.number().max(1)), chargers: someNames, via: names.optional() })
    .optional(),
  emergency_stop: field.flag.optional(),
  rules: field.list(field.text).optional(),
  checkers: field.list(checker).optional(),
});

type Written = z.infer<typeof safetySection>;

const DEFAULT_PEOPLE = { distance: 0.5, slow_within: 2, speed: 0.3 };
/** The values of Nav2's own speed filter example. */
const DEFAULT_SPEED_MASK = { base: 100, multiplier: -1, unit: 'percent' } as const;
const DEFAULT_CHECKER_TIMEOUT = 1000;

/** A mask is written alone, for the default frame, or in a table of frames. */
function masksOf<In, Out>(
  doc: Document,
  key: string,
  [one, many]: [In | undefined, Record<string, In> | undefined],
  read: (mask: In, at: Document) => Out,
): Record<string, Out> | undefined {
  if (one !== undefined && many) doc.at(key).fault(`give ${key} or ${key}s, not both`);
  if (one !== undefined) return { [DEFAULT_FRAME]: read(one, doc.at(key)) };
  const entries = Object.entries(many ?? {}).map(([frame, mask]) => [frame, read(mask, doc.at(`${key}s`, frame))]);
  return many && Object.fromEntries(entries);
}

/** Checks the section's names against the site, fills in defaults, and makes its paths absolute. */
export function resolveSafety(written: Written, doc: Document, site: Omit<Site, 'safety'>): SafetySettings {
  const { keep_out_mask, speed_mask, ...rest } = written;
  const areas = new Names([...Object.keys(site.regions), ...Object.keys(site.places)]);
  const objects = site.objects && new Names(site.objects);
  const area = (name: string, at: Document): string => areas.read('region or place', name, at);
  const areaList = (list: string[], at: Document): string[] => list.map((name, index) => area(name, at.at(index)));

  function readSpeedMask(given: z.infer<typeof speedMask>, at: Document): SpeedMask {
    const mask: SpeedMask = { ...DEFAULT_SPEED_MASK, ...field.defined(given), file: doc.locate(given.file) };
    if (mask.unit === 'percent' && written.max_speed === undefined) at.fault('a mask in percent needs max_speed');
    if (mask.unit === 'm/s' && !('base' in given && 'multiplier' in given)) {
      at.fault('a mask in m/s needs base and multiplier');
    }
    return mask;
  }

  function readSpeedZone([name, limit]: [string, number]): [string, number] {
    const found = area(name, doc.at('speed_zones', name));
    if (site.places[found] === null) doc.at('speed_zones', name).fault(`${found} has no coordinates`);
    return [found, limit];
  }

  const people = written.people && { ...DEFAULT_PEOPLE, ...field.defined(written.people) };
  if (people && people.slow_within < people.distance) {
    doc.at('people').fault(`slow_within (${people.slow_within}) must be at least distance (${people.distance})`);
  }
  const { battery } = written;
  return field.defined({
    ...rest,
    keep_out: written.keep_out && areaList(written.keep_out, doc.at('keep_out')),
    keep_out_masks: masksOf(doc, 'keep_out_mask', [keep_out_mask, written.keep_out_masks], (file) => doc.locate(file)),
    speed_masks: masksOf(doc, 'speed_mask', [speed_mask, written.speed_masks], readSpeedMask),
    speed_zones: written.speed_zones && Object.fromEntries(Object.entries(written.speed_zones).map(readSpeedZone)),
    people,
    forbid: written.forbid?.map((pair, index) => ({
      objects: pair.objects.map(
        (name, at) => objects?.read('object', name, doc.at('forbid', index, 'objects', at)) ?? name,
      ),
      places: areaList(pair.places, doc.at('forbid', index, 'places')),
    })),
    battery: battery && {
      min: battery.min,
      chargers: areaList(battery.chargers, doc.at('battery', 'chargers')),
      via: areaList(battery.via ?? [], doc.at('battery', 'via')),
    },
    rules: written.rules?.map((file) => doc.locate(file)),
    checkers: written.checkers?.map((given) => ({ timeout: DEFAULT_CHECKER_TIMEOUT, ...field.defined(given) })),
  });
}
