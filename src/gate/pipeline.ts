import { resolve } from '../mission/fill.ts';
import type { FilledAction } from '../world/action.ts';
import { messageOf } from '../world/input-error.ts';
import type { Clock } from './clock.ts';
import type { Decided } from './decide.ts';
import { type Decision, denial } from './decision.ts';
import { policyFor } from './draft.ts';
import { Allowance } from './flood.ts';
import type { Facts, Input, Setting } from './inputs.ts';
import { failedCheck, subjectOf } from './judge.ts';
import type { Running } from './ledger.ts';
import type { Owner } from './owner.ts';
import type { DecisionEntry, Entry } from './records.ts';
import { decisionOf, type Handled, OVERLOADED } from './reply.ts';

/** Records that may wait for the disk. Beyond this, proposals are denied at once. */
export const MAX_BACKLOG = 4096;

/** An action that some records allow. */
interface Launch {
  readonly entry: DecisionEntry;
  readonly id: number;
  readonly action: FilledAction;
}

const MESSAGES = {
  storage_failed: (detail: string) => `The gate cannot keep its record, so it allows nothing: ${detail}.`,
  overloaded: () => OVERLOADED,
  stopped: () => 'The robot was stopped before this action could start.',
  internal_error: (detail: string) => `The gate failed to decide, so it denies: ${detail}.`,
};

const AROUND = new Set<Entry['kind']>(['outcome', 'end', 'alert', 'meter']);

/** Takes an input from outside through deciding, recording and dispatch, and always answers. */
export class Pipeline {
  readonly noise = new Allowance();
  isClosed = false;
  readonly #owner: Owner;
  readonly #setting: Setting;
  readonly #clock: Clock;
  #watching: Promise<void> | undefined;

  constructor(owner: Owner, setting: Setting, clock: Clock) {
    this.#owner = owner;
    this.#setting = setting;
    this.#clock = clock;
  }

  /** For an input that never gets as far as a record. */
  turnAway(reason: keyof typeof MESSAGES, detail = this.#owner.trouble): Handled {
    this.#owner.tally.add(reason);
    return { entry: undefined, record: null, decision: denial(reason, MESSAGES[reason](detail)) };
  }

  /** Asks the outside safety checks about what the input would start, then decides it afresh with their answer. */
  async consultOn(input: Input, known: Partial<Facts>, stops: number): Promise<Handled> {
    const { consult } = this.#setting.safety;
    const owner = this.#owner;
    const facts = { ...owner.facts(), ...known };
    const launch = consult && owner.journal && this.#launchIn(owner.decide(input, facts));
    // With nothing to ask about, the same facts give the same denial.
    if (!launch) return this.handle(input, facts);
    const hazard = (await consult(launch.action, facts.state).catch(failedCheck)) ?? null;
    if (input.type === 'propose' && owner.actuator.stops !== stops) return this.turnAway('stopped');
    const consulted = { about: subjectOf(launch.action), hazard };
    return this.handle(input, { ...known, consulted });
  }

  handle(input: Input, known?: Partial<Facts>): Promise<Handled> {
    return new Promise((answer) => {
      const atOnce = this.#begin(input, known, answer);
      if (atOnce) answer(atOnce);
    });
  }

  /** Returns the answer if there is nothing to record; otherwise `answer` gets it after the commit. */
  #begin(input: Input, known: Partial<Facts> | undefined, answer: (handled: Handled) => void): Handled | undefined {
    const owner = this.#owner;
    const { journal } = owner;
    if (!journal) return this.turnAway('storage_failed');
    if (this.isClosed) return this.turnAway('storage_failed', 'it is closing');
    // A statement may take authority away, so a flood of proposals must not shut it out.
    if (journal.backlog >= MAX_BACKLOG && input.type !== 'statement') return this.turnAway('overloaded');
    let facts: Facts;
    let decided: Decided;
    try {
      facts = known ? Object.assign(owner.facts(), known) : owner.facts();
      decided = owner.decide(input, facts);
    } catch (error) {
      return this.turnAway('internal_error', messageOf(error));
    }

    const only = decided.entries.length === 1 ? decided.entries[0] : undefined;
    const noise = only && noiseIn(only);
    if (noise && !this.noise.take(this.#clock.steady())) {
      owner.tally.add(noise);
      return {
        entry: only,
        record: null,
        decision: only.kind === 'decision' ? decisionOf(only, null, decided.ledger) : undefined,
      };
    }
    const launch = this.#launchIn(decided);
    owner.record(decided, input, facts, (durable) => {
      const handled = durable ? handledBy(decided, input) : this.turnAway('storage_failed');
      if (!durable || !launch || this.#dispatch(launch, facts)) answer(handled);
      else answer({ ...handled, decision: denial('stopped', MESSAGES.stopped(), handled.decision?.record) });
    });
    if (launch) {
      this.noise.earn();
      owner.actuator.prepare(launch.action.action);
      if (launch.entry.secret.start?.continues === undefined) owner.watch(facts);
      else this.#watchSoon();
    }
    return undefined;
  }

  /** For a new velocity, whose stream is watched already: once its commit has begun, and before that can land. */
  #watchSoon(): void {
    this.#watching ??= Promise.resolve().then(() => {
      this.#watching = undefined;
      this.#owner.watch();
    });
  }

  #launchIn({ entries, ledger }: Decided): Launch | undefined {
    const index = entries.findIndex((entry) => entry.kind === 'decision' && entry.secret.start !== undefined);
    if (index < 0) return undefined;
    const entry = entries[index] as DecisionEntry;
    const id = entry.secret.start?.continues ?? ledger.seq - entries.length + index + 1;
    const running = ledger.running.find((other) => other.id === id) as Running;
    return { entry, id, action: resolve(policyFor(ledger, this.#setting, running), running.action, running.args) };
  }

  /**
   * A stop, a halt, a breach or the mission's end takes an action out of the ledger at once. So one that is
   * still there, once time and state have been read again, has had no stop since it was decided.
   */
  #dispatch({ entry, id, action }: Launch, decidedOn: Facts): boolean {
    const owner = this.#owner;
    const facts = owner.facts();
    if (facts.now >= (owner.ledger.engagement?.mission.expires ?? Infinity)) owner.run({ type: 'tick' });
    if (facts.state !== decidedOn.state) owner.watch();
    if (!owner.journal || !owner.ledger.running.some((running) => running.id === id)) return false;
    owner.actuator.send(action, id, entry.secret.start?.replaces, this.#clock.steady());
    return true;
  }
}

/** The name to count a record under, if it changes nothing and a flood could repeat it without end. */
function noiseIn(entry: Entry): string | undefined {
  if (entry.kind === 'decision') return entry.secret.start || entry.secret.asks ? undefined : entry.reason;
  if (entry.kind === 'refusal') return entry.spends ? undefined : `refused_${entry.reason}`;
  return entry.kind === 'petition' ? entry.kind : undefined;
}

/** Other records may come first, such as an expiry, and others may follow, such as an alert. */
function handledBy({ entries, ledger }: Decided, input: Input): Handled {
  const first = ledger.seq - entries.length + 1;
  const last = entries.findLastIndex(({ kind }) => kind === 'decision');
  const decisionAt = (index: number): Decision => decisionOf(entries[index] as DecisionEntry, first + index, ledger);
  if (input.type === 'propose' || input.type === 'malformed') {
    return { entry: entries[last], record: first + last, decision: decisionAt(last) };
  }
  const index = entries.findIndex(({ kind }) => kind !== 'decision' && !AROUND.has(kind));
  const entry = entries[index];
  return {
    entry,
    record: first + index,
    decision: entry?.kind === 'approval' && last > index ? decisionAt(last) : undefined,
  };
}
