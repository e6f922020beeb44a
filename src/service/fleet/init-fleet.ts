import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, isAbsolute, join, resolve } from 'node:path';
import { stringify } from 'yaml';
import { InputError } from '../../world/input-error.ts';
import { quote } from '../../world/names.ts';
import { GateFolder } from '../folder.ts';
import { FILES } from '../gate-files.ts';
import { hostGate } from '../host.ts';
import { copyInto, type InitOptions, initGate, isInside, settleDriverUrl, siteFilesOf } from '../init.ts';
import { Commons } from './commons.ts';
import { FLEET_FILES, FLEET_VERSION, type FleetConfig, FleetFolder, ROBOT_NAME } from './fleet-folder.ts';
import { limitTo } from './limit.ts';

const AT_ONCE = 8;

export interface Newcomers {
  readonly robots: readonly string[];
  /** Named anew each time, so that a key which was revoked since does not come back with a new robot. */
  readonly people: InitOptions['people'];
  /** In place of the fleet's. `{robot}` stands for the robot's name. */
  readonly driver?: string;
}

export type FleetOptions = Newcomers &
  Pick<InitOptions, 'site' | 'driverSettings' | 'store' | 'webhook'> & { readonly anchors?: string };

/** Makes a fleet folder, or leaves no folder behind. */
export async function initFleet(path: string, options: FleetOptions): Promise<FleetFolder> {
  const root = resolve(path);
  const existed = existsSync(root);
  if (existed && readdirSync(root).length > 0)
    throw new InputError({ file: path, message: 'exists and is not empty. A fleet folder is never overwritten.' });
  const { site, driver = 'sim:', driverSettings, store, webhook } = options;
  const mark = randomBytes(8).toString('hex');
  const anchors = options.anchors
    ? resolve(options.anchors)
    : join('..', `${basename(root)}.${mark.slice(0, 8)}.anchors`);
  if (isInside(root, resolve(root, anchors)))
    throw new InputError({
      file: anchors,
      message: 'is inside the fleet folder, where a restored backup would replace it',
    });
  const siteFiles = siteFilesOf(site);
  try {
    mkdirSync(join(root, FLEET_FILES.robots), { recursive: true });
    chmodSync(root, 0o700);
    const config: FleetConfig = {
      version: FLEET_VERSION,
      id: `${basename(root)}/${mark}`,
      site: copyInto(root, FILES.site, siteFiles),
      driver: settleDriverUrl(driver, site),
      driver_settings: driverSettings && copyInto(root, 'driver', [resolve(driverSettings)]),
      ...{ store, anchors, webhook },
    };
    const privately = { mode: 0o600, flush: true };
    writeFileSync(join(root, FLEET_FILES.token), `${randomBytes(32).toString('base64url')}\n`, privately);
    writeFileSync(join(root, FLEET_FILES.config), stringify(config, { lineWidth: 0 }), privately);
    const fleet = new FleetFolder(root);
    await addRobots(fleet, { robots: options.robots, people: options.people });
    return fleet;
  } catch (error) {
    const made = existed ? readdirSync(root).map((name) => join(root, name)) : [root];
    if (!options.anchors) made.push(resolve(root, anchors));
    for (const each of made) rmSync(each, { recursive: true, force: true });
    throw error;
  }
}

/** Each robot appears whole or not at all, so this is safe while the fleet is being served. */
export async function addRobots(fleet: FleetFolder, newcomers: Newcomers): Promise<void> {
  checkNewcomers(fleet, newcomers);
  const commons = new Commons();
  const inTurn = limitTo(AT_ONCE);
  const failures: unknown[] = [];
  const add = async (robot: string): Promise<void> => {
    if (failures.length === 0) await addRobot(fleet, robot, newcomers, commons).catch((error) => failures.push(error));
  };
  await Promise.all(newcomers.robots.map((robot) => inTurn(() => add(robot))));
  await commons.close();
  if (failures.length > 0) throw failures[0];
}

function checkNewcomers(fleet: FleetFolder, { robots, driver = fleet.config.driver }: Newcomers): void {
  // Some file systems take names that differ in letter case for one.
  const taken = new Set(fleet.robots().map((robot) => robot.toLowerCase()));
  for (const robot of robots) {
    if (!ROBOT_NAME.test(robot) || robot in Object.prototype)
      throw new InputError(`${quote(robot)} cannot name a robot of a fleet: use up to 64 of A-Z a-z 0-9 _ . -`);
    if (taken.has(robot.toLowerCase())) throw new InputError(`The fleet already has a robot called ${robot}.`);
    taken.add(robot.toLowerCase());
  }
  const isOneRobot = /^(?:wss?:|mcp:|mqtts?:\/\/[^/]+\/[^/]+\/[^/])/i.test(driver) && !driver.includes('{robot}');
  if (isOneRobot && (robots.length > 1 || fleet.robots().some((robot) => fleet.gate(robot).config.driver === driver)))
    throw new InputError(
      "That driver's address is of one robot. Put {robot} in it, or add each with its own --driver.",
    );
}

async function addRobot(fleet: FleetFolder, robot: string, newcomers: Newcomers, commons: Commons): Promise<void> {
  const { site, driver, driver_settings: settings, store, anchors, webhook } = fleet.config;
  const draft = fleet.locate(FLEET_FILES.robots, `.${robot}`);
  await initGate(draft, {
    ...{ robot, store, webhook, site: fleet.locate(site), anchor: fleet.locate(anchors, `${robot}.anchor`) },
    people: newcomers.people.map(({ person, key }) => ({ key, person: { ...person, robots: [robot] } })),
    driver: (newcomers.driver ?? driver).replaceAll('{robot}', robot),
    driverSettings: settings && fleet.locate(settings),
    fleet: {
      isAnchorBeside: !isAbsolute(anchors),
      open(root) {
        const folder = new GateFolder(root, fleet.sites);
        return hostGate(folder, 'brief', { tenancy: commons.tenancyOf(folder) });
      },
    },
  });
  renameSync(draft, fleet.locate(FLEET_FILES.robots, robot));
}
