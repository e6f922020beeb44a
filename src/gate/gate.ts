import type { Safety } from '../safety/safety.ts';
import type { PasskeyKey } from '../signing/passkey.ts';
import type { Trust, TrustChange } from '../signing/trust.ts';
import { InputError, messageOf } from '../world/input-error.ts';
import { parseAction } from '../world/parse-action.ts';
import type { Site } from '../world/site.ts';
import { UNTRUSTED_SOURCES, type UntrustedSource } from '../world/state.ts';
import { type Clock, systemClock } from './clock.ts';
import { type Decision, type Receipt, refusal } from './decision.ts';
import type { RobotLink } from './driver.ts';
import type { Ending } from './endings.ts';
import { evidenceOf } from './evidence.ts';
import { Allowance } from './flood.ts';
import type { Facts, Input, Setting } from './inputs.ts';
import { activeEngagement, type Engagement } from './ledger.ts';
import { COMMIT_DEADLINE, type Machinery, Owner } from './owner.ts';
import { MAX_BACKLOG, Pipeline } from './pipeline.ts';
import type { PoseTrail } from './pose-trail.ts';
import type { GateRecord } from './records.ts';
import { inputOf, MAX_REHEARSED, rehearse, STOPPED } from './rehearse.ts';
import { type Handled, receiptOf } from './reply.ts';
import { marksOf } from './spending.ts';
import { authenticate, type StatementKind } from './statements.ts';
import { type Status, statusOf } from './status.ts';
import { Turns } from './turns.ts';

const MAX_WAITING = 64;
const MAX_PETITION = 4096;
const WITHDRAWALS: readonly StatementKind[] = ['revocation', 'closure', 'key-revocation'];

const decisionIn = ({ decision }: Handled): Decision => decision as Decision;

export interface GateOptions extends Omit<Machinery, 'clock'> {
  readonly site: Site;
  readonly safety: Safety;
  readonly clock?: Clock;
  /** Subscribed before the gate starts, so that it hears what a restart finds. */
  readonly listener?: (record: GateRecord) => void;
  /** Called last, when the gate has closed or has failed to open. */
  readonly release?: () => Promise<void>;
}

/** The only path from a planner to one robot. It owns the store and the driver that it is given, and closes them. */
export class Gate {
  readonly robot: string;
  readonly site: Site;
  /** For the robot's side only: whoever holds it sets the trusted state. */
  readonly link: RobotLink;
  /** Resolves if another process claims the robot. This gate has then stopped it, and allows nothing more. */
  readonly fenced: Promise<void>;
  readonly #parts: Machinery;
  readonly #setting: Setting;
  readonly #owner: Owner;
  readonly #pipeline: Pipeline;
  readonly #statements = new Turns(MAX_WAITING);
  /** The digests of the waiting statements that take authority away. */
  readonly #withdrawals = new Set<string>();
  readonly #consultations = new Turns(MAX_WAITING);
  readonly #observations = new Allowance();
  readonly #release: GateOptions['release'];
  #closing: Promise<void> | undefined;

  static async open(options: GateOptions): Promise<Gate> {
    const gate = new Gate(options);
    try {
      if (!options.driver.abilities.simulated && options.safety.rules.length === 0) {
        throw new InputError(
          "A real robot needs safety rules. Add some, such as max_speed, under the site's `safety`.",
        );
      }
      await options.driver.start(gate.link);
      // Whatever the last owner left running is stopped before the store is even opened.
      gate.#owner.actuator.stop();
      await gate.#owner.load();
      await gate.#owner.journal?.flushed();
      return gate;
    } catch (error) {
      await gate.close();
      throw error;
    }
  }

  private constructor({ site, safety, clock = systemClock, listener, release, ...parts }: GateOptions) {
    this.#release = release;
    this.robot = parts.robot;
    this.site = site;
    this.#parts = { ...parts, clock };
    this.#setting = { site, safety, abilities: parts.driver.abilities };
    const owner = new Owner(this.#parts, this.#setting);
    this.#owner = owner;
    if (listener) owner.listeners.add(listener);
    this.#pipeline = new Pipeline(owner, this.#setting, clock);
    this.fenced = owner.fenced.promise;
    this.link = {
      state: (report) => {
        owner.senses.telemetry.report(report, clock.steady());
        owner.watch();
      },
      outcome: (id, outcome, detail) => {
        const message = detail && evidenceOf(detail).text;
        if (owner.actuator.has(id)) owner.run({ type: 'outcome', id, outcome, cause: 'robot', message });
      },
      observe: (source, text) => this.#observe(source, text),
      halt: (cause) => void this.halt(cause),
    };
  }

  /**
   * Decides one action, given as JSON text or as a value. An allowed one has been recorded and sent. Never rejects.
   * `key` only labels its record.
   */
  propose(proposal: unknown, key?: string): Promise<Decision> {
    const input = inputOf(proposal, typeof key === 'string' ? key : undefined);
    if (input.type === 'stop') return Promise.resolve(this.stop());
    const known = this.#originsOf(input);
    if (!this.#setting.safety.consult) return this.#pipeline.handle(input, known).then(decisionIn);
    const { stops } = this.#owner.actuator;
    const turn = this.#consultations.take(() => this.#pipeline.consultOn(input, known ?? {}, stops));
    return (turn ?? Promise.resolve(this.#pipeline.turnAway('overloaded')))
      .catch((error) => this.#pipeline.turnAway('internal_error', messageOf(error)))
      .then(decisionIn);
  }

  /** Cancels what runs and what waits. It needs no mission and no store, and waits for nothing. */
  stop(): Decision {
    const owner = this.#owner;
    const { running, pending, seq } = owner.ledger;
    const { stops } = owner.actuator;
    const endsSomething = running.length + pending.length > 0;
    const hasRoom = owner.journal !== undefined && owner.journal.backlog < MAX_BACKLOG;
    if (endsSomething || (hasRoom && this.#pipeline.noise.take(this.#parts.clock.steady()))) {
      owner.run({ type: 'stop', by: 'planner' });
    }
    const isRecorded = owner.journal !== undefined && owner.ledger.seq > seq;
    if (owner.actuator.stops === stops) owner.actuator.stop();
    if (!isRecorded) owner.tally.add('stop');
    return { ...STOPPED, record: isRecorded ? seq + 1 : null };
  }

  /** Waits for the action, or the request for approval, with this id to end and for that to be durable. */
  async outcome(id: number): Promise<Ending> {
    const owner = this.#owner;
    const isOpen = (other: number): boolean =>
      owner.journal !== undefined &&
      (owner.ledger.running.some((running) => running.id === other) ||
        owner.ledger.pending.some(({ request }) => request.counter === other));
    const ending = await owner.endings.of(id, isOpen);
    if (!ending) return { outcome: 'unknown', cause: 'forgotten', message: `No recent action has the id ${id}.` };
    return (await owner.journal?.flushed())
      ? ending
      : { outcome: 'unknown', cause: 'storage_failed', message: owner.trouble };
  }

  /** A dry run of a plan, up to its first denial. Nothing is recorded, spent or sent. */
  rehearse(plan: readonly unknown[]): Decision[] {
    return [...this.rehearsal(plan)];
  }

  /** The same an action at a time, from the gate as it is now, for a caller that must not hold up a stop. */
  rehearsal(plan: readonly unknown[]): Iterable<Decision> {
    if (plan.length > MAX_REHEARSED) throw new InputError(`A plan has at most ${MAX_REHEARSED} actions.`);
    const facts = this.#owner.facts();
    return rehearse(this.#owner.ledger, plan, (input) => ({ ...facts, ...this.#originsOf(input) }), this.#setting);
  }

  /** Passes a planner's request for more authority to the operator. It grants nothing. */
  request(action: unknown, text: string): Promise<Receipt> {
    const parsed = parseAction(action);
    if (!parsed.ok) return Promise.resolve(refusal('malformed', `That is not an action: ${parsed.problem}.`));
    if (JSON.stringify(parsed.value).length + text.length > MAX_PETITION) {
      return Promise.resolve(refusal('malformed', `A request has at most ${MAX_PETITION} characters.`));
    }
    const input: Input = { type: 'petition', action: parsed.value, text };
    return this.#pipeline.handle(input, this.#originsOf(input)).then(receiptOf);
  }

  /**
   * Takes a token or any other signed statement. Anyone may carry one: its signature is its authority.
   * `key` is the passkey that an invitation enrols.
   */
  submit(text: string, key?: PasskeyKey): Promise<Receipt> {
    const statement = authenticate(this.#owner.ledger.trust, text);
    if ('refusal' in statement) {
      return this.#pipeline
        .handle({ type: 'forgery', rejection: statement, evidence: evidenceOf(text) })
        .then(receiptOf);
    }
    // Replays can fill the line, so the first copy of a statement that takes authority away always has a place.
    const isUrgent = WITHDRAWALS.includes(statement.kind) && !this.#withdrawals.has(statement.digest);
    if (isUrgent) this.#withdrawals.add(statement.digest);
    // One at a time, each to its commit, so that what one spends is in the store before the next looks.
    const turn = this.#statements.take(async () => {
      if (isUrgent) this.#withdrawals.delete(statement.digest);
      const { journal } = this.#owner;
      const marks = marksOf(statement);
      const found = journal && (await this.#inTime(Promise.all(marks.map((mark) => this.#parts.store.get(mark)))));
      if (!found || journal !== this.#owner.journal) return this.#pipeline.turnAway('storage_failed');
      const spent = marks.filter((_, index) => found[index] !== undefined);
      return this.#pipeline.consultOn({ type: 'statement', text: text.trim(), key }, { spent }, 0);
    }, isUrgent);
    return (turn ?? Promise.resolve(this.#pipeline.turnAway('overloaded')))
      .catch((error) => this.#pipeline.turnAway('storage_failed', messageOf(error)))
      .then(receiptOf);
  }

  /** For whoever administers the gate itself. It needs no signature, so no network route may lead to it. */
  trust(change: TrustChange): Promise<Receipt> {
    return this.#pipeline.handle({ type: 'trust', change }).then(receiptOf);
  }

  /** Stops the robot now, and keeps it stopped until a signed resume. The receipt says whether the latch is durable. */
  halt(why = 'An operator halted the robot.'): Promise<Receipt> {
    const owner = this.#owner;
    const message = evidenceOf(why).text;
    return new Promise((resolve) => {
      const done = (durable: boolean): void =>
        resolve(
          durable
            ? { accepted: true, reason: 'accepted', message: 'The robot is halted until a signed resume.', record }
            : refusal('storage_failed', `The robot was stopped, but the halt is not stored yet: ${owner.trouble}.`),
        );
      const record = owner.ledger.seq + 1;
      owner.halt(message, undefined, done);
    });
  }

  get trusted(): Trust {
    return this.#owner.ledger.trust;
  }

  status(): Status {
    return this.#status(true);
  }

  /** The status without the mission, whose view grows with its steps: for whoever asks at every action or pose. */
  glance(): Omit<Status, 'mission'> {
    return this.#status(false);
  }

  #status(hasMission: boolean): Status {
    const owner = this.#owner;
    owner.run({ type: 'tick' });
    return statusOf(owner.ledger, owner.facts(), owner.journal ? null : owner.trouble, hasMission);
  }

  /** The robot's recent poses from a number on, and the number to ask from next time. */
  trail(since?: number): ReturnType<PoseTrail['since']> {
    return this.#owner.senses.telemetry.trail.since(since);
  }

  /** The active mission, and how far it has got. */
  mission(): Engagement | undefined {
    return activeEngagement(this.#owner.ledger);
  }

  /** The same for the latest mission, even if it has ended. */
  latestMission(): Engagement | undefined {
    return this.#owner.ledger.engagement ?? undefined;
  }

  /** Calls the listener with each record once it is durable, private fields included. Returns a function that ends that. */
  subscribe(listener: (record: GateRecord) => void): () => void {
    this.#owner.listeners.add(listener);
    return () => this.#owner.listeners.delete(listener);
  }

  /** Waits until all that has happened is durable and, if the anchor can be reached, anchored. */
  async checkpoint(): Promise<void> {
    this.#owner.writeCounts();
    await this.#owner.journal?.flushed();
    await this.#owner.anchoring?.flush();
    this.#owner.journal?.rest();
    await this.#owner.journal?.flushed();
  }

  /** Stops the robot, writes what is left and lets go. Requests for approval go on waiting in the store. */
  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close(): Promise<void> {
    const owner = this.#owner;
    this.#pipeline.isClosed = true;
    for (const { id } of owner.ledger.running) owner.run({ type: 'outcome', id, outcome: 'halted', cause: 'shutdown' });
    // A store or an anchor that hangs must not keep the process from ending.
    await this.#inTime(this.checkpoint(), 2 * COMMIT_DEADLINE).catch(() => {});
    owner.retire('the gate is closed');
    await Promise.allSettled([this.#parts.driver.close(), this.#inTime(this.#parts.store.close())]);
    await this.#release?.();
  }

  #originsOf(input: Input): Partial<Facts> | undefined {
    const origins = 'action' in input ? this.#owner.senses.observations.origins(input.action.args) : undefined;
    return origins && { origins };
  }

  #observe(source: UntrustedSource, text: string): void {
    if (!UNTRUSTED_SOURCES.includes(source))
      throw new InputError(`An observation comes from one of ${UNTRUSTED_SOURCES.join(', ')}.`);
    const owner = this.#owner;
    owner.senses.observations.add(source, text);
    if (owner.journal && this.#observations.take(this.#parts.clock.steady())) {
      owner.run({ type: 'observe', source, evidence: evidenceOf(text) });
    } else owner.tally.add('observation');
  }

  /** A hung store must not leave a caller unanswered. */
  #inTime<Value>(call: Promise<Value>, deadline = COMMIT_DEADLINE): Promise<Value> {
    return new Promise((resolve, reject) => {
      const cancel = this.#parts.clock.after(deadline, () => reject(new Error('the store did not answer')));
      call.then(resolve, reject).finally(cancel);
    });
  }
}
