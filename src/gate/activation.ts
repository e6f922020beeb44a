import { isDeepStrictEqual } from 'node:util';
import type { Mission } from '../mission/mission.ts';
import { isComplete, predecessors } from '../mission/progress.ts';
import type { Draft } from './draft.ts';
import { unenforceable } from './enforcement.ts';
import { activeEngagement, type Engagement } from './ledger.ts';
import { missionMark, type Result, refuse, signed, statementMark } from './spending.ts';
import type { Authentic } from './statements.ts';

/** The mission with this id, if an update may still continue it. */
export function unended({ ledger: { engagement } }: Draft, id: string): Engagement | undefined {
  const isOpen = engagement?.status === 'active' || engagement?.status === 'expired';
  return isOpen && engagement.mission.id === id ? engagement : undefined;
}

export function activate(draft: Draft, statement: Authentic<'mission'>): Result {
  const { payload: mission, signer, digest: token } = statement;
  const { ledger, facts, setting } = draft;
  const before = unended(draft, mission.id);
  const active = activeEngagement(ledger);
  if (mission.issuer !== signer.key) return refuse('not_permitted', 'Its issuer is not the key that signed it.');
  if (before ? mission.version <= before.mission.version : facts.spent?.includes(missionMark(mission.id))) {
    const why = before ? `is already at version ${before.mission.version}` : 'has ended or was revoked';
    return refuse('replayed', `The mission ${mission.id} ${why}.`);
  }
  if (facts.now >= mission.expires) {
    // It is spent, so that setting the clock back cannot revive it.
    const message = `The token expired at ${new Date(mission.expires).toISOString()}; the gate's clock says ${new Date(facts.now).toISOString()}.`;
    return { ...refuse('expired', message), spends: [statementMark(statement)] };
  }
  if (active && !before) {
    return refuse(
      'mission_active',
      `The mission ${active.mission.id} is still active. Close it first, or sign an update of it.`,
    );
  }
  const missing = unenforceable(mission, setting.abilities).join(', ');
  if (missing) {
    return refuse(
      'unenforceable',
      `This robot's driver cannot enforce ${missing}. To accept that, sign the mission with "unenforced: [${missing}]".`,
    );
  }
  if (before) supersede(draft, before, mission);
  const { id, version } = mission;
  draft.add({
    kind: 'mission',
    mission: id,
    version,
    token,
    ...signed(statement, missionMark(id)),
    secret: { mission },
  });
  if (isComplete((draft.ledger.engagement as Engagement).progress)) draft.endMission('completed');
  return undefined;
}

/** A running action goes on under an update only if all that it was checked against is unchanged. */
function supersede(draft: Draft, { mission: old, token }: Engagement, update: Mission): void {
  const kept = predecessors(old, update);
  const boundsOf = (mission: Mission, action: string): unknown[] => {
    const { limits, stay_within, places, regions, approvals, starts, actions, steps, allow } = mission;
    const risks = [...steps, ...allow].flatMap((grant) => (grant.action === action && grant.risk) || []);
    return [limits, stay_within, places, regions, approvals, risks, actions[action], starts > draft.facts.now];
  };
  for (const { id, action, index, token: granting } of draft.ledger.running) {
    const goesOn = kept.includes(index) && isDeepStrictEqual(boundsOf(old, action), boundsOf(update, action));
    if (granting === token && !goesOn) draft.endAction(id, 'halted', 'mission_updated');
  }
  for (const pending of draft.ledger.pending) draft.endRequest(pending, 'approval_void', 'The mission was updated.');
}

/** A revocation kills an id even before any version of it is seen. */
export function end(draft: Draft, statement: Authentic<'revocation' | 'closure'>): Result {
  const {
    kind,
    payload: { mission },
  } = statement;
  const isOpen = unended(draft, mission) !== undefined;
  if (kind === 'closure' && !isOpen)
    return refuse('not_applicable', `The mission ${mission} is not this robot's open mission.`);
  draft.add({ kind, mission, ...signed(statement, missionMark(mission)) });
  if (isOpen) draft.endMission(kind === 'closure' ? 'closed' : 'revoked');
  return undefined;
}
