import { centreOf, frameOf } from '../../world/geometry.ts';
import { type Grid, OCCUPIED, type SiteMaps, UNKNOWN, valueAt } from '../../world/grid.ts';
import { InputError, type Problem } from '../../world/input-error.ts';
import type { Site } from '../../world/site.ts';
import { readMap, readMapFile } from './nav2-map.ts';
import { siteSources } from './site-sources.ts';

type Paths = Readonly<Record<string, string>>;

function pathsOf({ maps, safety }: Site): Record<keyof SiteMaps, Paths> {
  const speed = Object.entries(safety.speed_masks ?? {}).map(([frame, { file }]) => [frame, file]);
  return { occupancy: maps, keepOut: safety.keep_out_masks ?? {}, speed: Object.fromEntries(speed) };
}

/** Every file that the site names: maps, masks, their images, and rule modules. */
export function filesOfSite(site: Site): string[] {
  const maps = Object.values(pathsOf(site)).flatMap((paths) => Object.values(paths));
  return [...new Set([...maps.flatMap((file) => [file, readMapFile(file).image]), ...(site.safety.rules ?? [])])];
}

/** A place with a height, such as a shelf or a bench, may stand on occupied cells. */
function misplaced(site: Site, occupancy: Readonly<Record<string, Grid>>): Problem[] {
  return Object.entries(site.places).flatMap(([name, place]) => {
    const grid = place && !place.z ? occupancy[frameOf(place)] : undefined;
    const value = place && grid && valueAt(grid, centreOf(place));
    if (!place || (value !== OCCUPIED && value !== UNKNOWN)) return [];
    const where = value === OCCUPIED ? 'inside a wall' : 'outside the known part';
    const written = siteSources.get(site)?.at('places', name);
    const message = `the place ${name} at (${place.x}, ${place.y}) is ${where} of ${site.maps[frameOf(place)]}`;
    return { file: written?.file, line: written?.line, message };
  });
}

const loaded = new WeakMap<Site, SiteMaps>();

/** Reads the site's maps and masks, once for each `Site` object. Refuses a place that lies inside a wall. */
export function loadMaps(site: Site): SiteMaps {
  const known = loaded.get(site);
  if (known) return known;
  const read = (paths: Paths): Record<string, Grid> =>
    Object.fromEntries(Object.entries(paths).map(([frame, file]) => [frame, readMap(file)]));
  const paths = pathsOf(site);
  const maps = { occupancy: read(paths.occupancy), keepOut: read(paths.keepOut), speed: read(paths.speed) };
  const problems = misplaced(site, maps.occupancy);
  if (problems.length > 0) throw new InputError(problems.slice(0, 20));
  loaded.set(site, maps);
  return maps;
}
