import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import type { Action } from '../../../src/world/action.ts';
import type { Bench } from '../../measure.ts';

export const ROBOT = 'robot-1';
/** An action that the robot never ends, so that its outcome is soon unknown. */
export const JAM = 'jam';
const RESOLUTION = 0.05;
/** Cells along the side of the square that holds one place and one shelf. */
const SQUARE = 100;

export interface Inputs {
  readonly folder: string;
  /** How many places, objects and steps there are. A plan has half as many actions, and the log 100 times the records. */
  readonly size: number;
  readonly places: Readonly<Record<string, { x: number; y: number }>>;
  /** The mission's first steps, with the trips between them. */
  readonly plan: readonly Action[];
  /** A place that the mission does not grant. */
  readonly forbidden: string;
  /** A trip there. */
  readonly denied: Action;
}

/** Writes a depot with its map, a mission of errands, and a plan and a scenario for it. All grow in step with `size`. */
export function generate(bench: Bench, size: number): Inputs {
  const folder = join(bench.scratch, `${size}`);
  const write = (file: string, content: string | Buffer | object): void =>
    writeFileSync(
      join(folder, file),
      content instanceof Buffer || typeof content === 'string' ? content : yaml(content),
    );
  const below = (count: number): number => Math.floor(bench.random() * count);
  const names = (kind: string): string[] =>
    Array.from({ length: size }, (_, index) => `${kind}-${below(1e4)}x${index}`);
  const columns = Math.ceil(Math.sqrt(size));
  const metres = (square: number): number => (square * SQUARE + 40 + below(20)) / (1 / RESOLUTION);
  const [objects, [forbidden = '', ...bays]] = [names('part'), names('bay').slice(1)];
  const granted = ['dock', ...bays];
  const places = Object.fromEntries(
    [...granted, forbidden].map((name, at) => [name, { x: metres(at % columns), y: metres(Math.floor(at / columns)) }]),
  );
  const side = columns * SQUARE * RESOLUTION;
  const site = {
    name: 'depot',
    map: 'map.yaml',
    places,
    regions: {
      floor: {
        polygon: [
          [0, 0],
          [side, 0],
          [side, side],
          [0, side],
        ],
      },
    },
    objects,
    actions: { open_door: { args: { door: 'name' }, risk: 'high' }, [JAM]: { args: {}, timeout: '5ms' } },
    approvals: { high: { need: 1, of: ['supervisor'] } },
    tolerance: { stale: '1h' },
    safety: { max_speed: 1 },
  };

  const errands = objects.slice(0, size / 2).map((object) => {
    const from = below(bays.length);
    return { object, from: bays[from], to: bays[(from + 1 + below(bays.length - 1)) % bays.length] };
  });
  const steps = errands.flatMap(({ object, from, to }) => [
    { id: `fetch-${object}`, action: 'pick', args: { object }, when: { at: from } },
    { id: `deliver-${object}`, action: 'place', args: { object }, when: { at: to } },
  ]);
  const allow = [
    { action: 'navigate', args: { to: granted } },
    { action: 'wait', args: { seconds: { max: 600 } }, max_uses: 1e6 },
    { action: 'open_door', args: { door: 'front' } },
    { action: 'drive' },
    { action: JAM },
    { action: 'speak', args: { text: { from: ['operator'] } } },
  ];
  const mission = {
    name: 'shift',
    robot: ROBOT,
    valid_for: '8h',
    stay_within: 'floor',
    limits: { speed: 0.6, turn_rate: 1 },
    steps,
    allow,
  };
  const plan = steps
    .flatMap(({ action, args, when }) => [
      { action: 'navigate', args: { to: when.at } },
      { action, args },
    ])
    .slice(0, size / 2) as Action[];
  const events = plan.flatMap((propose) => [
    { propose, expect: 'allow' },
    ...(propose.args.to ? [{ state: { at: propose.args.to } }] : []),
  ]);
  const nodes = Object.entries(places).map(([name, { x, y }], id) => ({
    type: 'Feature',
    properties: { id, name },
    geometry: { type: 'Point', coordinates: [x, y] },
  }));

  mkdirSync(folder);
  write('map.pgm', shelves(columns, below));
  write('map.yaml', {
    image: 'map.pgm',
    resolution: RESOLUTION,
    origin: [0, 0, 0],
    negate: 0,
    occupied_thresh: 0.65,
    free_thresh: 0.196,
  });
  write('graph.geojson', JSON.stringify({ type: 'FeatureCollection', features: nodes }));
  write('site.yaml', site);
  write('robot.yaml', { reports: ['pose'] });
  write('vda5050.yaml', { username: 'authguard' });
  write('mission.yaml', mission);
  write('wider.yaml', { ...mission, allow: [...allow, { action: 'navigate', args: { to: forbidden } }] });
  write('plan.jsonl', plan.map((action) => JSON.stringify(action)).join('\n'));
  write('plan.py', plan.map(({ action, args }) => `${action}("${Object.values(args)}")`).join('\n'));
  write('scenario.yaml', {
    name: 'errands',
    site: 'site.yaml',
    mission: 'mission.yaml',
    state: { at: 'dock' },
    events,
  });
  return { folder, size, places, plan, forbidden, denied: { action: 'navigate', args: { to: forbidden } } };
}

const yaml = (value: object): string => stringify(value, { aliasDuplicateObjects: false });

/** A PGM image with a shelf along one edge of each square. */
function shelves(columns: number, below: (count: number) => number): Buffer {
  const width = columns * SQUARE;
  const cells = Buffer.alloc(width * width, 254);
  for (let square = 0; square < columns * columns; square++) {
    const corner = Math.floor(square / columns) * SQUARE * width + (square % columns) * SQUARE;
    const length = 20 + below(40);
    for (let row = 0; row < 10; row++) cells.fill(0, corner + row * width, corner + row * width + length);
  }
  return Buffer.concat([Buffer.from(`P5\n${width} ${width}\n255\n`), cells]);
}
