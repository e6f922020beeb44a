import type { FilledAction } from '../world/action.ts';
import { own } from '../world/names.ts';
import type { SafetySettings } from '../world/safety-settings.ts';
import type { Site } from '../world/site.ts';
import type { State } from '../world/state.ts';
import { moves, nameOf, Zone } from './motion.ts';
import { missing, type Objection, type SafetyRule } from './rule.ts';

/** The argument that names what the action takes hold of, if it takes hold of anything. */
export function liftedArg({ type }: FilledAction): string | undefined {
  const held = type.sets?.holding;
  return typeof held === 'string' && held.startsWith('$') ? held.slice(1) : undefined;
}

export function payloadRule({ facts }: Site, limit: number): SafetyRule {
  return {
    name: 'max_payload',
    check(action) {
      const field = liftedArg(action);
      if (field === undefined) return undefined;
      const object = String(action.args[field]);
      const mass = own(facts, object)?.mass;
      if (typeof mass !== 'number') return { field, message: `the site gives no mass for ${object}` };
      return mass <= limit ? undefined : { field, message: `${object} weighs ${mass} kg, above the safe ${limit} kg` };
    },
  };
}

/** Objects that must not be taken to a place, or put down there. Taking one away from there is fine. */
export function forbidRule(site: Site, pairs: NonNullable<SafetySettings['forbid']>): SafetyRule {
  const bans = pairs.map(({ objects, places }) => ({ objects: new Set(objects), zone: new Zone(site, places) }));

  function checkBan({ objects, zone }: (typeof bans)[number], action: FilledAction, state: State): Objection {
    const { type, args, targets } = action;
    const named = Object.keys(args).filter((arg) => type.args[arg]?.type === 'object');
    // What the robot holds counts whatever the planner calls it.
    const cargo = [...named.map((arg) => String(args[arg])), ...(state.holding === undefined ? [] : [state.holding])];
    const banned = cargo.find((object) => objects.has(object));
    if (banned === undefined && cargo.length > 0) return undefined;

    const target = targets.find((each) => zone.holds(each.name, each.point));
    if (target && banned === undefined) return missing('holding');
    if (target) return { field: target.arg, message: `${banned} must not go to ${nameOf(target)}` };
    if (moves(type) || targets.length > 0) return undefined;

    const at = [state.at ?? []].flat();
    if (!state.pose && state.at === undefined) return missing('at');
    if (
      !zone.holds(undefined, state.pose, site.tolerance.position) &&
      !at.some((name) => zone.holds(name, undefined))
    ) {
      return undefined;
    }
    return banned === undefined
      ? missing('holding')
      : { field: named[0], message: `${banned} must not be put down here` };
  }

  return {
    name: 'forbid',
    check(action, state) {
      const putsDown = action.type.sets?.holding === 'none';
      if (!putsDown && (action.targets.length === 0 || liftedArg(action) !== undefined)) return undefined;
      for (const ban of bans) {
        const objection = checkBan(ban, action, state);
        if (objection) return objection;
      }
      return undefined;
    },
  };
}
