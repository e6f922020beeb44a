import { randomBytes } from 'node:crypto';
import type { Head } from '../audit/chain.ts';
import { InputError, messageOf } from '../world/input-error.ts';
import { Actuator } from './actuator.ts';
import { Alarm } from './alarm.ts';
import type { Anchor } from './anchor.ts';
import { Anchoring } from './anchoring.ts';
import type { Clock } from './clock.ts';
import { nextDeadline } from './deadlines.ts';
import { type Decided, decide } from './decide.ts';
import type { Driver } from './driver.ts';
import { Endings } from './endings.ts';
import { Tally } from './flood.ts';
import type { Facts, Input, Setting } from './inputs.ts';
import { Journal, type Written } from './journal.ts';
import { EMPTY_LEDGER, type Ledger, type Open } from './ledger.ts';
import { Monitor } from './monitor.ts';
import type { GateRecord } from './records.ts';
import { Senses } from './senses.ts';
import { Fenced, type Store } from './store.ts';

/** All in milliseconds. The gate wakes for each deadline, and besides at these paces while an action runs. */
const CLOSE_TICK = 20;
const BUSY_TICK = 250;
const COUNT_INTERVAL = 1000;
const RELOAD_INTERVAL = 1000;
export const COMMIT_DEADLINE = 5000;

export interface Machinery {
  /** The log's own name. A signed approval or settlement for one gate is no good at another. */
  readonly id: string;
  readonly robot: string;
  readonly store: Store;
  /** 32 bytes that encrypt the private fields of records. */
  readonly sealKey: Buffer;
  readonly driver: Driver;
  readonly clock: Clock;
  readonly anchor?: Anchor;
}

/** The one owner of a robot's log. It turns inputs into records, keeps watch, and starts afresh after a failed commit. */
export class Owner {
  readonly senses: Senses;
  readonly actuator: Actuator;
  readonly anchoring: Anchoring | undefined;
  readonly endings = new Endings();
  readonly tally = new Tally();
  readonly listeners = new Set<(record: GateRecord) => void>();
  /** Absent while the store is failing, and once the owner has retired. */
  journal: Journal | undefined;
  /** Why there is no journal. */
  trouble = 'it is starting';
  /** Resolved when another process has claimed the robot. */
  readonly fenced = Promise.withResolvers<void>();

  readonly #parts: Machinery;
  readonly #setting: Setting;
  readonly #alarm: Alarm;
  #monitor: Monitor;
  #lastLedger = EMPTY_LEDGER;
  /** A halt that no commit has taken yet. */
  #unlatched: Input | undefined;
  #commit = { number: 0, since: 0 };
  #countedAt = 0;
  #reloadedAt = -Infinity;
  #isRetired = false;

  constructor(parts: Machinery, setting: Setting) {
    this.#parts = parts;
    this.#setting = setting;
    this.#alarm = new Alarm(parts.clock);
    this.#monitor = new Monitor(setting);
    this.senses = new Senses(parts.clock, setting);
    this.actuator = new Actuator(parts.driver, {
      sendFailed: (id, error) =>
        this.run({ type: 'outcome', id, outcome: 'unknown', cause: 'driver_error', message: messageOf(error) }),
      stopFailed: (error) => this.ledger.halt ?? this.halt(`The driver could not stop the robot: ${messageOf(error)}`),
    });
    this.anchoring =
      parts.anchor &&
      new Anchoring(parts.anchor, {
        contradicted: (how) => this.halt(`The log was rolled back or replaced: ${how}`, true),
        reached: (problem) => this.run({ type: 'anchor', problem }),
      });
  }

  get ledger(): Ledger {
    return this.journal?.ledger ?? this.#lastLedger;
  }

  /** The path of a first start, a restart, a failover and a failed commit alike. */
  async load(): Promise<void> {
    const { id: gate, robot, store, sealKey } = this.#parts;
    const journal = await Journal.open(store, sealKey, {
      committed: (written, head) => this.#committed(written, head),
      failed: (error) => this.#fail(error),
    });
    const { ledger } = journal;
    if (ledger.seq > 0 && (ledger.robot !== robot || ledger.gate !== gate)) {
      throw new InputError(
        `This log belongs to the gate ${ledger.gate} of ${ledger.robot}, not to ${gate} of ${robot}.`,
      );
    }
    const unreachable = await this.anchoring?.compare(journal.head, ledger.halt?.rollback === true);
    if (this.#isRetired) return;
    this.journal = journal;
    this.#monitor = new Monitor(this.#setting);
    this.#commit = { number: 0, since: this.#parts.clock.steady() };
    this.senses.resume(ledger);
    this.senses.follow(ledger);
    const unlatched = this.#unlatched;
    this.run({ type: 'start', gate, robot, site: this.#setting.site, abilities: this.#setting.abilities });
    if (unreachable) this.run({ type: 'anchor', problem: unreachable });
    if (unlatched) this.#latch(unlatched);
    // A stop may have been lost with the failed commit.
    if (this.#lastLedger !== EMPTY_LEDGER) this.run({ type: 'stop', by: 'gate' });
    this.#keepTime();
  }

  facts(): Open<Facts> {
    const { ledger } = this;
    const facts = this.senses.facts(ledger);
    for (const { id, until } of ledger.running) {
      if (until <= facts.now && !this.actuator.has(id)) facts.unsent = [...(facts.unsent ?? []), id];
    }
    return facts;
  }

  /** Decides without recording. */
  decide(input: Input, facts: Facts): Decided {
    return decide(this.ledger, input, facts, this.#setting);
  }

  /** Applies records at once, and stops what they end. `done` follows their commit. */
  record(decided: Decided, input: Input, facts: Facts, done?: (durable: boolean) => void): void {
    const { journal } = this;
    if (!journal || decided.entries.length === 0) {
      done?.(journal !== undefined);
      return;
    }
    try {
      journal.write(decided, { input, facts }, done);
    } catch (error) {
      this.#fail(error);
      done?.(false);
      return;
    }
    this.senses.follow(decided.ledger);
    this.endings.note(decided);
    this.actuator.follow(decided);
    this.#keepTime();
  }

  /** For inputs that nobody may refuse. If one cannot be decided, the robot is stopped. */
  run(input: Input, done?: (durable: boolean) => void): void {
    if (!this.journal) {
      done?.(false);
      return;
    }
    try {
      const facts = this.facts();
      this.record(this.decide(input, facts), input, facts, done);
    } catch (error) {
      this.#fail(error);
      done?.(false);
    }
  }

  /** Stops the robot whatever the store is doing, and latches as soon as the store lets it. */
  halt(message: string, rollback?: true, done?: (durable: boolean) => void): void {
    const { stops } = this.actuator;
    const input: Input = { type: 'halt', id: randomBytes(12).toString('base64url'), message, rollback };
    this.#latch(input, done);
    if (this.actuator.stops === stops) this.actuator.stop();
  }

  #latch(input: Input, done?: (durable: boolean) => void): void {
    const isRollback = (other?: Input): boolean => other?.type === 'halt' && other.rollback === true;
    if (!isRollback(this.#unlatched) || isRollback(input)) this.#unlatched = input;
    this.run(input, (durable) => {
      if (durable && this.#unlatched === input) this.#unlatched = undefined;
      done?.(durable);
    });
  }

  /** Ends whatever may not go on. */
  watch(facts: Facts = this.facts()): void {
    if (!this.journal) return;
    try {
      for (const input of this.#monitor.check(this.ledger, facts, this.actuator.has)) this.run(input);
    } catch (error) {
      this.#fail(error);
    }
    this.#keepTime();
  }

  writeCounts(): void {
    const counts = this.journal && this.tally.take();
    if (!counts) return;
    this.run({ type: 'count', counts }, (durable) => {
      if (!durable) for (const [reason, times] of Object.entries(counts)) this.tally.add(reason, times);
    });
  }

  /** Decides nothing more. */
  retire(why: string): void {
    this.#isRetired = true;
    this.#drop(why);
  }

  #drop(why: string): void {
    const { journal } = this;
    this.#lastLedger = this.ledger;
    this.journal = undefined;
    this.trouble = why;
    this.#alarm.cancel();
    journal?.abandon();
    this.endings.forget({ outcome: 'unknown', cause: 'storage_failed', message: why });
  }

  /** There is no undoing: memory is dropped, and the store says what happened. */
  #fail(error: unknown): void {
    if (!this.journal) return;
    this.#drop(messageOf(error));
    this.actuator.stop();
    this.#recover(error, 0);
  }

  #recover(error: unknown, delay: number): void {
    if (this.#isRetired) return;
    this.trouble = messageOf(error);
    if (error instanceof Fenced) {
      this.retire(error.message);
      this.fenced.resolve();
      return;
    }
    // A store that loads but cannot write must not be tried in a tight loop.
    const steady = this.#parts.clock.steady();
    const wait = Math.max(delay, this.#reloadedAt + RELOAD_INTERVAL - steady);
    this.#reloadedAt = steady + wait;
    const reload = (): void => void this.load().catch((next) => this.#recover(next, RELOAD_INTERVAL));
    if (wait === 0) reload();
    else this.#alarm.ringWithin(wait, steady, reload);
  }

  #committed(written: readonly Written[], head: Head): void {
    for (const { entries, ledger } of written) {
      this.anchoring?.committed(entries, head);
      if (this.listeners.size === 0) continue;
      for (const [index, entry] of entries.entries()) {
        const record = { seq: ledger.seq - entries.length + index + 1, time: ledger.time, ...entry };
        // A listener that throws must not disturb the gate.
        for (const listener of this.listeners) void Promise.resolve(record).then(listener).catch(process.emitWarning);
      }
    }
  }

  #keepTime(): void {
    if (!this.journal) return;
    const { ledger, senses } = this;
    const steady = this.#parts.clock.steady();
    let due = Math.min(senses.steadyAt(nextDeadline(ledger)), this.#countedAt + COUNT_INTERVAL);
    if (ledger.running.length > 0) {
      const most = this.#monitor.isTiming ? CLOSE_TICK : BUSY_TICK;
      due = Math.min(due, steady + most, senses.telemetry.freshUntil + 1, this.actuator.nextLapse());
    }
    this.#alarm.ringWithin(due > steady ? Math.ceil(due - steady) : CLOSE_TICK, steady, this.#tick);
  }

  readonly #tick = (): void => {
    const steady = this.#parts.clock.steady();
    const isCountDue = steady >= this.#countedAt + COUNT_INTERVAL;
    if (isCountDue) this.#countedAt = steady;
    this.run({ type: 'tick' });
    this.watch();
    this.actuator.releaseHolds(steady);
    this.anchoring?.tick(steady);
    if (isCountDue) this.writeCounts();
    if (isCountDue) this.journal?.rest(this.senses.timeAt(steady));
    this.#checkCommit(steady);
    this.#keepTime();
  };

  /** A hung disk is a failed one: those who wait are answered. */
  #checkCommit(steady: number): void {
    const { journal } = this;
    if (!journal) return;
    const number = journal.isCommitting ? journal.commits : 0;
    if (number === 0 || number !== this.#commit.number) this.#commit = { number, since: steady };
    else if (steady - this.#commit.since > COMMIT_DEADLINE)
      this.#fail(new Error(`a commit took over ${COMMIT_DEADLINE / 1000} s`));
  }
}
