import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Command } from 'commander';
import type { ImportOptions } from '../../authoring/maps/site-import.ts';
import { InputError } from '../../world/input-error.ts';
import type { Site } from '../../world/site.ts';
import { drawingFile } from '../drawing-file.ts';
import { positiveNumber, repeated } from '../option-values.ts';
import { type JsonOption, report } from '../output.ts';

export default function addSite(program: Command): void {
  const site = program.command('site').description("make a site file from a robot's maps, check it and draw it");

  site
    .command('import')
    .description('write a site file from Nav2 maps, masks and route graphs, and Open-RMF nav graphs')
    .argument('<files...>', 'map YAML files and graphs; for several floors, FRAME=FILE')
    .option('--keep-out <file>', 'a keep-out mask, if its name does not hold "keepout"', repeated)
    .option('--speed-mask <file>', 'a speed mask, if its name does not hold "speed"', repeated)
    .option('--max-speed <m/s>', "the robot's top speed, which a speed mask needs", positiveNumber)
    .option('--footprint <m>', 'the radius of a circle that holds the robot (default: 0.2)', positiveNumber)
    .option('--radius <m>', 'how near a place counts as being there (default: 0.5)', positiveNumber)
    .option('--name <name>', "the site's name (default: the map's)")
    .option('--out <file>', 'the site file to write', 'site.yaml')
    .option('--force', 'overwrite it if it exists')
    .option('--json', 'print JSON')
    .addHelpText('after', '\nExample:\n  authguard site import depot.yaml depot_keepout.yaml depot_graph.geojson')
    .action(runImport);

  site
    .command('show')
    .description('check a site with its maps, list its safety rules, and draw it as SVG')
    .argument('[site]', 'the site file', 'site.yaml')
    .option('--mission <file>', 'a mission file: its stay_within is drawn as granted')
    .option('--out <file>', 'the SVG file to write; without it, the drawing goes to a pipe or a redirect')
    .option('--json', 'print JSON')
    .addHelpText('after', '\nExample:\n  authguard site show site.yaml --mission mission.yaml --out site.svg')
    .action(show);
}

async function summaryOf(site: Site): Promise<{ value: object; text: string }> {
  const { openSafety } = await import('../../service/safety.ts');
  const { loadMaps } = await import('../../authoring/maps/site-maps.ts');
  const { unsafePlaces } = await import('../../safety/obstacles.ts');
  const { Terrain } = await import('../../world/terrain.ts');
  const { rules } = await openSafety(site);
  const unsafe = unsafePlaces(new Terrain(site, loadMaps(site)));
  const maps = Object.entries(loadMaps(site).occupancy ?? {}).map(([frame, { width, height, resolution }]) => {
    return { frame, file: site.maps[frame], width, height, resolution };
  });
  const lists = { places: Object.keys(site.places), regions: Object.keys(site.regions), safety: rules };
  const row = (key: string, text: string): string => `  ${key.padEnd(8)} ${text}`;
  const listed = (names: readonly string[]): string =>
    names.slice(0, 12).join(', ') + (names.length > 12 ? `, and ${names.length - 12} more` : '') || 'none';
  const lines = [
    site.name,
    ...maps.map(({ frame, width, height, resolution }) =>
      row('map', `${width} x ${height} cells of ${resolution} m${maps.length > 1 ? ` (${frame})` : ''}`),
    ),
    ...Object.entries(lists).map(([key, names]) => row(key, listed(names))),
    ...(rules.length === 0 ? [row('', 'A real robot needs a safety rule, such as max_speed.')] : []),
    ...Object.values(unsafe)
      .slice(0, 12)
      .map((why) => row('no goal', why)),
  ];
  return { value: { name: site.name, maps, ...lists, unsafe_places: unsafe }, text: lines.join('\n') };
}

async function runImport(
  files: string[],
  options: Omit<ImportOptions, 'files'> & JsonOption & { force?: true },
): Promise<void> {
  const { out, force } = options;
  if (existsSync(out) && !force)
    throw new InputError({ file: out, message: 'it exists; choose another --out, or add --force' });
  const { importSite } = await import('../../authoring/maps/site-import.ts');
  const { text, site } = importSite({ ...options, files });
  const summary = await summaryOf(site);
  mkdirSync(dirname(out), { recursive: true });
  writeFileSync(out, text);
  report(
    options,
    { ...summary.value, out },
    `${summary.text}\nWrote ${out}. Draw it with: authguard site show ${out} --out site.svg`,
  );
}

async function show(file: string, options: JsonOption & { mission?: string; out?: string }): Promise<void> {
  const { readSite } = await import('../../authoring/site.ts');
  const { readMission } = await import('../../authoring/mission.ts');
  const { loadMaps } = await import('../../authoring/maps/site-maps.ts');
  const { drawSite } = await import('../../drawing/drawing.ts');
  const { mission, out, json } = options;
  const write = out === undefined ? undefined : drawingFile(out);
  const site = readSite(file);
  const summary = await summaryOf(site);
  const granted = mission === undefined ? undefined : readMission(mission, site).stay_within;
  const svg = drawSite({ site, maps: loadMaps(site), granted });
  write?.(svg);
  if (out === undefined && !json && !process.stdout.isTTY) process.stdout.write(svg);
  else
    report(
      options,
      { ...summary.value, out },
      `${summary.text}\n${out ? `Wrote ${out}` : 'Add --out site.svg to draw it.'}`,
    );
}
