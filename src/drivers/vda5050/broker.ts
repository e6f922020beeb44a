import { randomBytes } from 'node:crypto';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import mqtt, { type MqttClient } from 'mqtt';
import type { Channel, ChannelListener } from '../../protocols/vda5050/channel.ts';

/** Milliseconds. */
const CONNECT_DEADLINE = 5000;
const RECONNECT_PERIOD = 500;
const CLOSE_DEADLINE = 1000;
/** Seconds. */
const KEEP_ALIVE = 5;

export interface BrokerOptions {
  /** `mqtt://HOST:PORT` or `mqtts://HOST:PORT`, and nothing more. */
  readonly url: string;
  readonly username?: string;
  readonly password?: string;
  /** In PEM. */
  readonly ca?: string;
  readonly cert?: string;
  readonly key?: string;
}

interface Member {
  readonly topics: readonly string[];
  readonly listener: ChannelListener;
}

const brokers = new Map<string, Broker>();

/** All channels of a process to one broker, under one identity, share its connections. */
export function channelTo(options: BrokerOptions): Channel {
  const key = JSON.stringify(options);
  let joined: { broker: Broker; member: Member } | undefined;
  return {
    open(topics, listener) {
      const broker = brokers.getOrInsertComputed(key, () => new Broker(options, () => brokers.delete(key)));
      joined = { broker, member: { topics, listener } };
      return broker.join(joined.member);
    },
    publish: (topic, text, retain = false) => joined?.broker.publish(topic, text, retain) ?? false,
    async close() {
      const left = joined;
      joined = undefined;
      await left?.broker.leave(left.member);
    },
  };
}

/**
 * It hears on one connection and speaks on another. On loopback, Linux can hold back data for a window that is smaller than a
 * segment until the other direction has been quiet for 200 ms. A busy fleet is never quiet, and would be deaf until it reconnected.
 */
class Broker {
  readonly #options: BrokerOptions;
  readonly #hearing: MqttClient;
  readonly #speaking: MqttClient;
  readonly #forget: () => void;
  readonly #members = new Set<Member>();
  readonly #byTopic = new Map<string, Set<Member>>();
  readonly #connected = new Set<MqttClient>();
  /** Settles when both connections are up, or one fails. */
  #attempt: PromiseWithResolvers<void> | undefined;
  #trouble = 'it did not answer';

  constructor(options: BrokerOptions, forget: () => void) {
    this.#options = options;
    this.#forget = forget;
    this.#speaking = this.#connect();
    this.#hearing = this.#connect().on('message', (topic, payload, { retain }) => {
      // A vehicle that cannot be told to stop counts as lost, though it is still heard.
      if (!this.#isUp) return;
      for (const { listener } of this.#byTopic.get(topic) ?? []) {
        // One vehicle's message must not cost the others their connection.
        try {
          listener.message(topic, payload.toString(), retain);
        } catch (error) {
          process.emitWarning(error as Error);
        }
      }
    });
  }

  get #isUp(): boolean {
    return this.#connected.size === 2;
  }

  async join(member: Member): Promise<void> {
    this.#members.add(member);
    for (const topic of member.topics) this.#byTopic.getOrInsert(topic, new Set()).add(member);
    if (!this.#isUp) {
      this.#attempt ??= Promise.withResolvers();
      await this.#attempt.promise;
    }
    await this.#subscribe(member);
  }

  /** A stop leaves even while nothing can be heard. */
  publish(topic: string, text: string, retain: boolean): boolean {
    if (!this.#connected.has(this.#speaking)) return false;
    // Section 6.2 of the standard: QoS 0, except for `connection`, which is also the one that is retained.
    this.#speaking.publish(topic, text, { qos: retain ? 1 : 0, retain });
    return true;
  }

  async leave(member: Member): Promise<void> {
    this.#members.delete(member);
    const unheard = member.topics.filter((topic) => {
      this.#byTopic.get(topic)?.delete(member);
      return this.#byTopic.get(topic)?.size === 0 && this.#byTopic.delete(topic);
    });
    if (unheard.length > 0 && this.#connected.has(this.#hearing)) this.#hearing.unsubscribe(unheard);
    // The broker answers in order, so its answer shows that it has what was published before.
    const answered = this.#connected.has(this.#speaking) && this.#speaking.unsubscribeAsync('authguard/none');
    await Promise.race([answered, sleep(CLOSE_DEADLINE, undefined, { ref: false })]).catch(() => {});
    if (this.#members.size > 0 || this.#speaking.disconnecting) return;
    this.#forget();
    await Promise.all([this.#speaking.endAsync(true), this.#hearing.endAsync(true)]);
  }

  #connect(): MqttClient {
    const { url, ...credentials } = this.#options;
    const client = mqtt.connect(url, {
      ...credentials,
      clientId: `authguard-${randomBytes(6).toString('hex')}`,
      keepalive: KEEP_ALIVE,
      connectTimeout: CONNECT_DEADLINE,
      reconnectPeriod: RECONNECT_PERIOD,
      reconnectOnConnackError: true,
      queueQoSZero: false,
      resubscribe: false,
      log: () => {},
    });
    return client
      .on('error', (error) => {
        this.#trouble = error.message || `${(error as NodeJS.ErrnoException).code}`;
      })
      .on('connect', () => this.#onConnect(client))
      .on('close', () => this.#onClose(client));
  }

  #onConnect(client: MqttClient): void {
    (client.stream as Socket).setNoDelay(true);
    this.#connected.add(client);
    if (!this.#isUp) return;
    for (const member of this.#members) this.#subscribe(member).catch(process.emitWarning);
    this.#attempt?.resolve();
    this.#attempt = undefined;
  }

  #onClose(client: MqttClient): void {
    const wasUp = this.#isUp;
    this.#connected.delete(client);
    if (wasUp) for (const { listener } of this.#members) listener.changed(false);
    this.#attempt?.reject(new Error(`The MQTT broker at ${this.#options.url} cannot be reached: ${this.#trouble}.`));
    this.#attempt = undefined;
  }

  async #subscribe(member: Member): Promise<void> {
    await this.#hearing.subscribeAsync([...member.topics]);
    if (this.#isUp && this.#members.has(member)) member.listener.changed(true);
  }
}
