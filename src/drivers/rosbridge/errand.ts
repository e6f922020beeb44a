import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ReportedOutcome } from '../../gate/driver.ts';
import type { Frame } from '../../protocols/ros/frames.ts';
import type { Mapping } from '../../protocols/ros/mapping.ts';
import { type Message, valueAt } from '../../protocols/ros/message.ts';
import { CANCEL, GOAL } from '../../protocols/ros/names.ts';
import type { FixedMessage } from '../../protocols/ros/settings.ts';
import { Connection } from './connection.ts';
import { type StopLine, stopOf } from './stop-line.ts';
import { within } from './waiting.ts';

/** Milliseconds. */
const PROBE_PATIENCE = 5000;
const RECALL_INTERVAL = 200;
/** A command that was sent has reached its server after this long, and a goal that gives no feedback has ended. */
const QUIET = 1500;
const RECALL_PATIENCE = 8000;
/** Less than the default for stale state, after which the gate would take the action for halted. */
const DOUBT = 1000;

export interface ErrandOptions {
  readonly url: string;
  readonly mapping: Mapping;
  readonly message: Message;
  /** Sent just before it. */
  readonly preface: readonly Frame[];
  /** Whether a topic's action goes on after it was published. */
  readonly lasts: boolean;
  /** Cancelling takes every goal of a server, so nothing starts until earlier cancels are over. */
  readonly after: Promise<unknown>;
  readonly commands: Connection;
  readonly stops: StopLine;
  readonly report: (outcome: ReportedOutcome, detail?: string) => void;
  readonly halt: (cause: string) => void;
}

/** One goal, service call or published command, from before it is sent until the robot no longer acts on it. */
export class Errand {
  readonly ended: Promise<void>;
  /** Whether it is being ended, for either cause. */
  isEnding = false;
  readonly #options: ErrandOptions;
  readonly #answered = Promise.withResolvers<void>();
  readonly #interrupted = Promise.withResolvers<void>();
  #connection: Connection;
  #message: Message;
  #answer: Frame | undefined;
  #isRecalled = false;
  #lastSign = 0;
  #wasCaught = false;

  constructor(options: ErrandOptions) {
    this.#options = options;
    this.#message = options.message;
    this.#connection = options.commands;
    this.ended = this.#run().finally(() => this.#connection !== options.commands && this.#connection.close());
  }

  /** The gate has ended the action, and wants no outcome. */
  recall(): void {
    this.#isRecalled = true;
    this.abandon();
  }

  /** The gate can no longer watch the action. */
  abandon(): void {
    this.isEnding = true;
    this.#interrupted.resolve();
  }

  /** Gives a published motion a new message, as a refreshed `drive` does. False if it is over. */
  refresh(message: Message): boolean {
    if (this.isEnding) return false;
    this.#message = message;
    if (this.#lastSign > 0) this.#send();
    return true;
  }

  async #run(): Promise<void> {
    const { mapping, lasts, after } = this.#options;
    const interrupted = this.#interrupted.promise;
    await Promise.race([after, interrupted]);
    const problem = this.isEnding ? undefined : await Promise.race([this.#open(), interrupted]);
    if (this.isEnding || !this.#connection.isOpen) {
      return this.#report('halted', 'The robot was out of reach: nothing was sent.');
    }
    if (problem) return this.#report('failed', problem);
    this.#send();
    if (mapping.kind === 'topic' && !lasts) return this.#report('succeeded');
    await Promise.race([this.#answered.promise, interrupted, this.#connection.closed]);
    if (this.#answer) return this.#report(...outcomeOf(this.#answer));

    this.isEnding = true;
    const ending = this.#end();
    await within(DOUBT, ending);
    if (this.#answer) this.#report(...outcomeOf(this.#answer));
    else if (this.#wasCaught)
      this.#report('halted', 'The connection to the robot was lost, and the goal was cancelled.');
    else this.#report('unknown', 'The connection to the robot was lost while it acted.');
    await ending;
  }

  /** Before rosbridge 2.2 a goal or a call blocks its connection until it ends, so each has one of its own. */
  async #open(): Promise<string | undefined> {
    const { url, mapping } = this.#options;
    if (mapping.kind === 'topic') return undefined;
    const frame = (reply: Frame): void => {
      if (reply.op === 'action_feedback') this.#lastSign = performance.now();
      if (reply.op !== 'action_result' && reply.op !== 'service_response') return;
      this.#answer = reply;
      this.#answered.resolve();
    };
    const connection = new Connection(url, { frame });
    this.#connection = connection;
    return (await connection.opened) && mapping.kind === 'action' ? probe(connection, mapping.name) : undefined;
  }

  #report(outcome: ReportedOutcome, detail?: string): void {
    if (!this.#isRecalled) this.#options.report(outcome, detail);
  }

  #send(): void {
    const { mapping, preface } = this.#options;
    const message = this.#message;
    const { kind, name, type } = mapping;
    // rosbridge keeps the goals of all its clients in one table, by id.
    const id = `authguard-${randomBytes(8).toString('hex')}`;
    const frames = {
      topic: { op: 'publish', topic: name, msg: message },
      service: { op: 'call_service', id, service: name, args: message, timeout: 0 },
      action: { op: 'send_action_goal', id, action: name, action_type: type, args: message, feedback: true },
    };
    for (const frame of [...preface, frames[kind]]) this.#connection.send(frame);
    this.#lastSign = performance.now();
  }

  /** A stop travels on another connection and may overtake the command, so it is repeated until that has ended. */
  async #end(): Promise<void> {
    const { mapping, stops, halt } = this.#options;
    const stop = stopOf(mapping);
    if (!stop) return;
    if (mapping.kind === 'topic' && stop.kind === 'topic') {
      this.#connection.send({ op: 'publish', topic: stop.name, msg: stop.message });
      return void (await stops.deliver(stop));
    }
    for (let start = performance.now(); performance.now() - start < RECALL_PATIENCE;) {
      if (this.#answer && mapping.kind === 'action') return;
      const asked = performance.now();
      const wasAnswered = this.#answer !== undefined;
      const reply = await stops.deliver(stop);
      const caught = valueAt(reply, 'values.goals_canceling.0') !== undefined;
      this.#wasCaught ||= caught;
      // After the reply, so that feedback which waited while this process was paused is not taken for silence.
      const wasQuiet = asked - this.#lastSign > QUIET;
      if (stops.isClosed || (this.#answer && mapping.kind === 'action')) return;
      if (this.#hasArrived(stop, reply) && ((!caught && wasQuiet) || wasAnswered)) return;
      // A goal goes on while rosbridge is down, however long that takes.
      if (stops.isOutOfReach && !this.#answer && !this.#connection.isOpen) start = performance.now();
      await (this.#answer ? sleep(RECALL_INTERVAL) : within(RECALL_INTERVAL, this.#answered.promise));
    }
    // A server that is not found again has gone with its goal.
    if (this.#connection.isOpen) halt(`The robot did not confirm that ${mapping.name} was cancelled.`);
  }

  /** For some seconds after it starts, rosbridge says that servers which it has not yet found do not exist. */
  #hasArrived({ kind }: FixedMessage, reply: Frame | undefined): boolean {
    return reply !== undefined && (kind !== 'service' || reply.result !== false || this.#connection.isOpen);
  }
}

/**
 * Why a goal must not be sent to this action, if it must not. rosbridge never answers a goal that has no server.
 * Cancelling a goal that does not exist shows that there is one, and that a real cancel would reach it.
 */
export async function probe(connection: Connection, name: string): Promise<string | undefined> {
  const request = { goal_info: { goal_id: { uuid: [...randomBytes(16)] } } };
  const reply = await connection.call(name + CANCEL, request, PROBE_PATIENCE);
  if (!reply) return `The goal was not sent, since it could not be cancelled: ${name + CANCEL} does not answer.`;
  return reply.result === false ? `The robot has no action server ${name}.` : undefined;
}

function outcomeOf({ op, result, status, values }: Frame): [ReportedOutcome, string?] {
  const words = [values, valueAt(values, 'error_msg'), valueAt(values, 'message')];
  const detail = words.find((each): each is string => typeof each === 'string' && each !== '');
  if (result === false || valueAt(values, 'success') === false) return ['failed', detail];
  if (op === 'service_response') return ['succeeded', detail];
  if (status === GOAL.cancelled) return ['halted', 'The goal was cancelled on the robot.'];
  // FollowWaypoints succeeds even if it skipped some.
  if (valueAt(values, 'missed_waypoints.0') !== undefined) return ['failed', 'The robot missed a waypoint.'];
  return status === GOAL.succeeded ? ['succeeded', detail] : ['failed', detail ?? 'The robot gave the goal up.'];
}
