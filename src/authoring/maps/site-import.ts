import { existsSync } from 'node:fs';
import { basename, dirname, relative, resolve, sep } from 'node:path';
import { isMap, visit, Document as Yaml } from 'yaml';
import { DEFAULT_FRAME } from '../../world/geometry.ts';
import { InputError } from '../../world/input-error.ts';
import { DEFAULT_FOOTPRINT } from '../../world/safety-settings.ts';
import type { Site } from '../../world/site.ts';
import { isObject } from '../../world/strict-json.ts';
import { Document } from '../reader/document.ts';
import { defined } from '../reader/fields.ts';
import { parseSite } from '../site.ts';
import { navGraphStations, routeGraphStations, type Station } from './graphs.ts';
import { readMapFile } from './nav2-map.ts';
import { loadMaps } from './site-maps.ts';
import { siteSources } from './site-sources.ts';

export interface ImportOptions {
  /** Maps, masks and graphs. A map or mask may be given as `frame=path`. */
  readonly files: readonly string[];
  readonly keepOut?: readonly string[];
  readonly speedMask?: readonly string[];
  /** The site file that will hold the text: paths are written relative to it. */
  readonly out: string;
  readonly name?: string;
  readonly maxSpeed?: number;
  readonly footprint?: number;
  readonly radius?: number;
}

type Role = 'map' | 'keep_out_mask' | 'speed_mask';

interface Found {
  readonly grids: Record<Role, Map<string, string>>;
  readonly stations: Station[];
}

const isImage = (file: string): boolean => /\.(pgm|png)$/i.test(file);

/** A mask has the format of a map, so only its name can tell them apart. */
function roleByName(file: string): Role {
  if (/keep[_ -]?out/i.test(basename(file))) return 'keep_out_mask';
  return /(?<![a-z])speed(?![a-z])/i.test(basename(file)) ? 'speed_mask' : 'map';
}

function take({ grids, stations }: Found, given: string, told?: Role): void {
  const framed = existsSync(given) ? null : /^([^=/\\]+)=(.+)$/.exec(given);
  const [, frame = DEFAULT_FRAME, file = given] = framed ?? [];
  const doc = Document.read(file);
  const keys = isObject(doc.value) ? doc.value : {};
  if (told || 'image' in keys) {
    const role = told ?? roleByName(file);
    const other = grids[role].get(frame);
    if (other !== undefined && resolve(other) !== resolve(file)) {
      const advice = 'name the frame of each, as in floor-1=map.yaml, and give masks with --keep-out or --speed-mask';
      throw new InputError({ file, message: `${other} is already the ${role.replaceAll('_', ' ')}: ${advice}` });
    }
    grids[role].set(frame, file);
    return;
  }
  const read = 'features' in keys ? routeGraphStations : 'levels' in keys ? navGraphStations : undefined;
  if (!read)
    throw new InputError({ file, message: 'this is not a Nav2 map, a Nav2 route graph or an Open-RMF nav graph' });
  const found = read(doc);
  if (found.length === 0) throw new InputError({ file, message: 'this graph has no named point' });
  for (const station of found) stations.push(framed ? { ...station, frame } : station);
}

function gather({ files, keepOut = [], speedMask = [] }: ImportOptions): Found {
  const found: Found = { grids: { map: new Map(), keep_out_mask: new Map(), speed_mask: new Map() }, stations: [] };
  const masks = [...keepOut, ...speedMask];
  for (const file of files) if (!isImage(file) && !masks.includes(file)) take(found, file);
  for (const file of keepOut) take(found, file, 'keep_out_mask');
  for (const file of speedMask) take(found, file, 'speed_mask');
  // A shell pattern such as depot* also catches the maps' images.
  const images = Object.values(found.grids).flatMap((grids) =>
    [...grids.values()].map((file) => readMapFile(file).image),
  );
  const stray = files.find((file) => isImage(file) && !images.includes(resolve(file)));
  if (stray) throw new InputError({ file: stray, message: "an image has no scale: give the map's YAML file" });
  return found;
}

function placesOf(stations: readonly Station[], radius: number): Record<string, object> {
  const places: Record<string, object> = {};
  const millimetres = (metres: number): number => Math.round(metres * 1000) / 1000;
  for (const { name, x, y, frame, source } of stations) {
    const place = { x: millimetres(x), y: millimetres(y), radius, ...(frame !== DEFAULT_FRAME && { frame }) };
    const other = places[name];
    if (other && JSON.stringify(other) !== JSON.stringify(place)) source.fail(`another point is also called ${name}`);
    places[name] = place;
  }
  return places;
}

/** The text of a site file for a robot's own maps and graphs, and the site that it reads as. */
export function importSite(options: ImportOptions): { text: string; site: Site } {
  const { files, out, maxSpeed, footprint = DEFAULT_FOOTPRINT, radius = 0.5 } = options;
  const { grids, stations } = gather(options);
  const [mask] = grids.speed_mask.values();
  if (mask !== undefined && maxSpeed === undefined) {
    throw new InputError({
      file: mask,
      message: "a speed mask is in percent of the robot's top speed: add --max-speed",
    });
  }
  const pathsOf = (role: Role): object => {
    const paths = [...grids[role]].map(([frame, file]) => [frame, relative(dirname(out), file).replaceAll(sep, '/')]);
    if (paths.length === 0) return {};
    return paths.length === 1 && grids[role].has(DEFAULT_FRAME)
      ? { [role]: paths[0]?.[1] }
      : { [`${role}s`]: Object.fromEntries(paths) };
  };
  const first = [...grids.map.values(), ...files][0] ?? 'site';
  const yaml = new Yaml({
    name: options.name ?? basename(first).replace(/\.[^.]*$/, ''),
    ...pathsOf('map'),
    places: placesOf(stations, radius),
    safety: defined({ max_speed: maxSpeed, footprint, ...pathsOf('keep_out_mask'), ...pathsOf('speed_mask') }),
  });
  visit(yaml, (_, node) => {
    if (isMap(node) && node.has('radius') && node.has('x')) node.flow = true;
  });
  const chargers = stations.filter(({ charger }) => charger).map(({ name }) => name);
  const hint = chargers.length > 0 ? `  # battery: { min: 0.15, chargers: [${chargers.join(', ')}] }\n` : '';
  const text = yaml.toString({ lineWidth: 0 }) + hint;
  const site = parseSite(text, out);
  // The file is not written unless this passes, so its lines would mean nothing.
  siteSources.delete(site);
  loadMaps(site);
  return { text, site };
}
