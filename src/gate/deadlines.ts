import { policyOf } from '../mission/policy.ts';
import { isDone } from '../mission/progress.ts';
import type { Draft } from './draft.ts';
import { activeEngagement, type Engagement, type Ledger } from './ledger.ts';
import { isTimed } from './proposal.ts';

/** While the robot moves, a crash loses at most this many metres of the distance meter. */
const METER_STEP = 5;
/** A crash and a clock set back give a mission at most this many milliseconds back, besides the time that the gate was off. */
const HEARTBEAT = 60_000;

/** Ends whatever has run out of time. It comes before every input, so nothing is decided on lapsed authority. */
export function lapse(draft: Draft): void {
  const { now } = draft.facts;
  const expires = activeEngagement(draft.ledger)?.mission.expires ?? Infinity;
  for (const { id, action, until, token } of draft.ledger.running) {
    if (until > now || (token !== null && until > expires) || draft.facts.unsent?.includes(id)) continue;
    if (isTimed(action)) draft.endAction(id, 'succeeded', 'elapsed');
    else draft.endAction(id, 'unknown', 'timeout');
  }
  if (now >= expires && activeEngagement(draft.ledger)) draft.endMission('expired');
  for (const pending of draft.ledger.pending) {
    if (now >= pending.request.expires) draft.endRequest(pending, 'approval_void', 'Nobody approved it in time.');
  }
}

/** When `lapse` next has something to end. */
export function nextDeadline(ledger: Ledger): number {
  let next = activeEngagement(ledger)?.mission.expires ?? Infinity;
  for (const { until } of ledger.running) next = Math.min(next, until);
  for (const { request } of ledger.pending) next = Math.min(next, request.expires);
  return next;
}

/** Writes down the distance travelled: now and then while the robot moves, and all of it once it is at rest. */
export function meter(draft: Draft): void {
  const { engagement, running } = draft.ledger;
  const { distance } = draft.facts;
  if (!engagement || distance === undefined) return;
  const unwritten = distance - engagement.progress.distance;
  const hasEnded = running.length === 0 && draft.entries.some(({ kind }) => kind === 'outcome');
  if (unwritten >= METER_STEP || (unwritten > 0 && hasEnded)) draft.add({ kind: 'meter', distance });
}

/** A restart goes on from the time of the last record, so an active mission never goes long without one. */
export function keepTime(draft: Draft): void {
  const engagement = activeEngagement(draft.ledger);
  const { now, distance = 0 } = draft.facts;
  if (engagement && now - draft.ledger.time >= HEARTBEAT) {
    draft.add({ kind: 'meter', distance: Math.max(distance, engagement.progress.distance) });
  }
}

/** A delay raises an alert and blocks nothing: blocking would help whoever is stalling the robot. */
export function raiseDelays(draft: Draft): void {
  const engagement = activeEngagement(draft.ledger);
  if (!engagement) return;
  const { now } = draft.facts;
  const { max_idle: maxIdle } = engagement.mission;
  for (const { index, id, within } of policyOf(engagement.mission).timedSteps) {
    if (isDone(engagement.progress, index)) continue;
    if (now > openedAt(engagement, index) + within) draft.alert('overdue', id, `The step ${id} is overdue.`);
  }
  const isIdle = draft.ledger.running.every(({ action }) => action === 'wait');
  if (maxIdle !== undefined && isIdle && now > engagement.busyAt + maxIdle) {
    draft.alert(
      'idle',
      engagement.mission.id,
      `The mission is overdue: the robot has done nothing for ${maxIdle / 1000} s.`,
    );
  }
}

/** Infinity while the step still waits for another. */
export function openedAt({ mission, progress, since }: Engagement, step: number): number {
  const policy = policyOf(mission);
  return (mission.steps[step]?.after ?? []).reduce((latest, id) => {
    const earlier = policy.stepNumber(id);
    return Math.max(latest, isDone(progress, earlier) ? (progress.done[earlier] as number) : Infinity);
  }, since);
}
