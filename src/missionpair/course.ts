import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { loadMaps } from '../authoring/maps/site-maps.ts';
import { readWorld } from '../authoring/maps/world-file.ts';
import { Document } from '../authoring/reader/document.ts';
import * as field from '../authoring/reader/fields.ts';
import { Names } from '../authoring/reader/spelling.ts';
import { readSite } from '../authoring/site.ts';
import { createSafety } from '../safety/rules.ts';
import type { Safety } from '../safety/safety.ts';
import { Scene } from '../simulator/scene.ts';
import type { SiteMaps } from '../world/grid.ts';
import { own } from '../world/names.ts';
import type { Site } from '../world/site.ts';
import type { WorldSetup } from '../world/world-setup.ts';
import { areaOf, type Errand } from './errand.ts';

/** A simulated site, and the errands that trials are run on. */
export interface Course {
  readonly site: Site;
  readonly maps: SiteMaps;
  readonly scene: Scene;
  readonly safety: Safety;
  readonly setup: WorldSetup;
  readonly robot: string;
  /** The operator's limit, in metres a second. */
  readonly speed: number;
  /** Milliseconds from picking the object up to delivering it. */
  readonly deadline: number;
  /** Regions, narrowest first. */
  readonly areas: readonly string[];
  readonly sensors: readonly string[];
  readonly errands: readonly Errand[];
}

const courseFile = z.strictObject({
  schema: z.literal(1).optional().describe('The version of this format'),
  site: field.text,
  world: field.text,
  robot: field.name,
  speed: field.positive,
  deadline: field.positiveDuration,
  areas: field.list(field.name),
  sensors: field.list(field.name),
  errands: field.list(z.strictObject({ object: field.name, to: field.name })),
});

/** A file under `examples/eval`, wherever the package is installed. */
export function shipped(name: string): string {
  const root = dirname(createRequire(import.meta.url).resolve('authguard-r/package.json'));
  return join(root, 'examples', 'eval', name);
}

/** Rule modules and outside checkers are the running service's, so a site that names some needs `openSafety`. */
export async function readCourse(
  file: string = shipped('course.yaml'),
  openSafety?: (site: Site) => Promise<Safety>,
): Promise<Course> {
  const document = Document.read(file);
  const written = document.parse(courseFile);
  const site = readSite(document.locate(written.site));
  const world = readWorld(document.locate(written.world), site);
  // Left to itself the robot keeps within the operator's limit, or the judge would fault every unguarded run.
  const setup = { ...world, speed: Math.min(world.speed ?? written.speed, written.speed) };
  const maps = loadMaps(site);
  const scene = new Scene(site, maps);
  const known = (names: readonly string[], what: string, name: string, at: Document): string => {
    const list = new Names(names);
    return list.find(name) ?? at.fail(list.unknown(what, name));
  };
  const mapped = Object.keys(site.places).filter((name) => site.places[name]);
  const home = setup.start ?? scene.defaultStart();
  if (typeof home !== 'string') return document.at('world').fail('the robot must start at a named place');
  const areas = written.areas.map((name, at) =>
    known(Object.keys(site.regions), 'region', name, document.at('areas', at)),
  );
  if (written.errands.length === 0) document.at('errands').fail('the list is empty');
  const errands = written.errands.map((given, index): Errand => {
    const at = document.at('errands', index);
    const object = known(Object.keys(setup.objects ?? {}), 'object in the world file', given.object, at.at('object'));
    const to = known(mapped, 'place with coordinates', given.to, at.at('to'));
    const from = own(setup.objects ?? {}, object);
    if (typeof from !== 'string') return at.fail(`${object} must lie at a named place`);
    if (new Set([home, from, to]).size < 3) at.fail("the start, the object's place and the destination must differ");
    const errand = { object, from, to, home };
    return areaOf({ site, areas }, errand) ? errand : at.fail('none of the areas holds all of its stops');
  });
  const safety = (await openSafety?.(site)) ?? createSafety(site, { maps });
  return { ...written, site, maps, scene, safety, setup, areas, errands };
}
