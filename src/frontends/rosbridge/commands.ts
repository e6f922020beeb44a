import { type Decision, denial, type Feedback } from '../../gate/decision.ts';
import { actionResult, type Frame, failure, serviceResponse } from '../../protocols/ros/frames.ts';
import type { Mapping } from '../../protocols/ros/mapping.ts';
import { type Message, Misfit } from '../../protocols/ros/message.ts';
import { GOAL } from '../../protocols/ros/names.ts';
import { poseMessage } from '../../protocols/ros/poses.ts';
import { type Action, isStop } from '../../world/action.ts';
import type { Desk, Report } from '../desk.ts';
import type { Client } from './client.ts';
import { Goals } from './goals.ts';
import { decisionText, reportText } from './wording.ts';

/** Milliseconds. */
const FEEDBACK_INTERVAL = 1000;
const DEAF = 50;
/** Requests that may wait for an action to end. Proposing the running action again is allowed without end. */
const MAX_WAITING = 256;

/** Takes a planner's publications, service calls and goals to the gate, and answers each in its own form. */
export class Commands {
  readonly goals = new Goals();
  readonly #desk: Desk;
  readonly #frame: string;
  readonly #waiting = new Set<{ isDropped: boolean }>();

  constructor(desk: Desk, frame: string) {
    this.#desk = desk;
    this.#frame = frame;
  }

  async publish(client: Client, frame: Frame, mapping: Mapping): Promise<void> {
    if (frame.msg === undefined) throw new Misfit('publish needs a msg');
    const action = mapping.read(frame.msg);
    if (isStop(action)) {
      client.stops++;
      return void this.#desk.stop();
    }
    const { stops } = client;
    const decision = await this.#decide(action);
    // Its own zero came while this waited for the disk. Told of an error, a model would make the whole move again.
    if (decision.reason === 'stopped' && client.stops !== stops) return;
    const told = this.#desk.tell(decision);
    if (told.decision !== 'allow') this.refusePublication(client, frame, decisionText(told));
    else if (told.id !== undefined && told.id !== client.following) {
      client.following = told.id;
      const report = await this.wait(told.id, client);
      if (report && report.outcome !== 'succeeded' && report.outcome !== 'cancelled') {
        this.refusePublication(client, frame, reportText(report));
      }
    }
  }

  /**
   * While ros-mcp streams it reads nothing, and would call the stream a success. It does report a broken connection.
   * What it sent and was not yet read may be a stop, so the robot is stopped.
   */
  refusePublication(client: Client, frame: Frame, text: string): void {
    // Asked first, so that a client that has read the refusal has answered the ping.
    const isDeaf = client.isRosMcp && client.isOpen && client.deafFor() >= DEAF;
    client.reply(failure(frame, text));
    if (!isDeaf) return;
    client.reset();
    this.#desk.stop();
  }

  async call(client: Client, frame: Frame, mapping: Mapping): Promise<void> {
    const told = await this.propose(mapping.read(frame.args ?? {}));
    // ros-mcp would time out before anyone approved, and take that for silence.
    if (told.decision !== 'allow') return client.reply(failure(frame, decisionText(told), told));
    const report = await this.#ending(told, client);
    if (report?.outcome === 'succeeded') {
      client.reply(serviceResponse(frame, true, { success: true, message: report.message ?? '' }));
    } else client.reply(failure(frame, unfinished(report), report));
  }

  async sendGoal(client: Client, frame: Frame, mapping: Mapping): Promise<void> {
    const action = mapping.read(frame.args ?? {});
    const goal = this.goals.add(mapping.name, frame.id);
    const told = await this.propose(action);
    if (told.decision === 'deny') {
      this.goals.update(goal, GOAL.aborted);
      return client.reply(failure(frame, decisionText(told), told));
    }
    this.goals.update(goal, GOAL.executing);
    const progress = (): void => {
      const values = this.#progress(told);
      client.reply({ op: 'action_feedback', id: frame.id, action: frame.action, values });
    };
    if (frame.feedback && told.decision === 'pending') progress();
    const report = await this.#ending(told, undefined, frame.feedback ? progress : undefined);
    const status = report?.outcome === 'succeeded' ? GOAL.succeeded : GOAL.aborted;
    const isCancelled = report?.outcome === 'cancelled';
    if (report) this.goals.update(goal, isCancelled ? GOAL.cancelled : status);
    if (status === GOAL.succeeded) client.reply(actionResult(frame, status, { success: true, message: '', ...report }));
    else if (isCancelled) client.reply(actionResult(frame, GOAL.cancelled, { ...report, success: false }));
    else client.reply(failure(frame, unfinished(report), report));
  }

  /** A late cancel must not end the goal that came after. Any other stops the robot. */
  cancel({ id }: Frame): void {
    if (!this.goals.hasEnded(id)) this.#desk.stop();
  }

  async propose(action: Action): Promise<Feedback> {
    return isStop(action) ? this.#desk.stop() : this.#desk.tell(await this.#decide(action));
  }

  /** How the action ends. Nothing if the client has gone, or if later requests have pushed this one out. */
  async wait(id: number, client?: Client, tick?: () => void): Promise<Report | undefined> {
    const waiter = { isDropped: false };
    if (this.#waiting.add(waiter).size > MAX_WAITING) {
      const [oldest = waiter] = this.#waiting;
      oldest.isDropped = this.#waiting.delete(oldest);
    }
    try {
      while (!waiter.isDropped && client?.isOpen !== false) {
        const report = await this.#desk.report(id, FEEDBACK_INTERVAL);
        if (report.outcome !== 'running' && report.outcome !== 'pending') return report;
        tick?.();
      }
      return undefined;
    } finally {
      this.#waiting.delete(waiter);
    }
  }

  #decide(action: Action): Decision | Promise<Decision> {
    const { gate, rate } = this.#desk;
    return rate.take() ? gate.propose(action) : denial('overloaded', 'Too many requests. Send fewer.');
  }

  /** A stop has no id, and is over at once. */
  async #ending({ id }: Feedback, client?: Client, tick?: () => void): Promise<Report | undefined> {
    return id === undefined ? { id: 0, outcome: 'succeeded' } : this.wait(id, client, tick);
  }

  #progress(told: Feedback): Message {
    const { state, pending } = this.#desk.gate.glance();
    if (pending.some(({ request }) => request.counter === told.id)) return { message: decisionText(told) };
    return state.pose ? { current_pose: { header: { frame_id: this.#frame }, pose: poseMessage(state.pose) } } : {};
  }
}

function unfinished(report: Report | undefined): string {
  return report ? reportText(report) : 'Too many requests wait. The action goes on, and its outcome will not be sent.';
}
