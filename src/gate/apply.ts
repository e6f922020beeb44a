import { carried, ended, freshProgress, predecessors, started, travelled } from '../mission/progress.ts';
import { changed } from '../signing/trust.ts';
import type { Args, Scalar } from '../world/action-types.ts';
import {
  activeEngagement,
  copyOfEngagement,
  copyOfLedger,
  type Engagement,
  type Ledger,
  type Open,
  type Running,
} from './ledger.ts';
import type { DecisionEntry, Entry, EntryOf, Outcome, Start } from './records.ts';

const KEPT_ANSWERS = 64;
const KEPT_PETITIONS = 8;

type Next = Open<Ledger>;

/** Folds one record into the ledger. It decides nothing. */
export function apply(ledger: Ledger, entry: Entry, time: number): Ledger {
  const next = copyOfLedger(ledger);
  next.seq++;
  next.time = time;
  switch (entry.kind) {
    case 'decision':
      applyDecision(next, entry);
      break;
    case 'outcome':
      applyOutcome(next, entry);
      break;
    case 'start':
      return { ...next, gate: entry.gate, robot: entry.robot, setting: entry.setting };
    case 'halt':
      return { ...next, halt: { id: entry.id, message: entry.secret.message, rollback: entry.rollback === true } };
    case 'resumption':
      return { ...next, halt: null, floor: entry.floor };
    case 'mission':
      applyMission(next, entry);
      break;
    case 'end':
      engaged(next).status = entry.status;
      next.alerts = withoutMissionAlerts(next);
      break;
    case 'answer': {
      const { answer } = entry.secret;
      const engagement = engaged(next);
      const others = engagement.answers.filter(({ action, arg }) => action !== answer.action || arg !== answer.arg);
      engagement.answers = [...others, answer].slice(-KEPT_ANSWERS);
      break;
    }
    case 'approval':
      next.pending = next.pending.map((pending) =>
        pending.request.counter === entry.request && entry.verdict === 'approve'
          ? { ...pending, signatures: [...pending.signatures, { person: entry.by, key: entry.key }] }
          : pending,
      );
      break;
    case 'settlement':
      conclude(next, next.unsettled.find(({ id }) => id === entry.id) as Running, entry.outcome);
      next.unsettled = next.unsettled.filter(({ id }) => id !== entry.id);
      next.alerts = next.alerts.filter(({ alert, subject }) => alert !== 'unsettled' || subject !== `${entry.id}`);
      break;
    case 'trust':
      applyTrust(next, entry);
      break;
    case 'alert':
      return {
        ...next,
        alerts: [...next.alerts, { alert: entry.alert, subject: entry.subject, message: entry.message, time }],
      };
    case 'cleared':
      return { ...next, alerts: next.alerts.filter(({ alert }) => alert !== entry.alert) };
    case 'petition': {
      const { action, text, provenance } = entry.secret;
      next.petitions = [...next.petitions, { action, text, provenance, record: next.seq, time }].slice(-KEPT_PETITIONS);
      break;
    }
    case 'meter': {
      const engagement = engaged(next);
      engagement.progress = travelled(engagement.progress, entry.distance);
    }
  }
  return next;
}

/** The next ledger's own copy of its engagement, to change. */
function engaged(next: Next): Open<Engagement> {
  const engagement = copyOfEngagement(next.engagement as Engagement);
  next.engagement = engagement;
  return engagement;
}

function withoutMissionAlerts({ alerts }: Ledger): Ledger['alerts'] {
  return alerts.filter(({ alert }) => alert === 'unsettled' || alert === 'unanchored');
}

function applyDecision(next: Next, entry: DecisionEntry): void {
  const { asks, start } = entry.secret;
  if (entry.request !== undefined)
    next.pending = next.pending.filter(({ request }) => request.counter !== entry.request);
  if (asks) next.pending = [...next.pending, { ...asks, since: next.time, signatures: [] }];
  if (start) applyStart(next, entry, start);
}

function applyStart(next: Next, entry: DecisionEntry, { index, until, sets, continues }: Start): void {
  const action = entry.action as string;
  const args = entry.secret.args as Args;
  if (continues !== undefined) {
    next.running = next.running.map((running) =>
      running.id === continues
        ? { id: continues, action, args, token: running.token, index, until, sets: running.sets }
        : running,
    );
    return;
  }
  const engagement = activeEngagement(next);
  const token = entry.reason === 'emergency' ? null : (engagement as Engagement).token;
  next.running = [...next.running, { id: next.seq, action, args, token, index, until, sets }];
  // Once the robot sets off, nobody knows where it is until it arrives.
  if (sets?.at !== undefined) next.inferred = inferring(next, { at: null });
  if (engagement) engaged(next).progress = started(engagement.progress, token === null ? undefined : index);
  if (next.alerts.length > 0 && action !== 'wait') {
    next.alerts = next.alerts.filter(({ alert }) => alert !== 'idle' && alert !== 'left_region');
  }
}

function inferring({ inferred }: Ledger, sets: NonNullable<Start['sets']>): Ledger['inferred'] {
  const entries = Object.entries({ ...inferred, ...sets });
  return Object.fromEntries(entries.filter((entry): entry is [string, Scalar] => entry[1] !== null));
}

function applyOutcome(next: Next, entry: EntryOf<'outcome'>): void {
  const running = next.running.find(({ id }) => id === entry.id) as Running;
  next.running = next.running.filter((other) => other !== running);
  if (entry.unsettled) next.unsettled = [...next.unsettled, running];
  else conclude(next, running, entry.outcome === 'unknown' ? 'halted' : entry.outcome);
}

function conclude(next: Next, running: Running, outcome: Exclude<Outcome, 'unknown'>): void {
  if (outcome === 'succeeded' && running.sets) next.inferred = inferring(next, running.sets);
  if (next.engagement?.token !== running.token) return;
  const engagement = engaged(next);
  engagement.progress = ended(engagement.progress, running.index, outcome, next.time);
  if (running.action !== 'wait') engagement.busyAt = next.time;
  if (outcome === 'succeeded' && next.alerts.length > 0) {
    const step = engagement.mission.steps[running.index]?.id;
    next.alerts = next.alerts.filter(({ alert, subject }) => alert !== 'overdue' || subject !== step);
  }
}

function applyMission(next: Next, { token, secret: { mission } }: EntryOf<'mission'>): void {
  const before = next.engagement;
  const since = Math.max(next.time, mission.starts);
  next.alerts = withoutMissionAlerts(next);
  next.petitions = [];
  if (before?.mission.id !== mission.id) {
    next.engagement = {
      mission,
      token,
      status: 'active',
      progress: freshProgress(mission),
      answers: [],
      since,
      busyAt: since,
    };
    return;
  }
  const from = predecessors(before.mission, mission);
  const renumbered = (running: Running): Running => {
    const index = running.token === before.token ? from.indexOf(running.index) : -1;
    return index < 0 ? running : { ...running, token, index };
  };
  const progress = carried(before.progress, from, mission.steps.length);
  next.engagement = { ...before, mission, token, status: 'active', progress, busyAt: since };
  next.running = next.running.map(renumbered);
  next.unsettled = next.unsettled.map(renumbered);
}

/** What a revoked key signed no longer counts. */
function applyTrust(next: Next, { trust: change }: EntryOf<'trust'>): void {
  next.trust = changed(next.trust, change);
  if (change.change !== 'revoke') return;
  const stands = ({ key }: { key: string }): boolean => !change.keys.includes(key);
  next.pending = next.pending.map((pending) => ({ ...pending, signatures: pending.signatures.filter(stands) }));
  const answers = next.engagement?.answers.filter(stands);
  if (answers) engaged(next).answers = answers;
}
