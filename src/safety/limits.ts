import { type FilledAction, magnitudeOf } from '../world/action.ts';
import type { Point } from '../world/geometry.ts';
import type { Site } from '../world/site.ts';
import type { State } from '../world/state.ts';
import type { Terrain } from '../world/terrain.ts';
import { holdOf, measured, moves, sweep } from './motion.ts';
import { lossDetector, missing, type Objection, rounded, type SafetyRule } from './rule.ts';

const UNITS = { speed: 'm/s', turn_rate: 'rad/s', force: 'N' } as const;
type Quantity = keyof typeof UNITS;

/** The share by which a measured turn rate or force may pass its limit. Speed has the site's own tolerance. */
const SLACK = 0.1;

function over(key: Quantity, value: number, limit: number, where: string): { field: string; message: string } {
  const limited = `the safe limit of ${rounded(limit)} ${UNITS[key]}${where}`;
  return { field: key, message: `${key} ${Number(value.toPrecision(6))} is above ${limited}` };
}

/** Commands are checked exactly. The comparison is written so that NaN fails it. */
function checkCommanded({ args }: FilledAction, key: Quantity, limit: number, where = ''): Objection {
  if (typeof args[key] !== 'number') return undefined;
  const value = magnitudeOf(args, key);
  return value <= limit ? undefined : over(key, value, limit, where);
}

function checkMeasured(site: Site, state: State, key: Quantity, limit: number, where = ''): Objection {
  const value = state[key];
  if (value === undefined) return undefined;
  if (typeof value !== 'number') return missing(key);
  if (Math.abs(value) <= limit + (key === 'speed' ? site.tolerance.speed : limit * SLACK)) return undefined;
  const { field, message } = over(key, Math.abs(value), limit, where);
  return { field, message: `the measured ${message}`, measured: true };
}

/** Bounds every argument of that name, and the measurement of that name if the robot reports one. */
export function limitRule(site: Site, key: Quantity, limit: number): SafetyRule {
  const ceilings = { [key]: limit };
  const lost = lossDetector();
  return {
    name: `max_${key}`,
    ceilings: () => ceilings,
    check: (action) => checkCommanded(action, key, limit),
    watch(action, state, blind) {
      if (key === 'force' ? action.type.concurrent : !moves(action.type)) return undefined;
      return lost(action, state[key]) && !blind ? missing(key) : checkMeasured(site, state, key, limit);
    },
  };
}

/**
 * Speed zones and masks. A motion starts within the limit where the robot stands. On the way, the robot must slow down
 * by itself: one that does not is stopped, and its next motion is filled in with the lower speed.
 */
export function speedZoneRule(site: Site, terrain: Terrain): SafetyRule {
  const here = ' here';
  const ahead = (action: FilledAction) => (point: Point) => {
    const objection = checkCommanded(action, 'speed', terrain.speedLimit(point), ' just ahead');
    return typeof objection === 'object' ? objection : 0;
  };
  return {
    name: 'speed_zones',
    ceilings: ({ pose }) => ({ speed: pose ? terrain.speedLimit(pose) : Infinity }),
    check(action, state) {
      if (!moves(action.type)) return undefined;
      if (!state.pose) return missing('pose');
      const objection = checkStartIn(action, state, terrain.speedLimit(state.pose), here);
      return (
        objection ?? (action.action === 'drive' ? sweep(site, action, state, holdOf(action), ahead(action)) : undefined)
      );
    },
    watch(action, state, blind) {
      if (!moves(action.type)) return undefined;
      if (!state.pose) return blind ? undefined : missing('pose');
      const limit = terrain.speedLimit(state.pose);
      return limit === Infinity ? undefined : checkSpeedIn(site, action, state, limit, here);
    },
  };
}

/** Holds a running motion to a local limit. Without a measured speed, the commanded one stands in. */
export function checkSpeedIn(site: Site, action: FilledAction, state: State, limit: number, where: string): Objection {
  if (state.speed !== undefined) return checkMeasured(site, state, 'speed', limit, where);
  return measured(checkStartIn(action, state, limit, where));
}

/** A motion may start under a local limit only if its speed will be known. In a lift the robot is carried. */
export function checkStartIn(action: FilledAction, state: State, limit: number, where: string): Objection {
  const isKnown = typeof action.args.speed === 'number' || state.speed !== undefined;
  if (!isKnown && limit < Infinity && action.type.blind_for === undefined) return missing('speed');
  return checkCommanded(action, 'speed', limit, where);
}
