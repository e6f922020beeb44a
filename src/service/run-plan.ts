import type { Decision } from '../gate/decision.ts';
import type { Ending } from '../gate/endings.ts';
import { own } from '../world/names.ts';
import { parseAction } from '../world/parse-action.ts';
import type { Site } from '../world/site.ts';
import type { Controls } from './controls.ts';

export interface PlanEvents {
  decided(index: number, decision: Decision): void;
  ended(index: number, ending: Ending): void;
}

export interface PlanOptions {
  readonly site: Site;
  /** Stay for an action that needs approval, rather than leave it waiting. */
  readonly waitForApproval: boolean;
  readonly signal?: AbortSignal;
}

/** `stranded`: a motion did not arrive, so what was meant for its goal was not proposed. */
export type PlanResult = 'done' | 'done_with_failures' | 'denied' | 'pending' | 'stranded' | 'interrupted';

/** Proposes each action once the one before it has ended, up to the first denial. */
export async function runPlan(
  gate: Pick<Controls, 'propose' | 'outcome'>,
  plan: readonly string[],
  { site, waitForApproval, signal }: PlanOptions,
  events: PlanEvents,
): Promise<PlanResult> {
  const isMotion = (proposal: string | undefined): boolean => {
    const parsed = parseAction(proposal);
    return parsed.ok && own(site.actions, parsed.value.action)?.motion === true;
  };
  let result: PlanResult = 'done';
  for (const [index, proposal] of plan.entries()) {
    if (signal?.aborted) return 'interrupted';
    const decision = await gate.propose(proposal);
    events.decided(index, decision);
    if (decision.decision === 'deny') return 'denied';
    if (decision.decision === 'pending' && !waitForApproval) return 'pending';
    if (decision.id === undefined) continue;
    const ending = await gate.outcome(decision.id);
    events.ended(index, ending);
    if (ending.outcome === 'succeeded') continue;
    if (ending.outcome === 'denied') return 'denied';
    // Someone has stopped the robot. The plan must not set it going again.
    if (ending.outcome === 'cancelled') return 'interrupted';
    if (isMotion(proposal) && !isMotion(plan[index + 1])) return 'stranded';
    result = 'done_with_failures';
  }
  return result;
}
