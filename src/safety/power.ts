import type { FilledAction } from '../world/action.ts';
import { distanceTo, type Point } from '../world/geometry.ts';
import type { SafetySettings } from '../world/safety-settings.ts';
import type { Site } from '../world/site.ts';
import type { State } from '../world/state.ts';
import { areasNamed } from '../world/terrain.ts';
import { firstStep, measured, moves, Zone } from './motion.ts';
import { liftedArg } from './objects.ts';
import { missing, type Objection, rounded, type SafetyRule } from './rule.ts';

/** On a low or unknown battery the robot picks nothing up, and goes nowhere but to a charger. */
export function batteryRule(
  site: Site,
  { min, chargers, via = [] }: NonNullable<SafetySettings['battery']>,
): SafetyRule {
  const names = [...chargers, ...via];
  const zone = new Zone(site, names);
  const areas = areasNamed(site, names);
  const wayLeft = (point: Point): number => Math.min(...areas.map((area) => distanceTo(area, point)));

  function leadsToCharger(action: FilledAction, state: State): boolean {
    const goal = action.targets.at(-1);
    if (goal) return zone.holds(goal.name, goal.point);
    const step = firstStep(site, action, state);
    return step !== undefined && wayLeft(step) < Infinity && wayLeft(step) <= wayLeft(state.pose as Point);
  }

  function check(action: FilledAction, state: State): Objection {
    const { battery } = state;
    if (battery !== undefined && battery >= min) return undefined;
    if (moves(action.type) ? leadsToCharger(action, state) : liftedArg(action) === undefined) return undefined;
    if (battery === undefined) return missing('battery');
    const level = `the battery is at ${Math.floor(battery * 1000) / 10}%, below ${rounded(min * 100)}%`;
    return { field: 'battery', message: `${level}: go to ${chargers.join(' or ')}` };
  }

  return {
    name: 'battery',
    check,
    watch: (action, state, blind) => (moves(action.type) && !blind ? measured(check(action, state)) : undefined),
  };
}

/** While the emergency stop is pressed the robot may sense, speak and wait. `required`: not knowing counts as pressed. */
export function emergencyStopRule(required: boolean): SafetyRule {
  function check({ action, type }: FilledAction, { emergency_stop: pressed }: State, blind = false): Objection {
    if (pressed === false || (pressed === undefined && (!required || blind))) return undefined;
    if (action === 'wait' || (type.concurrent && !moves(type))) return undefined;
    if (pressed === undefined) return missing('emergency_stop');
    return { field: 'emergency_stop', message: "the robot's emergency stop is pressed" };
  }
  return { name: 'emergency_stop', check, watch: check };
}
