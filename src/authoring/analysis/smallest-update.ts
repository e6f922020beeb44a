import { summarise } from '../../approval/approval.ts';
import { fill } from '../../mission/fill.ts';
import { MAX_GRANTS, type Mission, type StandingGrant } from '../../mission/mission.ts';
import { policyOf } from '../../mission/policy.ts';
import type { Progress } from '../../mission/progress.ts';
import { Zone } from '../../mission/zone.ts';
import { type Action, type FilledAction, isStop, magnitudeOf, type Target } from '../../world/action.ts';
import { type Area, boxOf } from '../../world/geometry.ts';
import { own } from '../../world/names.ts';
import type { Site } from '../../world/site.ts';
import type { State } from '../../world/state.ts';
import { exactArgs, strangerIn } from '../exact-grant.ts';
import { Run } from './run.ts';

export interface Present {
  readonly progress: Progress;
  readonly state: State;
  readonly now: number;
}

export type Update =
  | { readonly possible: false; readonly why: string }
  | {
      readonly possible: true;
      /** The next version. Signing gives it a nonce and an issuer of its own. */
      readonly mission: Mission;
      readonly grant: StandingGrant;
      /** Bounds that have to move. They hold for every grant, so they widen the others too. */
      readonly lifted: readonly string[];
    };

const no = (why: string): Update => ({ possible: false, why });

/** The least change to a mission under which it grants this action, once. The action is the planner's, and untrusted. */
export function smallestUpdate(
  mission: Mission,
  site: Site,
  action: Action,
  { progress, state, now }: Present,
): Update {
  const run = Run.of(mission, site, { progress, now });
  if (isStop(action) || run.judge({ action, state }).decision !== 'deny') return no('The mission grants this already.');
  if (now >= mission.expires || progress.distance >= (mission.budget.distance ?? Infinity)) {
    return no("The mission's time or distance is used up. Sign an update that gives it more.");
  }
  if (mission.allow.length >= MAX_GRANTS) return no('The mission has no room for another grant.');

  // What was signed keeps its meaning: the site adds only the names that the token lacks.
  const type = own(mission.actions, action.action) ?? own(site.actions, action.action);
  const actions = { ...mission.actions, ...(type && { [action.action]: type }) };
  const filled = fill(policyOf({ ...mission, actions, places: { ...site.places, ...mission.places } }), action, state);
  if ('reason' in filled) return no(filled.message);
  const stranger = strangerIn(filled, { ...site, places: { ...site.places, ...mission.places } });
  if (stranger) return no(`It names an ${stranger}`);
  const places = { ...mission.places };
  for (const { name } of filled.targets)
    if (name !== undefined && !Object.hasOwn(places, name)) places[name] = site.places[name] ?? null;

  const grant = grantFor(filled, action, state, mission);
  const next = { ...mission, version: mission.version + 1, actions, places, allow: [...mission.allow, grant] };
  const lifted = [...liftLimits(next, filled), ...liftBudget(next, progress)];
  for (const target of filled.targets) {
    if (!next.stay_within || new Zone(next, next.stay_within).holds(target)) continue;
    const name = areaAround(target, next, site);
    if (name === undefined) return no('No region or place of the site holds that point.');
    if (own(site.regions, name)) next.regions = { [name]: site.regions[name] as Area, ...next.regions };
    next.stay_within = [...next.stay_within, name];
    lifted.push(`stay_within gains ${name}. The robot is still stopped if its way there leaves the area.`);
  }
  return { possible: true, mission: next, grant, lifted };
}

/** Exactly the values given. What is not a motion is also tied to where the robot stands. */
function grantFor(filled: FilledAction, given: Action, state: State, mission: Mission): StandingGrant {
  const { action, type } = filled;
  const here = type.motion
    ? undefined
    : summarise(state, mission).at?.find((name) => Object.hasOwn(mission.places, name));
  return { action, args: exactArgs(filled, given), ...(here !== undefined && { when: { at: here } }), max_uses: 1 };
}

function liftLimits(next: Mission, { args, type }: FilledAction): string[] {
  return Object.entries(next.limits).flatMap(([name, limit]) => {
    const size = type.args[name]?.type === 'number' ? magnitudeOf(args, name) : 0;
    if (size <= limit) return [];
    next.limits = { ...next.limits, [name]: size };
    return `The limit on ${name} rises from ${limit} to ${size}, for every grant.`;
  });
}

function liftBudget(next: Mission, { actions: used }: Progress): string[] {
  if (used < (next.budget.actions ?? Infinity)) return [];
  next.budget = { ...next.budget, actions: used + 1 };
  return [`The budget of actions rises to ${used + 1}, for every grant.`];
}

/** A place by itself is smaller than any region, but leaves the robot no floor to get there on. */
function areaAround(target: Target, mission: Mission, site: Site): string | undefined {
  const geography = { places: mission.places, regions: { ...site.regions, ...mission.regions } };
  const size = (name: string): number => {
    const [left, low, right, high] = boxOf(geography.regions[name] as Area);
    return (right - left) * (high - low);
  };
  const holds = (name: string): unknown => new Zone(geography, [name]).holds(target);
  const [region] = Object.keys(geography.regions)
    .filter(holds)
    .sort((a, b) => size(a) - size(b));
  return region ?? target.name ?? Object.keys(mission.places).find(holds);
}
