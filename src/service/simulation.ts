import { createHash } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { loadMaps } from '../authoring/maps/site-maps.ts';
import { faultsSchema, parseWorld, readWorld } from '../authoring/maps/world-file.ts';
import { Document } from '../authoring/reader/document.ts';
import type { Clock } from '../gate/clock.ts';
import type { Story } from '../simulator/body.ts';
import { Scene } from '../simulator/scene.ts';
import { SimulatedDriver } from '../simulator/simulated-driver.ts';
import { World } from '../simulator/world.ts';
import { pointSchema } from '../world/geometry.ts';
import { InputError } from '../world/input-error.ts';
import { READ_ONCE } from '../world/read-once.ts';
import type { Site } from '../world/site.ts';
import { stateValueSchema } from '../world/state.ts';
import { parseStrictJson } from '../world/strict-json.ts';
import type { WorldSetup } from '../world/world-setup.ts';

export interface SimulationOptions {
  readonly site: Site;
  /** The gate's folder. The robot's story is kept there; without one, it starts afresh. */
  readonly folder?: string;
  /** `sim:[world file][?seed=1&noise=0.1]`. A relative path starts from `folder`. */
  readonly url?: string;
  readonly realTime?: boolean;
  readonly clock?: Clock;
}

const STORY_FILE = 'simulator.json';
/** Milliseconds. A process that is killed forgets at most this much. */
const SAVE_DELAY = 200;

const spot = z.object({ name: z.string().optional(), point: pointSchema.optional(), onto: z.string().optional() });
const savedSchema = z.object({
  version: z.literal(1),
  beginning: z.string(),
  story: z.object({
    ticks: z.int().nonnegative(),
    spot,
    holding: z.string(),
    battery: z.number().min(0).max(1),
    distance: z.number(),
    objects: z.record(z.string(), spot),
    state: z.record(z.string(), stateValueSchema),
    slippery: z.array(z.string()),
  }),
});

function splitUrl(url: string): { file: string; query: string } {
  const [, file = '', query = ''] = /^sim:?(?:\/\/)?([^?]*)\??(.*)$/is.exec(url) ?? [];
  return { file, query };
}

/** The URL with its world file's path made absolute. Without one, `world.yaml` beside the site file is taken. */
export function settleSimulatorUrl(url: string, siteFile: string): string {
  const { file, query } = splitUrl(url);
  const beside = resolve(siteFile, '..', 'world.yaml');
  const world = file ? resolve(file) : existsSync(beside) ? beside : '';
  return `sim:${world}${query && `?${query}`}`;
}

/** The world that a `sim:` URL describes. */
export function setupOf(url: string, site: Site, folder = '.'): WorldSetup {
  const { file, query } = splitUrl(url);
  const settings = Document.of(Object.fromEntries(new URLSearchParams(query)), url);
  settings.parse(faultsSchema);
  return { ...(file && readWorld(resolve(folder, file), site)), ...parseWorld(settings, site) };
}

/** A story goes on only while its beginning is unchanged: after an edit, the robot might stand in a wall. */
function beginningOf({ places, maps }: Site, { start, holding, battery, objects, state, drop }: WorldSetup): string {
  const facts = JSON.stringify([places, Object.keys(maps), start, holding, battery, objects, state, drop]);
  return createHash('sha256').update(facts).digest('base64url');
}

function readStory(file: string, beginning: string): Story | undefined {
  if (!existsSync(file)) return undefined;
  const json = parseStrictJson(readFileSync(file, 'utf8'), Infinity);
  const saved = savedSchema.safeParse(json.ok ? json.value : undefined, READ_ONCE).data;
  if (!saved)
    throw new InputError({ file, message: 'is damaged; delete it to put the simulated robot back at its start' });
  return saved.beginning === beginning ? saved.story : undefined;
}

/** A simulated robot that goes on from where the last command left it. */
export async function openSimulator(options: SimulationOptions): Promise<SimulatedDriver> {
  const { site, folder, url = 'sim:', realTime, clock } = options;
  const setup = setupOf(url, site, folder);
  const scene = new Scene(site, loadMaps(site));
  if (folder === undefined) return new SimulatedDriver(new World(scene, setup), { realTime, clock });

  const file = join(folder, STORY_FILE);
  const beginning = beginningOf(site, setup);
  const world = new World(scene, setup, readStory(file, beginning));
  let timer: NodeJS.Timeout | undefined;
  function save(): void {
    clearTimeout(timer);
    timer = undefined;
    try {
      writeFileSync(`${file}.new`, JSON.stringify({ version: 1, beginning, story: world.story }), { flush: true });
      renameSync(`${file}.new`, file);
    } catch (error) {
      // A full disk must not keep the gate from stopping or closing.
      process.emitWarning(`the simulated robot's position was not saved: ${(error as Error).message}`);
    }
  }
  function onChange(closing: boolean): void {
    if (!closing) timer ??= setTimeout(save, SAVE_DELAY);
    else if (timer) save();
  }
  return new SimulatedDriver(world, { realTime, clock, onChange });
}
