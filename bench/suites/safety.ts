import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadMaps } from '../../src/authoring/maps/site-maps.ts';
import { parseSite } from '../../src/authoring/site.ts';
import { fill } from '../../src/mission/fill.ts';
import { policyOf } from '../../src/mission/policy.ts';
import { createSafety } from '../../src/safety/rules.ts';
import type { Action, FilledAction } from '../../src/world/action.ts';
import { AreaIndex } from '../../src/world/area-index.ts';
import type { Point } from '../../src/world/geometry.ts';
import type { Site } from '../../src/world/site.ts';
import { type Bench, type Runner, race } from '../measure.ts';

/** So many different inputs that a large map cannot sit in the nearest caches. */
const INPUTS = 2 ** 14;
const RESOLUTION = 0.05;

/** A square map with the same density of boxes whatever its size. */
function writeMap(bench: Bench, side: number): string {
  const pixels = Buffer.alloc(side * side, 254);
  for (let box = 0; box < (side * side) / 8000; box++) {
    const [left, top] = [0, 0].map(() => Math.floor(bench.random() * (side - 20))) as [number, number];
    for (let row = top; row < top + 20; row++) pixels.fill(0, row * side + left, row * side + left + 20);
  }
  const file = join(bench.scratch, `map-${side}`);
  writeFileSync(`${file}.pgm`, Buffer.concat([Buffer.from(`P5 ${side} ${side} 255\n`), pixels]));
  const map = {
    image: `${file}.pgm`,
    resolution: RESOLUTION,
    origin: [0, 0, 0],
    occupied_thresh: 0.65,
    free_thresh: 0.2,
  };
  writeFileSync(`${file}.yaml`, JSON.stringify(map));
  return `${file}.yaml`;
}

/** Checks actions from random poses to random goals, anywhere in a square of `metres`. */
function checker(bench: Bench, site: Site, metres: number, actionTo: (goal: Point) => Action): Runner {
  const safety = createSafety(site, { maps: loadMaps(site) });
  const point = (): Point => ({ x: bench.random() * metres, y: bench.random() * metres, yaw: bench.random() * 6 });
  const inputs = Array.from({ length: INPUTS }, () => {
    const state = { pose: point(), speed: 0 };
    return { state, action: fill(policyOf(site), actionTo(point()), state) as FilledAction };
  });
  const refused = inputs.filter(({ action, state }) => safety.check(action, state)).length;
  if (refused === 0 || refused === INPUTS) throw new Error(`${refused} of ${INPUTS} inputs were refused`);
  let next = 0;
  return (count) => {
    let hazards = 0;
    for (let turn = 0; turn < count; turn++) {
      const { action, state } = inputs[next++ % INPUTS] as (typeof inputs)[number];
      if (safety.check(action, state)) hazards++;
    }
    return hazards;
  };
}

const navigate = (to: Point): Action => ({ action: 'navigate', args: { to, speed: 0.5 } });
const drive = ({ yaw = 0 }: Point): Action => ({ action: 'drive', args: { speed: 0.5, turn_rate: yaw / 6 - 0.5 } });

async function mapSizes(bench: Bench): Promise<void> {
  const siteOf = (side: number): Site =>
    parseSite({ name: 'map', map: writeMap(bench, side), safety: { max_speed: 1 } });
  const [small, large] = [siteOf(400), siteOf(4000)];
  const start = performance.now();
  createSafety(large, { maps: loadMaps(large) });
  bench.figure('loading a 4,000 x 4,000 map', performance.now() - start, 'ms');
  for (const [name, actionTo] of Object.entries({ navigate, drive })) {
    const sides = {
      small: checker(bench, small, 400 * RESOLUTION, actionTo),
      large: checker(bench, large, 4000 * RESOLUTION, actionTo),
    };
    const timings = await race(sides, { batch: 256 });
    bench.time(`${name} on a 400 x 400 map`, timings.small);
    bench.time(`${name} on a 4,000 x 4,000 map`, timings.large);
    bench.goal(`${name}: the large map against the small`, timings.large.p50 / timings.small.p50, { atMost: 2 });
  }
}

/** One keep-out square in each plot of 8 m. */
function regionSite(bench: Bench, across: number): Site {
  const squares = Array.from({ length: across * across }, (_, index) => {
    const [x, y] = [(index % across) * 8 + 5 * bench.random(), Math.floor(index / across) * 8 + 5 * bench.random()];
    return [
      `zone-${index}`,
      {
        polygon: [
          [x, y],
          [x + 3, y],
          [x + 3, y + 3],
          [x, y + 3],
        ],
      },
    ] as const;
  });
  return parseSite({
    name: 'regions',
    regions: Object.fromEntries(squares),
    safety: { keep_out: squares.map(([name]) => name) },
  });
}

function finder(bench: Bench, site: Site, metres: number): Runner {
  const index = new AreaIndex(Object.values(site.regions));
  const points = Array.from({ length: INPUTS }, () => ({ x: bench.random() * metres, y: bench.random() * metres }));
  let next = 0;
  return (count) => {
    let inside = 0;
    for (let turn = 0; turn < count; turn++) if (index.holds(points[next++ % INPUTS] as Point)) inside++;
    return inside;
  };
}

async function regionCounts(bench: Bench): Promise<void> {
  const [few, many] = [regionSite(bench, 3), regionSite(bench, 32)];
  const finders = { few: finder(bench, few, 24), many: finder(bench, many, 256), near: finder(bench, many, 24) };
  const found = await race(finders, { batch: 256 });
  bench.time('a point in 9 regions', found.few);
  bench.time('a point in 1,024 regions', found.many);
  bench.goal('1,024 regions against 9', found.many.p50 / found.few.p50, { atMost: 1.5 });
  // Points all over a large site miss the processor's caches. One robot's poses do not.
  bench.figure('the same, with points from an area as small as the 9 cover', found.near.p50 / found.few.p50, 'x');
  const sides = { few: checker(bench, few, 24, navigate), many: checker(bench, many, 256, navigate) };
  const checked = await race(sides, { batch: 256 });
  bench.time('navigate among 9 keep-out regions', checked.few);
  bench.time('navigate among 1,024 keep-out regions', checked.many);
}

async function plain(bench: Bench): Promise<void> {
  const site = parseSite({ name: 'plain', safety: { max_speed: 0.9 } });
  const limit = checker(bench, site, 1, (to) => ({ action: 'navigate', args: { to, speed: to.x } }));
  bench.time('a speed limit alone', (await race({ limit }, { batch: 1024 })).limit);
}

export default async function safety(bench: Bench): Promise<void> {
  await plain(bench);
  await mapSizes(bench);
  await regionCounts(bench);
}
