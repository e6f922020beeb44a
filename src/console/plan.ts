import { loadMaps } from '../authoring/maps/site-maps.ts';
import { outlineOf } from '../drawing/grid-outline.ts';
import type { Mission } from '../mission/mission.ts';
import { type Area, boxOf, frameOf } from '../world/geometry.ts';
import { cornersOf, FREE, type Grid, OCCUPIED } from '../world/grid.ts';
import { own } from '../world/names.ts';
import type { Site } from '../world/site.ts';
import type { Box, Floor, Plan, Zone } from './wire.ts';

function layerOf(kind: string, grid: Grid | undefined, wanted: (value: number) => boolean): Floor['layers'] {
  if (!grid) return [];
  const [x, y, yaw] = grid.origin;
  const transform = `translate(${x} ${y}) rotate(${(yaw * 180) / Math.PI}) scale(${grid.resolution})`;
  const path = outlineOf(grid, wanted);
  return path ? [{ kind, path, transform }] : [];
}

/** Tracing a large map takes a while, so it is done once. */
const traced = new WeakMap<Site, Map<string, Floor['layers']>>();

function layersOf(site: Site, frame: string): Floor['layers'] {
  const { occupancy = {}, keepOut = {}, speed = {} } = loadMaps(site);
  const known = traced.get(site) ?? new Map<string, Floor['layers']>();
  const layers = known.get(frame) ?? [
    ...layerOf('floor', own(occupancy, frame), (value) => value >= FREE),
    ...layerOf('slow', own(speed, frame), (value) => value > FREE && value < OCCUPIED),
    ...layerOf('keep-out', own(keepOut, frame), (value) => value === OCCUPIED),
    ...layerOf('wall', own(occupancy, frame), (value) => value === OCCUPIED),
  ];
  traced.set(site, known.set(frame, layers));
  return layers;
}

/** The values that grants allow for arguments that are places. Names under `not` stay wrapped, so they do not count. */
function goalsOf({ steps, allow, actions }: Mission): unknown[] {
  return [...steps, ...allow].flatMap(({ action, args }) =>
    Object.entries(args).flatMap(([name, allowed]) => (actions[action]?.args[name]?.type === 'place' ? allowed : [])),
  );
}

/** What a mission grants is drawn from its token, since that is what the gate enforces. */
function zonesOf(site: Site, mission: Mission | undefined): (Zone & { readonly shape: Area })[] {
  const named = (areas: Readonly<Record<string, Area | null>>, kindOf: (name: string) => Zone['kind']) =>
    Object.entries(areas).flatMap(([name, shape]) =>
      shape ? [{ name, shape, box: boxOf(shape), kind: kindOf(name) }] : [],
    );
  const ruled = (name: string): Zone['kind'] | undefined => {
    if (site.safety.keep_out?.includes(name)) return 'keep-out';
    if (mission?.stay_within?.includes(name)) return 'granted';
    return own(site.safety.speed_zones ?? {}, name) === undefined ? undefined : 'slow';
  };
  const goals = new Set(mission && goalsOf(mission));
  return [
    ...named({ ...site.regions, ...mission?.regions }, (name) => ruled(name) ?? 'region'),
    ...named(
      { ...site.places, ...mission?.places },
      (name) => ruled(name) ?? (goals.has(name) ? 'granted-place' : 'place'),
    ),
  ];
}

export function planOf(site: Site, mission: Mission | undefined): Plan {
  const { occupancy = {} } = loadMaps(site);
  const all = zonesOf(site, mission);
  const frames = new Set([...Object.keys(occupancy), ...all.map(({ shape }) => frameOf(shape))]);
  const floors = [...frames].map((frame): Floor => {
    const grid = own(occupancy, frame);
    const zones = all.filter(({ shape }) => frameOf(shape) === frame);
    const boxes = [
      ...zones.map(({ box }) => box),
      ...(grid ? cornersOf(grid) : []).map(({ x, y }): Box => [x, y, x, y]),
    ];
    const box = boxes.reduce((a, b) => [
      Math.min(a[0], b[0]),
      Math.min(a[1], b[1]),
      Math.max(a[2], b[2]),
      Math.max(a[3], b[3]),
    ]);
    return { frame, box, layers: layersOf(site, frame), zones };
  });
  return { floors, names: Object.keys(site.places).filter((name) => !site.places[name]) };
}
