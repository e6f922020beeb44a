import { fill } from '../mission/fill.ts';
import { policyOf } from '../mission/policy.ts';
import { moves } from '../safety/motion.ts';
import type { Action, FilledAction, Target } from '../world/action.ts';
import type { Value } from '../world/action-types.ts';
import { behaviourAsDrive } from '../world/behaviours.ts';
import { distanceTo, type Point } from '../world/geometry.ts';
import { own, quote } from '../world/names.ts';
import { type Body, TICK } from './body.ts';
import { isNear, type Scene, type Spot } from './scene.ts';
import { type Activity, drive, pause, ride, travel } from './travel.ts';

/** Seconds that an action takes when nothing says how long. */
const HANDLING = 1;
const DEFAULT_REACH = 1;
/** The share of a full charge gained in a second at a charger. */
const CHARGING = 0.002;

/** An action that no gate has filled in, as the robot would read it, or why it cannot. */
export function interpret({ site }: Scene, action: Action, pose?: Point): FilledAction | string {
  const filled = fill(policyOf(site), action, { pose });
  if ('reason' in filled) return filled.message;
  const unknown = filled.targets.find(({ name }) => name !== undefined && !Object.hasOwn(site.places, name));
  return unknown ? `There is no place ${quote(unknown.name)}.` : filled;
}

/** Within arm's length, or in the same place. */
function canReach({ scene, story, setup }: Body, spot: Spot): boolean {
  const place = spot.name === undefined ? undefined : own(scene.site.places, spot.name);
  if (place && story.spot.point && distanceTo(place, story.spot.point) === 0) return true;
  return isNear(story.spot, spot, setup.reach ?? DEFAULT_REACH);
}

function* pick(body: Body, object: string): Activity {
  const { story, scene } = body;
  if (scene.site.objects?.includes(object) === false) return `there is no object ${quote(object)}`;
  if (story.holding !== 'none') return `the robot already holds ${story.holding}`;
  const lies = own(story.objects, object);
  if (lies && !canReach(body, lies) && (lies.onto === undefined || lies.onto !== story.spot.name)) {
    return `${object} is out of reach`;
  }
  yield* pause(HANDLING);
  body.take(object);
  return undefined;
}

function* place(body: Body, object: string, onto: Target | undefined): Activity {
  if (body.story.holding !== object) return `the robot does not hold ${quote(object)}`;
  const here = body.story.spot;
  const there = onto?.point && { name: onto.name, point: onto.point };
  // A place without coordinates, such as a table, is taken to be at hand.
  if (there && here.point && !canReach(body, there)) return `${onto?.name ?? 'that point'} is out of reach`;
  yield* pause(HANDLING);
  body.release({ ...(there ?? here), onto: onto?.name });
  return undefined;
}

function* wait(body: Body, seconds: number): Activity {
  const { scene, story } = body;
  const chargers = scene.site.safety.battery?.chargers ?? ['dock'];
  const charging = scene.namesAt(story.spot).some((name) => chargers.includes(name));
  const before = story.battery;
  let ticks = 0;
  for (const _ of pause(seconds)) {
    if (charging) story.battery = Math.min(1, before + ++ticks * TICK * CHARGING);
    yield;
  }
  return undefined;
}

/** The value that one of an action type's `sets` stands for. */
function settingOf({ args, type }: FilledAction, key: string): Value | undefined {
  const setting = type.sets?.[key];
  return typeof setting === 'string' && setting.startsWith('$') ? args[setting.slice(1)] : setting;
}

function* move(body: Body, action: FilledAction): Activity {
  const { scene, story } = body;
  const named = settingOf(action, 'at');
  const implied = typeof named === 'string' ? [{ arg: 'at', ...scene.spotOf(named) }] : [];
  const targets = action.targets.length > 0 ? action.targets : implied;
  const { blind_for: blindFor } = action.type;
  if (blindFor === undefined) return yield* targets.length > 0 ? travel(body, action, targets) : pause(HANDLING);
  const frame = Object.values(action.args).find((value) => scene.terrain.frames.has(value as string)) as string;
  const above = frame && story.spot.point ? { point: { ...story.spot.point, frame } } : story.spot;
  return yield* ride(body, targets.at(-1) ?? above, blindFor);
}

function activityOf(body: Body, filled: FilledAction): Activity {
  const { action, args, type, targets } = filled;
  if (action === 'stop') return pause(0);
  if (action === 'wait') return wait(body, args.seconds as number);
  if (action === 'drive') return drive(body, filled);
  if (action === 'pick' && typeof args.object === 'string') return pick(body, args.object);
  if (action === 'place' && typeof args.object === 'string') return place(body, args.object, targets.at(-1));
  const held = behaviourAsDrive(filled);
  if (held) return drive(body, { ...filled, args: held });
  return moves(type) || type.blind_for !== undefined || action === 'navigate' ? move(body, filled) : pause(HANDLING);
}

/** The transition function: what an action does to the robot, tick by tick. */
export function* perform(body: Body, action: FilledAction): Activity {
  const { story } = body;
  const physical = !action.type.concurrent && action.action !== 'wait' && action.action !== 'stop';
  if (physical && story.state.emergency_stop === true) return 'the emergency stop is pressed';
  const problem = yield* activityOf(body, action);
  if (problem) return problem;
  for (const key in action.type.sets) {
    const value = settingOf(action, key);
    if (value === undefined || key === 'at' || (key === 'holding' && value === story.holding)) continue;
    if (key === 'battery' && typeof value === 'number') story.battery = Math.min(1, Math.max(0, value));
    else if (key !== 'holding') story.state = { ...story.state, [key]: value };
    else {
      body.release();
      if (value !== 'none') body.take(String(value));
    }
  }
  return undefined;
}
