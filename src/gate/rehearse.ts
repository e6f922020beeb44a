import { isStop, velocityOf } from '../world/action.ts';
import { advance } from '../world/geometry.ts';
import { parseAction } from '../world/parse-action.ts';
import type { State, StateValue } from '../world/state.ts';
import { decide } from './decide.ts';
import type { Decision } from './decision.ts';
import { Draft, filledOf } from './draft.ts';
import { evidenceOf } from './evidence.ts';
import type { Facts, Input, Setting } from './inputs.ts';
import type { Ledger, Running } from './ledger.ts';
import { decideProposal, effectsOf } from './proposal.ts';
import type { DecisionEntry } from './records.ts';
import { decisionOf } from './reply.ts';

export const MAX_REHEARSED = 10_000;

export const STOPPED: Decision = {
  decision: 'allow',
  reason: 'stop',
  field: null,
  message: 'The robot was told to stop.',
  deviation: 0,
  provenance: {},
  record: null,
};

/** The input that a planner's bytes amount to. */
export function inputOf(proposal: unknown, key?: string): Input {
  const parsed = parseAction(proposal);
  if (parsed.ok)
    return isStop(parsed.value) ? { type: 'stop', by: 'planner' } : { type: 'propose', action: parsed.value, key };
  return {
    type: 'malformed',
    problem: parsed.problem,
    evidence: evidenceOf(typeof proposal === 'string' ? proposal : ''),
  };
}

/**
 * Decides a whole plan on a copy of the ledger, up to its first denial, as if each action succeeded and each approval
 * came. Nothing is recorded, spent or sent, and no outside safety check is asked.
 */
export function* rehearse(
  start: Ledger,
  plan: readonly unknown[],
  factsOf: (input: Input) => Facts,
  setting: Setting,
): Generator<Decision> {
  let ledger = start;
  let state: State | undefined;
  for (const proposal of plan) {
    const input = inputOf(proposal);
    const present = factsOf(input);
    const facts = { ...present, state: state ?? present.state };
    const decided = decide(ledger, input, facts, setting);
    const entry = decided.entries.findLast(({ kind }) => kind === 'decision') as DecisionEntry;
    const decision = input.type === 'stop' ? STOPPED : { ...decisionOf(entry, null, decided.ledger), id: undefined };
    yield decision;
    if (decision.decision === 'deny') return;

    const draft = new Draft(decided.ledger, facts, setting);
    if (decision.decision === 'pending') approveInFull(draft, entry.repeats ?? entry.secret.asks?.request.counter);
    state = facts.state;
    for (const running of draft.ledger.running) {
      state = after(draft, running, state);
      draft.endAction(running.id, 'succeeded', 'rehearsed');
    }
    ledger = draft.ledger;
  }
}

function approveInFull(draft: Draft, counter: number | undefined): void {
  for (const pending of draft.ledger.pending.filter(({ request }) => request.counter === counter)) {
    const signatures = pending.rules.flatMap(({ of }) => of.map((person) => ({ person, key: '' })));
    decideProposal(draft, pending.given, { approved: { ...pending, signatures } });
  }
}

/** The state that the action's type says will follow. */
function after({ ledger, setting }: Draft, running: Running, before: State): State {
  const filled = filledOf(ledger, setting, running);
  const state: Record<string, StateValue | undefined> = { ...before };
  for (const [key, value] of Object.entries(effectsOf(filled))) state[key] = value ?? undefined;
  if (!filled.type.motion || !before.pose) return state;
  const { action, args, targets } = filled;
  const goal =
    action === 'drive' ? advance(before.pose, velocityOf(args), args.seconds as number) : targets.at(-1)?.point;
  return { ...state, pose: goal ?? before.pose };
}
