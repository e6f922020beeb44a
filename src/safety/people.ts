import { advance, distanceBetween, type Point } from '../world/geometry.ts';
import type { SafetySettings } from '../world/safety-settings.ts';
import type { Site } from '../world/site.ts';
import type { State } from '../world/state.ts';
import { checkSpeedIn, checkStartIn } from './limits.ts';
import { firstStep, holdOf, measured, moves, sweep } from './motion.ts';
import { missing, type Objection, rounded, type SafetyRule } from './rule.ts';

/** Metres along the floor to the nearest of the people, who are in the robot's frame unless they name another. */
export function distanceToPeople(people: readonly Point[], { x, y, frame }: Point): number {
  let nearest = Infinity;
  for (const person of people) {
    const distance = distanceBetween({ x: person.x, y: person.y, frame: person.frame ?? frame }, { x, y, frame });
    nearest = Math.min(nearest, distance);
  }
  return nearest;
}

function peopleIn({ people }: State): readonly Point[] | undefined {
  return Array.isArray(people) && people.every((person) => typeof person === 'object') ? people : undefined;
}

/** A robot reports where `people` are, or only the distance to the `nearest_person`. */
function gapIn(state: State): number | undefined {
  const people = peopleIn(state);
  if (people && state.pose) return distanceToPeople(people, state.pose);
  if (typeof state.nearest_person === 'number') return state.nearest_person;
  return people?.length === 0 ? Infinity : undefined;
}

/** Near a person the robot goes slowly. Nearer still it may only stand, or move away. */
export function peopleRule(site: Site, settings: NonNullable<SafetySettings['people']>): SafetyRule {
  const { distance, slow_within: slowWithin, speed } = settings;
  const near = ' near a person';
  const unknown = (state: State): Objection => missing(peopleIn(state) ? 'pose' : 'people');

  function checkApproach(state: State, gap: number, step: Point | undefined): Objection {
    const people = peopleIn(state);
    if (people && step && distanceToPeople(people, step) >= gap) return undefined;
    return {
      field: 'people',
      message: `a person is ${rounded(gap)} m away, nearer than ${distance} m: wait, or move away`,
    };
  }

  return {
    name: 'people',
    ceilings: (state) => ({ speed: (gapIn(state) ?? 0) < slowWithin ? speed : Infinity }),
    check(action, state) {
      if (!moves(action.type)) return undefined;
      const gap = gapIn(state);
      if (gap === undefined) return unknown(state);
      const objection =
        (gap < distance ? checkApproach(state, gap, firstStep(site, action, state)) : undefined) ??
        (gap < slowWithin ? checkStartIn(action, state, speed, near) : undefined);
      const people = peopleIn(state);
      if (objection || action.action !== 'drive' || !people?.length) return objection;
      return sweep(site, action, state, holdOf(action), (point) => {
        const room = distanceToPeople(people, point) - Math.min(gap, distance);
        return room >= 0
          ? room
          : { field: 'speed', message: `the robot could not stop ${distance} m short of a person` };
      });
    },
    watch(action, state, blind) {
      if (!moves(action.type)) return undefined;
      const gap = gapIn(state);
      if (gap === undefined) return blind ? undefined : unknown(state);
      if (gap >= slowWithin && gap >= distance) return undefined;
      const tooFast = checkSpeedIn(site, action, state, speed, near);
      const standing = state.speed !== undefined && Math.abs(state.speed) <= site.tolerance.speed;
      if (tooFast || gap >= distance || standing) return tooFast;
      // A robot that finds its own way goes where it faces, not straight at its goal.
      const { pose } = state;
      const step =
        action.action === 'drive' || pose?.yaw === undefined
          ? firstStep(site, action, state)
          : advance(pose, { speed: Math.sign(state.speed ?? 1), lateral: 0, turnRate: 0 }, 0.01);
      return measured(checkApproach(state, gap, step));
    },
  };
}
