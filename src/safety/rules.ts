import { type FilledAction, isStop } from '../world/action.ts';
import { behaviourAsDrive } from '../world/behaviours.ts';
import type { SiteMaps } from '../world/grid.ts';
import { messageOf } from '../world/input-error.ts';
import { own } from '../world/names.ts';
import type { Site } from '../world/site.ts';
import type { State } from '../world/state.ts';
import { Terrain } from '../world/terrain.ts';
import { limitRule, speedZoneRule } from './limits.ts';
import { forbidRule, payloadRule } from './objects.ts';
import { keepOutRule, mapRule } from './obstacles.ts';
import { peopleRule } from './people.ts';
import { batteryRule, emergencyStopRule } from './power.ts';
import type { Objection, SafetyChecker, SafetyRule } from './rule.ts';
import type { Hazard, Safety } from './safety.ts';

export interface SafetyOptions {
  /** The grids that the site's `map` and masks name. */
  readonly maps?: SiteMaps;
  /** Run after the built-in rules. */
  readonly rules?: readonly SafetyRule[];
  readonly checkers?: readonly SafetyChecker[];
}

function builtInRules(site: Site, maps: SiteMaps | undefined): SafetyRule[] {
  const { safety } = site;
  const terrain = new Terrain(site, maps);
  return [
    safety.emergency_stop === true && emergencyStopRule(true),
    safety.max_speed !== undefined && limitRule(site, 'speed', safety.max_speed),
    safety.max_turn_rate !== undefined && limitRule(site, 'turn_rate', safety.max_turn_rate),
    safety.max_force !== undefined && limitRule(site, 'force', safety.max_force),
    safety.max_payload !== undefined && payloadRule(site, safety.max_payload),
    terrain.hasWalls && mapRule(site, terrain),
    (terrain.hasKeepOut || Boolean(safety.keep_out?.length)) && keepOutRule(site, terrain),
    terrain.hasSpeedZones && speedZoneRule(site, terrain),
    safety.people !== undefined && peopleRule(site, safety.people),
    safety.forbid !== undefined && safety.forbid.length > 0 && forbidRule(site, safety.forbid),
    safety.battery !== undefined && batteryRule(site, safety.battery),
  ].filter((rule) => rule !== false);
}

/** An action's type comes from the token. A token that calls a motion something else must not escape the rules. */
function asOnSite({ actions }: Site, { action, args, type, targets }: FilledAction): FilledAction {
  return { action, args, type: own(actions, action) ?? type, targets };
}

/** Nav2's straight behaviours have no goal to check, so their way is followed as a drive's is. */
function asDrive(action: FilledAction): FilledAction | undefined {
  const held = action.action === 'spin' ? undefined : behaviourAsDrive(action);
  return held && { ...action, args: { ...action.args, ...held }, action: 'drive' };
}

/** Users' code may return anything, such as `false` or a promise. Only `undefined` accepts. */
function hazardOf(rule: string, objection: Exclude<Objection, undefined>): Hazard {
  if (typeof objection === 'string') return { rule, message: objection };
  if (typeof objection?.message === 'string') return { ...objection, rule };
  if (objection instanceof Promise) objection.catch(() => {});
  return { rule, message: `${rule} must return undefined to accept, or a message to refuse` };
}

function failure(rule: string, error: unknown): Hazard {
  return { rule, message: `${rule} failed: ${messageOf(error)}` };
}

async function ask(checker: SafetyChecker, action: FilledAction, state: State): Promise<Hazard | undefined> {
  const deadline = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<string>((resolve) => {
    timer = setTimeout(resolve, checker.timeout, `${checker.name} did not answer within ${checker.timeout} ms`);
  });
  try {
    const objection = await Promise.race([checker.check(action, state, deadline.signal), late]);
    return objection === undefined ? undefined : hazardOf(checker.name, objection);
  } catch (error) {
    return failure(checker.name, error);
  } finally {
    clearTimeout(timer);
    deadline.abort();
  }
}

/** The safety check for a site. It reads no files: `openSafety` loads the maps, rules and checkers that a site names. */
export function createSafety(site: Site, { maps, rules: added = [], checkers = [] }: SafetyOptions = {}): Safety {
  const builtIn = new Set(builtInRules(site, maps));
  const rules = [...builtIn, ...added];
  const names = [...rules, ...checkers].map(({ name }) => name);
  // A pressed emergency stop is obeyed even where the site does not insist on hearing of it.
  if (names.length > 0 && site.safety.emergency_stop === undefined) rules.unshift(emergencyStopRule(false));
  const capping = rules.filter((rule) => rule.ceilings);

  return {
    rules: names,

    ceilings(state) {
      const lowest: Record<string, number> = {};
      for (const rule of capping) {
        const ceilings = rule.ceilings?.(state);
        for (const arg in ceilings) {
          if ((ceilings[arg] as number) < (lowest[arg] ?? Infinity)) lowest[arg] = ceilings[arg] as number;
        }
      }
      return lowest;
    },

    check(given, state) {
      if (isStop(given)) return undefined;
      const action = asOnSite(site, given);
      const driven = asDrive(action);
      for (const rule of rules) {
        try {
          const objection = rule.check(driven && builtIn.has(rule) ? driven : action, state);
          if (objection !== undefined) return hazardOf(rule.name, objection);
        } catch (error) {
          return failure(rule.name, error);
        }
      }
      return undefined;
    },

    watch(given, state, blind) {
      const action = asOnSite(site, given);
      // A hazard that stops the robot at once must not hide behind one that has to last.
      let lasting: Hazard | undefined;
      for (const rule of rules) {
        try {
          const objection = rule.watch?.(action, state, blind);
          if (objection === undefined) continue;
          const hazard = hazardOf(rule.name, objection);
          if (!hazard.measured) return hazard;
          lasting ??= hazard;
        } catch (error) {
          return failure(rule.name, error);
        }
      }
      return lasting;
    },

    ...(checkers.length > 0 && {
      async consult(action: FilledAction, state: State) {
        const hazards = await Promise.all(checkers.map((checker) => ask(checker, action, state)));
        return hazards.find((hazard) => hazard !== undefined);
      },
    }),
  };
}
