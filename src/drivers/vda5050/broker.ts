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

/** All channels of a process to one broker, under one identity, share a connection. */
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

class Broker {
  readonly #url: string;
  readonly #client: MqttClient;
  readonly #forget: () => void;
  readonly #members = new Set<Member>();
  readonly #byTopic = new Map<string, Set<Member>>();
  /** Settles with the present attempt to connect. */
  #attempt: Promise<void> | undefined;
  #trouble = 'it did not answer';
  #isUp = false;

  constructor({ url, ...credentials }: BrokerOptions, forget: () => void) {
    this.#url = url;
    this.#forget = forget;
    this.#client = mqtt.connect(url, {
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
    this.#client
      .on('error', (error) => {
        this.#trouble = error.message || `${(error as NodeJS.ErrnoException).code}`;
      })
      .on('connect', () => {
        (this.#client.stream as Socket).setNoDelay(true);
        this.#isUp = true;
        for (const member of this.#members) this.#subscribe(member).catch(process.emitWarning);
      })
      .on('close', () => {
        if (!this.#isUp) return;
        this.#isUp = false;
        for (const { listener } of this.#members) listener.changed(false);
      })
      .on('message', (topic, payload, { retain }) => {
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

  async join(member: Member): Promise<void> {
    this.#members.add(member);
    for (const topic of member.topics) this.#byTopic.getOrInsert(topic, new Set()).add(member);
    if (!this.#isUp) await this.#connected();
    await this.#subscribe(member);
  }

  publish(topic: string, text: string, retain: boolean): boolean {
    // Section 6.2 of the standard: QoS 0, except for `connection`, which is also the one that is retained.
    if (this.#isUp) this.#client.publish(topic, text, { qos: retain ? 1 : 0, retain });
    return this.#isUp;
  }

  async leave(member: Member): Promise<void> {
    this.#members.delete(member);
    const unheard = member.topics.filter((topic) => {
      this.#byTopic.get(topic)?.delete(member);
      return this.#byTopic.get(topic)?.size === 0 && this.#byTopic.delete(topic);
    });
    // The broker answers in order, so its answer shows that it has what was published before.
    const answered = this.#isUp && this.#client.unsubscribeAsync(unheard.length > 0 ? unheard : 'authguard/none');
    await Promise.race([answered, sleep(CLOSE_DEADLINE, undefined, { ref: false })]).catch(() => {});
    if (this.#members.size > 0 || this.#client.disconnecting) return;
    this.#forget();
    await this.#client.endAsync(true);
  }

  #connected(): Promise<void> {
    this.#attempt ??= new Promise<void>((resolve, reject) => {
      const settle = (): void => {
        this.#client.off('connect', settle).off('close', settle);
        this.#attempt = undefined;
        if (this.#isUp) resolve();
        else reject(new Error(`The MQTT broker at ${this.#url} cannot be reached: ${this.#trouble}.`));
      };
      this.#client.on('connect', settle).on('close', settle);
    });
    return this.#attempt;
  }

  async #subscribe(member: Member): Promise<void> {
    await this.#client.subscribeAsync([...member.topics]);
    if (this.#isUp && this.#members.has(member)) member.listener.changed(true);
  }
}
