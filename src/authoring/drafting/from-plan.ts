import { fill } from '../../mission/fill.ts';
import { MAX_GRANTS } from '../../mission/mission.ts';
import { policyOf } from '../../mission/policy.ts';
import { isStop } from '../../world/action.ts';
import { InputError } from '../../world/input-error.ts';
import { parseAction } from '../../world/parse-action.ts';
import type { State } from '../../world/state.ts';
import { exactArgs, strangerIn } from '../exact-grant.ts';
import { parseMission } from '../mission.ts';
import type { PlanLine } from '../plan.ts';
import { durationText } from '../reader/quantities.ts';
import { suggest } from '../reader/spelling.ts';
import { missionText } from './compose.ts';
import { DEFAULT_VALIDITY, type DraftOptions } from './draft.ts';

type Options = Pick<DraftOptions, 'site' | 'robot' | 'speed' | 'validFor'> & { readonly file?: string };

/** The text of the tightest mission that allows a plan: a step for each action, in its order, with its very values. */
export function draftFromPlan(plan: readonly PlanLine[], { site, robot, speed, validFor, file }: Options): string {
  let state: State = {};
  const steps = plan.flatMap(({ line, proposal }) => {
    const fail = (message: string): never => {
      throw new InputError({ file, line, message });
    };
    const parsed = parseAction(proposal);
    const given = parsed.ok ? parsed.value : fail(`this is not an action: ${parsed.problem}`);
    if (isStop(given)) return [];
    const filled = fill(policyOf(site), given, state);
    if ('reason' in filled) {
      const isUnknown = filled.reason === 'unknown_action';
      return fail(
        isUnknown ? filled.message.slice(0, -1) + suggest(given.action, Object.keys(site.actions)) : filled.message,
      );
    }
    const stranger = strangerIn(filled, site);
    if (stranger) fail(stranger);
    if (Math.abs(Number(filled.args.speed)) > (speed ?? Infinity))
      fail(`this is faster than the limit of ${speed} m/s`);
    // A point without a frame is on the floor that the robot is on by then.
    if (filled.type.motion) state = { pose: filled.targets.at(-1)?.point ?? state.pose };
    return { action: filled.action, args: exactArgs(filled, given) };
  });
  if (steps.length === 0) throw new InputError({ file, message: 'the plan only stops, which needs no mission' });
  if (steps.length > MAX_GRANTS) throw new InputError({ file, message: `a mission has at most ${MAX_GRANTS} steps` });
  const limits = speed === undefined ? undefined : { speed };
  const text = missionText({
    name: 'from-plan',
    robot,
    valid_for: durationText(validFor ?? DEFAULT_VALIDITY),
    limits,
    steps,
  });
  parseMission(text, site, 'the draft');
  return text;
}
