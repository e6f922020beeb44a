import type { Mapping } from '../../protocols/ros/mapping.ts';
import { type Message, valueAt } from '../../protocols/ros/message.ts';
import { resolveType } from '../../protocols/ros/names.ts';
import { DEFAULT_DISTRO, type RosSettings, TYPES } from '../../protocols/ros/settings.ts';
import { ANY_ZERO, twistMessage, velocityTypeOf } from '../../protocols/ros/velocity.ts';
import type { Velocity } from '../../world/geometry.ts';
import { Connection } from './connection.ts';
import type { StateReader } from './state-reader.ts';
import { within } from './waiting.ts';

/** Milliseconds. */
const PATIENCE = 2000;
const REVIEW_INTERVAL = 250;
const RETRY_INTERVAL = 3000;
/** rosapi may be found well after rosbridge starts. Where there is none, each try is an error in rosbridge's log. */
const ROSAPI_TRIES = 20;

/**
 * One spell of being connected: a connection on which state arrives, and one on which commands are published. Nothing
 * that can block is ever sent on the second. When either closes, both do.
 */
export class Session {
  /** True once the robot has been asked what it is, false if the session ended first. */
  readonly ready: Promise<boolean>;
  /** Resolves with the cause. */
  readonly ended: Promise<string>;
  readonly commands: Connection;
  readonly reader: StateReader;
  distro: string;
  /** Unknown while nothing on the robot uses the velocity topic. */
  velocityType: string | undefined;
  /** The prefix of rosapi's services, if it runs. */
  rosapi: string | undefined;
  readonly #settings: RosSettings;
  readonly #state: Connection;
  readonly #heard = new Set<unknown>();
  readonly #mayCommand: boolean;
  #rosapiTries = ROSAPI_TRIES;
  #staticAlias: string | undefined;
  #onVelocity: ((message: unknown) => void) | undefined;

  /** With no mappings, it only looks. */
  constructor(url: string, settings: RosSettings, mappings: readonly Mapping[], reader: StateReader) {
    this.#settings = settings;
    this.reader = reader;
    this.#mayCommand = mappings.length > 0;
    this.distro = settings.distro ?? DEFAULT_DISTRO;
    this.commands = new Connection(url);
    this.#state = new Connection(url, {
      frame: ({ op, topic, msg }) => {
        if (op !== 'publish' || typeof topic !== 'string') return;
        this.#heard.add(topic);
        if (topic === settings.names.cmd_vel) this.#onVelocity?.(msg);
        else reader.take(topic === this.#staticAlias ? settings.names.tf_static : topic, msg);
      },
    });
    for (const [topic, type] of reader.topics) this.#state.send({ op: 'subscribe', topic, type });
    this.#advertiseAll(mappings);
    this.ready = this.#survey();
    const timers = [setInterval(() => reader.refresh(), REVIEW_INTERVAL), setInterval(this.#retry, RETRY_INTERVAL)];
    const closings = [this.commands, this.#state].map((each) => each.closed.then(() => each.trouble));
    this.ended = Promise.race(closings).finally(() => {
      timers.forEach(clearInterval);
      this.close();
    });
  }

  velocityMessage(velocity: Velocity): Message {
    if (this.velocityType === undefined) return ANY_ZERO;
    const twist = twistMessage(velocity);
    if (this.velocityType === TYPES.twist) return twist;
    return { header: { frame_id: this.#settings.base_frame ?? 'base_link' }, twist };
  }

  close(): void {
    this.commands.close();
    this.#state.close();
  }

  /** Early, since DDS takes a while to match a new publisher. A late subscriber is replayed `queue_size` messages. */
  #advertise(topic: string, type: string): void {
    this.commands.send({ op: 'advertise', topic, type, queue_size: 1 });
  }

  #advertiseAll(mappings: readonly Mapping[]): void {
    const { cmd_vel: velocities, speed_limit: limits } = this.#settings.names;
    for (const channel of mappings.flatMap((mapping) => [mapping, mapping.stop ?? []].flat())) {
      if (channel.kind === 'topic' && channel.name !== velocities) this.#advertise(channel.name, channel.type);
    }
    if (limits && this.#mayCommand) this.#advertise(limits, TYPES.speed_limit);
  }

  async #survey(): Promise<boolean> {
    const { cmd_vel: topic } = this.#settings.names;
    await this.#findRosapi();
    const type = topic && (await this.#askVelocityType(topic));
    if (type && !this.velocityType) {
      this.velocityType = type;
      if (this.#mayCommand) this.#advertise(topic, type);
    }
    return (await this.commands.opened) && !this.commands.isClosed && !this.#state.isClosed;
  }

  async #findRosapi(): Promise<void> {
    for (const prefix of this.rosapi ? [] : ['/rosapi', '/rosapi_node']) {
      const reply = await this.#state.call(`${prefix}/get_ros_version`, {}, PATIENCE);
      const distro = valueAt(reply, 'values.distro');
      if (typeof distro !== 'string') continue;
      this.rosapi = prefix;
      this.distro = this.#settings.distro ?? (distro.toLowerCase() || DEFAULT_DISTRO);
      break;
    }
  }

  /** rosbridge drops a message of the wrong type without a word, so the type is never guessed. */
  async #askVelocityType(topic: string): Promise<string | undefined> {
    const { stamped } = this.#settings;
    if (stamped !== undefined) return stamped ? TYPES.twistStamped : TYPES.twist;
    const reply = this.rosapi && (await this.#state.call(`${this.rosapi}/topic_type`, { topic }, PATIENCE));
    const type = resolveType(valueAt(reply, 'values.type'), 'topic');
    if (type === TYPES.twist || type === TYPES.twistStamped) return type;
    if (!this.#mayCommand) return undefined;
    // Without rosapi, an empty message comes back as a zero of the topic's own type.
    const echo = Promise.withResolvers<unknown>();
    this.#onVelocity = echo.resolve;
    this.#state.send({ op: 'subscribe', topic });
    this.#state.send({ op: 'publish', topic, msg: ANY_ZERO, queue_size: 1 });
    const message = await within(PATIENCE, Promise.race([echo.promise, this.#state.closed]));
    this.#state.send({ op: 'unsubscribe', topic });
    return velocityTypeOf(message);
  }

  /** rosbridge picks a subscription's QoS from the publishers that exist then, so one that came first may hear nothing. */
  readonly #retry = (): void => {
    if (this.#settings.names.cmd_vel && !this.velocityType) void this.#survey();
    else if (this.#rosapiTries-- > 0) void this.#findRosapi();
    const { locator, topics } = this.reader;
    if (locator.pose(performance.now())) return;
    const { tf_static: statics } = this.#settings.names;
    for (const [topic, type] of topics) if (topic !== statics && !this.#heard.has(topic)) this.#renew(topic, type);
    // A subscription that brought the whole chain is kept: one made while the robot is down would miss its next statics.
    if (statics && !locator.hasChain) this.#askForStatics(statics);
  };

  /**
   * Each publisher of static transforms sends them once, and rosbridge replays only one publisher's to a client that
   * joins another's subscription. The relative name gets a subscription of its own. It is the same topic where
   * rosbridge is in the root namespace, as its rosapi is.
   */
  #askForStatics(topic: string): void {
    // Only a subscription that can bring them again would also bring a change to them.
    this.reader.locator.forgetStatics();
    this.#renew(topic, TYPES.tf_static);
    if (!this.rosapi) return;
    this.#staticAlias = topic.slice(1);
    this.#renew(this.#staticAlias, TYPES.tf_static);
  }

  #renew(topic: string, type: string): void {
    this.#state.send({ op: 'unsubscribe', topic });
    this.#state.send({ op: 'subscribe', topic, type });
  }
}
