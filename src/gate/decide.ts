import { deviationOf } from '../mission/violation.ts';
import { digestOf } from '../signing/envelope.ts';
import { decideStatement } from './authority.ts';
import { keepTime, lapse, meter, raiseDelays } from './deadlines.ts';
import { Draft } from './draft.ts';
import { unenforceable } from './enforcement.ts';
import { changeTrust } from './enrolment.ts';
import type { Facts, Input, Setting } from './inputs.ts';
import { judge } from './judge.ts';
import { activeEngagement, type Ledger } from './ledger.ts';
import { decideProposal } from './proposal.ts';
import type { Entry } from './records.ts';
import type { Rejection } from './statements.ts';

export interface Decided {
  readonly entries: readonly Entry[];
  /** The ledger with those entries applied. */
  readonly ledger: Ledger;
}

/** The records that follow from one input. Pure: time, state and keys all come in as arguments. */
export function decide(ledger: Ledger, input: Input, facts: Facts, setting: Setting): Decided {
  const draft = new Draft(ledger, facts, setting);
  // What ran when the last owner died has an unknown outcome, even if its time is up by now.
  if (input.type === 'start') start(draft, input);
  lapse(draft);
  respond(draft, input);
  meter(draft);
  return draft;
}

function start(draft: Draft, { gate, robot, site, abilities }: Input & { type: 'start' }): void {
  const setting = digestOf({ site, abilities });
  const { running } = draft.ledger;
  if (setting !== draft.ledger.setting || running.length > 0) draft.add({ kind: 'start', gate, robot, setting });
  for (const { id } of running) draft.endAction(id, 'unknown', 'restart');
  // The driver may be another than the one that the mission was activated for.
  const mission = activeEngagement(draft.ledger)?.mission;
  const missing = mission && unenforceable(mission, abilities).join(', ');
  if (!missing) return;
  draft.endMission('closed');
  draft.alert('unenforceable', mission.id, `The mission was closed: the present driver cannot enforce ${missing}.`);
}

function respond(draft: Draft, input: Input): void {
  switch (input.type) {
    case 'propose':
      decideProposal(draft, input.action, { key: input.key });
      break;
    case 'malformed': {
      const secret = { message: `That is not an action: ${input.problem}. Send {"action": name, "args": {...}}.` };
      const violated = ['action'] as const;
      draft.add({
        kind: 'decision',
        decision: 'deny',
        reason: 'malformed',
        deviation: deviationOf(violated),
        violated,
        secret,
      });
      break;
    }
    case 'petition': {
      const { provenance } = judge(draft.ledger, input.action, draft.facts, draft.setting);
      draft.add({ kind: 'petition', secret: { action: input.action, text: input.text, provenance } });
      break;
    }
    case 'stop':
      draft.add({ kind: 'stop', by: input.by });
      draft.endEverything(input.by === 'planner' ? 'cancelled' : 'halted', 'stop');
      break;
    case 'halt':
      halt(draft, input);
      break;
    case 'outcome':
      draft.endAction(input.id, input.outcome, input.cause, input.message);
      break;
    case 'stray':
      draft.add({ kind: 'stop', by: 'gate' });
      draft.endEverything('halted', 'outside_region');
      draft.alert('left_region', draft.ledger.robot, input.message);
      break;
    case 'observe':
      draft.add({ kind: 'observation', source: input.source, secret: { text: input.evidence.text } });
      break;
    case 'statement':
      decideStatement(draft, input.text, input.key);
      break;
    case 'forgery':
      refuse(draft, input.rejection);
      break;
    case 'trust':
      refuse(draft, changeTrust(draft, input.change));
      break;
    case 'anchor':
      if (input.problem !== null) draft.alert('unanchored', 'anchor', input.problem);
      else if (draft.ledger.alerts.some(({ alert }) => alert === 'unanchored'))
        draft.add({ kind: 'cleared', alert: 'unanchored' });
      break;
    case 'count':
      draft.add({ kind: 'counted', counts: input.counts });
      break;
    case 'tick':
      raiseDelays(draft);
      keepTime(draft);
  }
}

function refuse(draft: Draft, rejection: Rejection | undefined): void {
  if (rejection) draft.add({ kind: 'refusal', reason: rejection.refusal, secret: { message: rejection.message } });
}

/** Each halt gets a new id, so a resume that was signed before it cannot lift it. None hides a rollback. */
function halt(draft: Draft, { id, message, rollback }: Input & { type: 'halt' }): void {
  const present = draft.ledger.halt;
  if (present?.rollback && (!rollback || present.message === message)) return;
  draft.add({ kind: 'halt', id, rollback, secret: { message } });
  draft.endEverything('halted', 'halt');
}
