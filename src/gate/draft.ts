import { resolve } from '../mission/fill.ts';
import { type Policy, policyOf } from '../mission/policy.ts';
import { isComplete } from '../mission/progress.ts';
import type { FilledAction } from '../world/action.ts';
import { apply } from './apply.ts';
import type { DenialReason } from './decision.ts';
import type { Facts, Setting } from './inputs.ts';
import { activeEngagement, type Engagement, type Ledger, type Pending, type Running } from './ledger.ts';
import type { AlertKind, Entry, EntryOf, Outcome } from './records.ts';

/** The policy that granted a running action. An action never outlives its token. */
export function policyFor(ledger: Ledger, { site }: Setting, running: Running): Policy {
  return policyOf(running.token === null ? site : (ledger.engagement as Engagement).mission);
}

export function filledOf(ledger: Ledger, setting: Setting, running: Running): FilledAction {
  return resolve(policyFor(ledger, setting, running), running.action, running.args);
}

/** The records that one input leads to, and the ledger as it will be after them. */
export class Draft {
  ledger: Ledger;
  readonly entries: Entry[] = [];
  readonly facts: Facts;
  readonly setting: Setting;

  constructor(ledger: Ledger, facts: Facts, setting: Setting) {
    this.ledger = ledger;
    this.facts = facts;
    this.setting = setting;
  }

  add(entry: Entry): void {
    this.entries.push(entry);
    this.ledger = apply(this.ledger, entry, this.facts.now);
  }

  /** An alert that stands is not raised again. */
  alert(alert: AlertKind, subject: string, message: string): void {
    if (this.ledger.alerts.some((other) => other.alert === alert && other.subject === subject)) return;
    this.add({ kind: 'alert', alert, subject, message });
  }

  /** Ends one action, with all that follows from that. The first outcome for an action stands. */
  endAction(id: number, outcome: Outcome, cause: string, message?: string): void {
    const running = this.ledger.running.find((other) => other.id === id);
    if (!running) return;
    const unsettled = (outcome === 'unknown' && this.#leavesDoubt(running)) || undefined;
    const { action } = running;
    this.add({ kind: 'outcome', id, action, outcome, cause, unsettled, secret: message ? { message } : undefined });
    if (unsettled)
      this.alert('unsettled', `${id}`, `Nobody knows how action ${id} (${action}) ended. An operator must settle it.`);
    this.review(running);
  }

  /** Completes the mission, or says that it is stuck, after one of its steps has ended. */
  review({ token, index }: Running): void {
    const engagement = activeEngagement(this.ledger);
    const step = engagement?.token === token ? engagement.mission.steps[index] : undefined;
    if (!engagement || !step) return;
    if (isComplete(engagement.progress)) this.endMission('completed');
    else if ((engagement.progress.spent[index] as number) >= step.attempts) {
      this.alert('stuck', step.id, `The step ${step.id} has no tries left. A signed update can give it more.`);
    }
  }

  /** An emergency action needs no mission, so it goes on. */
  endMission(status: EntryOf<'end'>['status']): void {
    const { mission, token } = this.ledger.engagement as Engagement;
    this.add({ kind: 'end', mission: mission.id, status });
    for (const running of this.ledger.running) {
      if (running.token === token) this.endAction(running.id, 'halted', `mission_${status}`);
    }
    for (const pending of this.ledger.pending) {
      if (pending.request.token === token) this.endRequest(pending, 'approval_void', `The mission is ${status}.`);
    }
  }

  endEverything(outcome: Outcome, cause: string): void {
    for (const { id } of this.ledger.running) this.endAction(id, outcome, cause);
    for (const pending of this.ledger.pending) this.endRequest(pending, 'approval_void', 'The robot was stopped.');
  }

  endRequest({ request, since }: Pending, reason: DenialReason, message: string): void {
    const { action, args, counter } = request;
    const waited = this.facts.now - since;
    this.add({
      kind: 'decision',
      decision: 'deny',
      reason,
      action,
      request: counter,
      waited,
      secret: { message, args },
    });
  }

  /** A stopped hold, a wait or a sensor leaves nothing to find out, unless a step depends on it. */
  #leavesDoubt(running: Running): boolean {
    const { terms } = policyFor(this.ledger, this.setting, running);
    if (running.index < terms.steps.length) return true;
    return running.action !== 'drive' && running.action !== 'wait' && !terms.actions[running.action]?.concurrent;
  }
}
