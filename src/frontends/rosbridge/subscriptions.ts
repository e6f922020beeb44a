import { type Frame, failure } from '../../protocols/ros/frames.ts';
import { Misfit } from '../../protocols/ros/message.ts';
import { type Channel, STATUS_TYPE } from '../../protocols/ros/names.ts';
import { publication, renamed, type Topics } from '../../protocols/ros/publication.ts';
import type { Action } from '../../world/action.ts';
import type { Desk } from '../desk.ts';
import { Rate } from '../rate.ts';
import type { Client } from './client.ts';
import type { Commands } from './commands.ts';
import { decisionText, reportText } from './wording.ts';

/** Over all clients. A subscription may cost a connection to the robot. */
const MAX_SUBSCRIPTIONS = 64;
const OPENINGS_A_SECOND = 10;
/** Milliseconds after which a client learns that a silent sensor's grant has ended. */
const REVIEW_INTERVAL = 500;

/** A topic that needs a grant if it belongs to a sensor. */
export type Readable = Channel & { readonly sensor?: string };

interface Subscription {
  readonly client: Client;
  readonly frame: Frame;
  /** The client's ids for it. It ends with the last of them. */
  readonly ids: Set<Frame['id']>;
  readonly cleanups: (() => void)[];
}

export const senseOf = (sensor: string): Action => ({ action: 'sense', args: { sensor } });

/** What planners are reading. A sensor's stream starts with a `sense`, and lasts while another would be granted. */
export class Subscriptions {
  readonly #desk: Desk;
  readonly #topics: Topics;
  readonly #commands: Commands;
  readonly #open = new Set<Subscription>();
  readonly #openings = new Rate(OPENINGS_A_SECOND, MAX_SUBSCRIPTIONS);

  constructor(desk: Desk, topics: Topics, commands: Commands) {
    this.#desk = desk;
    this.#topics = topics;
    this.#commands = commands;
  }

  async subscribe(client: Client, frame: Frame, topic: Readable): Promise<void> {
    const known = this.#find(client, frame);
    if (known) return void (known.ids.size < MAX_SUBSCRIPTIONS && known.ids.add(frame.id));
    if (this.#open.size >= MAX_SUBSCRIPTIONS) throw new Misfit(`${MAX_SUBSCRIPTIONS} subscriptions are open already`);
    if (!this.#openings.take()) throw new Misfit('subscriptions are being opened too fast');
    const subscription: Subscription = { client, frame, ids: new Set([frame.id]), cleanups: [] };
    this.#open.add(subscription);
    const send = throttled(frame, (bytes) =>
      client.forward(frame.topic === topic.name ? bytes : renamed(bytes, frame.topic as string)),
    );
    if (topic.sensor !== undefined) await this.#sense(subscription, topic, senseOf(topic.sensor), send);
    else if (topic.type === STATUS_TYPE) subscription.cleanups.push(this.#watchGoals(topic.name, send));
    else subscription.cleanups.push(this.#topics.watch(topic, send));
  }

  unsubscribe(client: Client, frame: Frame): void {
    const subscription = this.#find(client, frame);
    subscription?.ids.delete(frame.id);
    if (subscription && (frame.id === undefined || subscription.ids.size === 0)) this.#end(subscription);
  }

  forget(client: Client): void {
    for (const subscription of this.#open) if (subscription.client === client) this.#end(subscription);
  }

  async #sense(
    subscription: Subscription,
    topic: Channel,
    sense: Action,
    send: (frame: Buffer) => void,
  ): Promise<void> {
    const { client, cleanups } = subscription;
    const told = await this.#commands.propose(sense);
    if (told.decision === 'deny' || told.id === undefined) return this.#end(subscription, decisionText(told));
    if (told.decision === 'pending') {
      client.reply(failure(subscription.frame, decisionText(told)));
      const report = await this.#commands.wait(told.id, client);
      if (report?.outcome !== 'succeeded') return this.#end(subscription, report && reportText(report));
    }
    if (!this.#open.has(subscription)) return;
    // A dry run records and spends nothing, so it can be made for each message.
    const isGranted = (): boolean => {
      const [decision] = this.#desk.gate.rehearse([sense]);
      if (decision?.decision !== 'deny' || decision.reason === 'busy') return true;
      this.#end(subscription, `${topic.name} was cut. ${decisionText(this.#desk.tell(decision))}`);
      return false;
    };
    const timer = setInterval(isGranted, REVIEW_INTERVAL);
    cleanups.push(
      this.#topics.watch(topic, (frame) => isGranted() && send(frame)),
      () => clearInterval(timer),
    );
    const report = await this.#commands.wait(told.id, client);
    if (report?.outcome === 'failed') client.reply(failure(subscription.frame, reportText(report)));
  }

  #watchGoals(topic: string, send: (frame: Buffer) => void): () => void {
    const { goals } = this.#commands;
    const listener = (changed: string): void => {
      if (changed === topic) send(publication(topic, goals.statusOn(topic)));
    };
    listener(topic);
    goals.listeners.add(listener);
    return () => goals.listeners.delete(listener);
  }

  #find(client: Client, { topic }: Frame): Subscription | undefined {
    return [...this.#open].find((each) => each.client === client && each.frame.topic === topic);
  }

  #end(subscription: Subscription, why?: string): void {
    if (!this.#open.delete(subscription)) return;
    for (const cleanup of subscription.cleanups) cleanup();
    if (why) subscription.client.reply(failure(subscription.frame, why));
  }
}

function throttled({ throttle_rate: interval }: Frame, send: (frame: Buffer) => void): (frame: Buffer) => void {
  if (typeof interval !== 'number' || interval <= 0) return send;
  let next = 0;
  return (frame) => {
    if (performance.now() < next) return;
    next = performance.now() + interval;
    send(frame);
  };
}
