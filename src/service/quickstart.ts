import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { quote as shellWords } from 'shell-quote';
import { Document, isCollection, visit } from 'yaml';
import { completeMission, readMission } from '../authoring/mission.ts';
import { readText } from '../authoring/reader/text-file.ts';
import { signMission } from '../gate/statements.ts';
import type { Mission } from '../mission/mission.ts';
import { ROS_ACTIONS } from '../protocols/ros/behaviours.ts';
import { publicKeyToPem, signingKeyToFile } from '../signing/key-file.ts';
import { generateKey, type SigningKey } from '../signing/keys.ts';
import { type ActionType, BUILT_IN_ACTIONS } from '../world/action-types.ts';
import type { Point } from '../world/geometry.ts';
import { InputError } from '../world/input-error.ts';
import { quote } from '../world/names.ts';
import { initGate } from './init.ts';
import { withGate } from './reach.ts';
import { parseRosSettings, readRosSettings } from './rosbridge-settings.ts';
import { poseOf, surveying } from './rosbridge-survey.ts';

export interface QuickstartOptions {
  readonly driver: string;
  readonly folder: string;
  readonly robot: string;
  /** Metres, metres a second, radians a second and milliseconds. */
  readonly radius: number;
  readonly speed: number;
  readonly turnRate: number;
  readonly validFor: number;
  readonly sensors: readonly string[];
  /** The path of a mappings file. */
  readonly driverSettings?: string;
  /** Without one, a key is made and left in the folder, locked with `passphrase` if there is one. */
  readonly key?: SigningKey;
  readonly passphrase?: string;
}

export interface Quickstart {
  /** The path of the gate folder. */
  readonly gate: string;
  readonly mission: Mission;
  readonly pose: Point;
  /** The ROS frame in which the site's coordinates are. */
  readonly frame: string;
}

const ACTIONS = { ...BUILT_IN_ACTIONS, ...ROS_ACTIONS };
const rounded = (value: number): number => Number(value.toFixed(3));

/** Writes a site and a mission around the robot's present pose, and makes a gate on which that mission is active. */
export async function prepareQuickstart(options: QuickstartOptions): Promise<Quickstart> {
  const { folder, driver, robot } = options;
  if (existsSync(folder)) {
    const again = `To serve it again: authguard serve --gate ${shellWords([join(folder, 'gate')])} --rosbridge-port 9090`;
    throw new InputError({
      file: folder,
      message: `exists, and is never overwritten. Give another --folder. ${again}`,
    });
  }
  const { pose, frame, mappings } = await locate(options);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  try {
    const write = (name: string, text: string): string => {
      writeFileSync(join(folder, name), text, { mode: 0o600 });
      return join(folder, name);
    };
    const key = options.key ?? generateKey();
    if (!options.key) write('operator.key', signingKeyToFile(key, options.passphrase));
    write('operator.pub', publicKeyToPem(key.public));
    const gate = await initGate(join(folder, 'gate'), {
      robot,
      driver,
      site: write('site.yaml', yaml(siteAround(pose, options))),
      driverSettings: write('ros.yaml', mappings),
      people: [{ person: { name: 'operator', roles: ['operator'], robots: [robot] }, key: key.public }],
    });
    const draft = readMission(write('mission.yaml', yaml(missionFor(options))), gate.site());
    const mission = completeMission(draft, { now: Date.now(), issuer: key.public.id });
    const token = signMission(mission, key);
    write('mission.token', `${token}\n`);
    const { accepted, message } = await withGate(gate, 'record', (controls) => controls.submit(token));
    if (!accepted) throw new InputError(`The gate refused the mission: ${message}`);
    return { gate: join(folder, 'gate'), mission, pose, frame };
  } catch (error) {
    rmSync(folder, { recursive: true, force: true });
    throw error;
  }
}

/** A robot with no map is placed by its odometry. */
async function locate(
  options: QuickstartOptions,
  frame?: string,
): Promise<{ pose: Point; frame: string; mappings: string }> {
  const { driver, driverSettings: file, sensors } = options;
  const mappings = file ? readText(file) : yaml({ version: 1, frame: frame ?? 'map' });
  const settings = file
    ? readRosSettings(file, { actions: ACTIONS })
    : parseRosSettings(mappings, { actions: ACTIONS });
  const known = [...new Set(settings.sensors.map(({ sensor }) => sensor))];
  const unknown = sensors.find((sensor) => !known.includes(sensor));
  if (unknown) throw new InputError(`No sensor ${quote(unknown)} is mapped. There are: ${known.join(', ') || 'none'}.`);
  const { pose, odometry } = await surveying(driver, settings, async (session) => ({
    pose: await poseOf(session),
    odometry: session.reader.locator.odometryFrame,
  }));
  if (pose) return { pose, frame: settings.frame, mappings };
  if (odometry && !file && !frame) return locate(options, odometry);
  const advice = odometry
    ? `Its odometry is in ${quote(odometry)}: set \`frame\` to that in the mappings file, or start localisation.`
    : `Nothing came on ${settings.names.odom ?? 'odometry'}. If its topics have other names, give --driver-settings.`;
  throw new InputError(`The robot reports no pose in the frame ${quote(settings.frame)}. ${advice}`);
}

/** Each place, action and grant on a line of its own, as people write them. */
function yaml(value: object): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Collection(_, node, ancestors) {
      node.flow = ancestors.filter(isCollection).length > 1;
    },
  });
  return document.toString({ lineWidth: 0 });
}

function siteAround(pose: Point, { radius, speed, turnRate }: QuickstartOptions): object {
  const centre = { x: rounded(pose.x), y: rounded(pose.y), frame: pose.frame };
  const actions = Object.entries<ActionType>(ROS_ACTIONS).map(([name, type]) => [
    name,
    { ...type, timeout: type.timeout && `${type.timeout / 1000}s` },
  ]);
  return {
    name: 'quickstart',
    places: { start: { ...centre, radius: Math.min(0.3, radius) } },
    regions: { nearby: { ...centre, radius } },
    actions: Object.fromEntries(actions),
    // Nav2 cannot be told a turn rate, and turns at up to 1 rad/s by default.
    safety: { max_speed: speed, max_turn_rate: Math.max(turnRate, 1) },
  };
}

function missionFor({ robot, radius, speed, turnRate, validFor, sensors }: QuickstartOptions): object {
  const straight = { distance: { max: radius } };
  return {
    name: 'quickstart',
    robot,
    valid_for: `${validFor / 1000}s`,
    stay_within: ['nearby'],
    limits: { speed, turn_rate: turnRate },
    allow: [
      { action: 'drive', args: { lateral: { min: -speed, max: speed } } },
      { action: 'navigate', args: { to: 'nearby', via: 'nearby' } },
      { action: 'back_up', args: straight },
      { action: 'drive_on_heading', args: straight },
      { action: 'spin', args: { angle: { min: -6.3, max: 6.3 } } },
      ...(sensors.length > 0 ? [{ action: 'sense', args: { sensor: sensors } }] : []),
    ],
  };
}
