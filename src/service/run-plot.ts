import { loadMaps } from '../authoring/maps/site-maps.ts';
import { drawSite } from '../drawing/drawing.ts';
import type { Decision } from '../gate/decision.ts';
import { fill } from '../mission/fill.ts';
import { policyOf } from '../mission/policy.ts';
import { pointOf } from '../safety/motion.ts';
import type { Point } from '../world/geometry.ts';
import { parseAction } from '../world/parse-action.ts';
import type { Site } from '../world/site.ts';
import type { Controls } from './controls.ts';

/** A proposal that was denied. */
export interface Refused {
  readonly proposal: string;
  readonly decision: Decision;
}

/** Where a refusal is marked: at the target that was at fault, else at the goal, else at the robot. */
function markOf(site: Site, { proposal, decision }: Refused, pose: Point | undefined): Point | undefined {
  const parsed = parseAction(proposal);
  const filled = parsed.ok ? fill(policyOf(site), parsed.value, { pose }) : undefined;
  const targets = filled && 'targets' in filled ? filled.targets : [];
  const target = targets.find(({ arg }) => arg === decision.field) ?? targets.at(-1);
  return (target && pointOf(site, target)) ?? pose;
}

/** Starts to follow the robot. The function that it returns draws where the robot has gone since. */
export async function startPlot(gate: Controls, site: Site): Promise<(refused: readonly Refused[]) => Promise<string>> {
  const [{ next }, before] = await Promise.all([gate.trail(Number.MAX_SAFE_INTEGER), gate.status()]);
  return async (refused) => {
    const [{ poses }, { state, mission }] = await Promise.all([gate.trail(next), gate.status()]);
    const { pose } = state;
    const refusals = refused.flatMap((each) => {
      const at = markOf(site, each, pose);
      return at ? { at, from: pose, label: `refused: ${each.decision.reason}` } : [];
    });
    const route = [before.state.pose, ...poses, pose].filter((point) => point !== undefined);
    const title = mission ? `${site.name}, ${mission.name}` : site.name;
    return drawSite({ site, maps: loadMaps(site), title, granted: mission?.stay_within, route, refusals, robot: pose });
  };
}
