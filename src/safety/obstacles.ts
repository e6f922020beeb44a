import type { FilledAction } from '../world/action.ts';
import { type ActionType, BUILT_IN_ACTIONS } from '../world/action-types.ts';
import { frameOf, type Point } from '../world/geometry.ts';
import { quote } from '../world/names.ts';
import type { Site } from '../world/site.ts';
import type { State } from '../world/state.ts';
import type { Terrain } from '../world/terrain.ts';
import { firstStep, holdOf, measured, moves, nameOf, pointOf, sweep } from './motion.ts';
import { lossDetector, missing, type Objection, type SafetyRule } from './rule.ts';

type Clearance = (point: Point, reach: number, depth?: number) => number;

/** Metres past the footprint that a drive looks, to take longer strides in the open. */
const LOOK = 0.4;
/** Keeps a footprint of 0 from touching, and rounding from counting as an approach. */
const HAIR = 1e-6;

/** Every target must be clear of the obstacle by `room`. A made-up frame would have no obstacles, so it is refused. */
function checkTargets(
  { site, frames }: Terrain,
  { targets }: FilledAction,
  clearance: Clearance,
  room: number,
  obstacle: string,
): Objection {
  for (const target of targets) {
    const point = pointOf(site, target);
    if (!point) continue;
    if (!frames.has(frameOf(point))) {
      return { field: target.arg, message: `the site has no frame ${quote(frameOf(point))}` };
    }
    const clear = clearance(point, room + HAIR, 0);
    if (clear > 0 && clear >= room) continue;
    return { field: target.arg, message: `${nameOf(target)} is ${clear > 0 ? 'too close to' : 'in'} ${obstacle}` };
  }
  return undefined;
}

/** The places that no robot may be sent to, each with the reason. */
export function unsafePlaces(terrain: Terrain): Record<string, string> {
  const { site } = terrain;
  const rules = [keepOutRule(site, terrain), ...(terrain.hasWalls ? [mapRule(site, terrain)] : [])];
  const type = BUILT_IN_ACTIONS.navigate as ActionType;
  const entries = Object.keys(site.places).flatMap((name) => {
    const trip = { action: 'navigate', args: {}, type, targets: [{ arg: 'to', name }] };
    const found = rules
      .map((rule) => rule.check(trip, {}))
      .find((each) => typeof each === 'object' && each.field === 'to');
    return typeof found === 'object' ? [[name, found.message]] : [];
  });
  return Object.fromEntries(entries);
}

/** A drive must be able to stop short of the obstacle. A robot that is already too close may go no closer. */
function driveCheck(site: Site, { footprint }: Terrain, clearance: Clearance, obstacle: string) {
  const refusal = { field: 'speed', message: `the robot could not stop short of ${obstacle}: go slower, or turn` };
  return (action: FilledAction, state: State, seconds: number): Objection => {
    let least: number | undefined;
    return sweep(site, action, state, seconds, (point, start) => {
      least ??= Math.min(footprint + HAIR, clearance(start, footprint + LOOK) - HAIR);
      const clear = clearance(point, footprint + LOOK);
      // Room once gained must be kept, so a robot that leaves one obstacle cannot enter the next.
      if (clear < least) return refusal;
      least = Math.min(footprint + HAIR, Math.max(least, clear - site.tolerance.position));
      return clear - footprint;
    });
  };
}

/** Occupied and unknown cells. The robot's own navigation finds the way between them; goals and drives are checked. */
export function mapRule(site: Site, terrain: Terrain): SafetyRule {
  const obstacle = 'an occupied or unknown part of the map';
  const clearance: Clearance = (point, reach, depth) => terrain.wallClearance(point, reach, depth);
  const drive = driveCheck(site, terrain, clearance, obstacle);
  // Noise can put a pose just inside a wall. Any deeper, and the robot does not know where it is.
  const located = ({ pose }: State): Objection => {
    if (!pose) return missing('pose');
    if (clearance(pose, 0, site.tolerance.position + HAIR) >= -site.tolerance.position) return undefined;
    return {
      field: 'pose',
      message: `the robot's pose is inside ${obstacle}: it must be located again`,
      measured: true,
    };
  };
  return {
    name: 'map',
    check(action, state) {
      if (!moves(action.type)) return undefined;
      if (action.action === 'drive') return located(state) ?? drive(action, state, holdOf(action));
      return checkTargets(terrain, action, clearance, terrain.footprint, obstacle) ?? located(state);
    },
    watch(action, state, blind) {
      if (!moves(action.type) || (blind && !state.pose)) return undefined;
      return located(state) ?? (action.action === 'drive' ? measured(drive(action, state, 0)) : undefined);
    },
  };
}

/** Keep-out regions, places and masks. A measured pose must also stay out of their rim, `tolerance.position` wide. */
export function keepOutRule(site: Site, terrain: Terrain): SafetyRule {
  const obstacle = 'a keep-out zone';
  const rim = site.tolerance.position;
  const names = new Set(site.safety.keep_out);
  const clearance: Clearance = (point, reach, depth) => terrain.keepOutClearance(point, reach, depth);
  const drive = driveCheck(site, terrain, clearance, obstacle);
  const lost = lossDetector();
  /** For a motion that starts near or in a zone: the most clearance that it has had. It may not give that up again. */
  const leaving = new WeakMap<object, number>();

  function checkStart(action: FilledAction, state: State): Objection {
    const clear = state.pose ? clearance(state.pose, 2 * rim + HAIR) : Infinity;
    if (clear > 2 * rim) return undefined;
    // Deeper than noise explains, only the way out is open. Otherwise stop after stop would carry a robot across.
    const step = clear < -rim ? firstStep(site, action, state) : undefined;
    if (step && clearance(step, rim) <= clear) {
      return { field: 'pose', message: `the robot is in ${obstacle}: only motion straight out of it is allowed` };
    }
    leaving.set(action.args, clear);
    return undefined;
  }

  return {
    name: 'keep_out',
    check(action, state) {
      if (action.action === 'drive') return drive(action, state, holdOf(action));
      for (const { arg, name } of action.targets) {
        if (name !== undefined && names.has(name)) return { field: arg, message: `${name} is ${obstacle}` };
      }
      if (!moves(action.type)) return checkTargets(terrain, action, clearance, 0, obstacle);
      return checkTargets(terrain, action, clearance, terrain.footprint, obstacle) ?? checkStart(action, state);
    },
    watch(action, state, blind) {
      if (!moves(action.type) || !terrain.hasKeepOut || (blind && !state.pose)) return undefined;
      if (action.action === 'drive') return measured(drive(action, state, 0));
      // A behaviour that was checked as a drive may start in the rim too.
      if (state.pose && action.targets.length === 0 && !leaving.has(action.args)) {
        leaving.set(action.args, clearance(state.pose, 2 * rim + HAIR));
      }
      if (lost(action, state.pose)) return missing('pose');
      if (!state.pose) return undefined;
      const clear = clearance(state.pose, 2 * rim + HAIR);
      const best = leaving.get(action.args);
      if (best !== undefined && clear > best) leaving.set(action.args, clear);
      if (clear > rim || (best !== undefined && clear >= best - rim)) return undefined;
      // A goal that passed the exact check may itself lie in the rim.
      const nearGoal = action.targets.some((target) => {
        const point = pointOf(site, target);
        return point !== undefined && clear >= clearance(point, 2 * rim + HAIR) - rim;
      });
      if (nearGoal && clear > 0) return undefined;
      return {
        field: 'pose',
        message: `the robot is ${clear > 0 ? 'at the edge of' : 'in'} ${obstacle}`,
        measured: true,
      };
    },
  };
}
