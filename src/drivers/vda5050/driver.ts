import { randomBytes } from 'node:crypto';
import type { Abilities, Command, Driver, RobotLink } from '../../gate/driver.ts';
import type { Channel } from '../../protocols/vda5050/channel.ts';
import { type Dialect, motionOf, reportedKeys, reportOf, VERSIONS } from '../../protocols/vda5050/dialect.ts';
import {
  type Address,
  connectionSchema,
  Headers,
  readMessage,
  stateSchema,
  topicOf,
  type VdaAction,
  type VehicleState,
  visualizationSchema,
} from '../../protocols/vda5050/messages.ts';
import { isRoute, orderOf, unsendable, vdaActionOf } from '../../protocols/vda5050/orders.ts';
import type { Point } from '../../world/geometry.ts';
import { Errand, isOver, type Result } from './errand.ts';

/** All in milliseconds. For the first state after a start. */
const GREETING = 1000;
/** For the vehicle to show an order in its state, or to end the one before. */
export const ANSWER_DEADLINE = 5000;
/** A vehicle that drives on this long after `cancelOrder` is paused, and after `ANSWER_DEADLINE` it is halted. */
export const PAUSE_AFTER = 1000;
const CANCEL_INTERVAL = 250;
/** Instant actions that are no work of an order. */
const CONTROLS = new Set(['cancelOrder', 'stateRequest', 'startPause', 'stopPause', 'factsheetRequest']);

export interface Vda5050Options {
  readonly channel: Channel;
  readonly address: Address;
  readonly dialect: Dialect;
  /** The site's `tolerance.stale`. The standard lets a vehicle be silent for 30 s, so the driver asks before that. */
  readonly stale: number;
  readonly warn: (text: string) => void;
}

/** Sends each checked action as an order of its own, and cancels any order that it is not waiting for. */
export class Vda5050Driver implements Driver {
  readonly abilities: Abilities;
  /** Even if `start` fails, it goes on trying the broker until it is closed. */
  readonly reconnects = true;
  /** While this is false, an order that the driver does not know may be another replica's, and is left alone. */
  isSoleMaster = (): boolean => true;
  readonly #options: Vda5050Options;
  readonly #headers: Headers;
  /** Record numbers start again in a new log, and a vehicle ignores an order whose id it has seen. */
  readonly #run = randomBytes(6).toString('hex');
  readonly #errands = new Map<number, Errand>();
  #link: RobotLink | undefined;
  #state: VehicleState | undefined;
  #pose: Point | undefined;
  #version: string | undefined;
  /** An order that was given up before the vehicle showed it. The next must not overtake it. */
  #abandoned: Errand | undefined;
  #stopping: { readonly since: number; cancelledAt: number; isHalted: boolean } | undefined;
  #hasPaused = false;
  #silence: NodeJS.Timeout | undefined;
  #greet: (() => void) | undefined;
  #warned = '';
  #count = 0;

  constructor(options: Vda5050Options) {
    this.#options = options;
    this.#headers = new Headers(options.address);
    this.#version = options.dialect.protocol;
    this.abilities = { simulated: false, stops: true, reports: reportedKeys(options.dialect), limits: 'any' };
  }

  /** A vehicle that is switched off does not keep its gate from opening. */
  async start(link: RobotLink): Promise<void> {
    const { channel, address, stale } = this.#options;
    this.#link = link;
    this.#silence = setInterval(this.#onSilence, 0.6 * stale).unref();
    const topics = (['connection', 'state', 'visualization'] as const).map((topic) => topicOf(address, topic));
    await channel.open(topics, {
      message: (topic, text, isRetained) => {
        if (topic === topics[0]) this.#onConnection(text, isRetained);
        else if (!isRetained) (topic === topics[1] ? this.#onState : this.#onVisualization)(text);
      },
      changed: (isUp) => (isUp ? this.#control('stateRequest') : this.#lose('The connection to the broker was lost.')),
    });
    if (this.#state) return;
    await new Promise<void>((resolve) => {
      this.#greet = resolve;
      setTimeout(resolve, GREETING);
    });
  }

  send(command: Command): void {
    if (command.replaces !== undefined) this.cancel(command.replaces);
    // The gate keeps the time of a wait itself.
    if (command.action === 'wait') return;
    const errand = new Errand(command, `${this.#run}-${command.id}-${++this.#count}`);
    const problem = unsendable(command, this.#options.dialect);
    this.#errands.set(command.id, errand);
    if (problem) queueMicrotask(() => this.#end(errand, ['failed', problem]));
    else if (this.#state) this.#dispatch();
    else queueMicrotask(() => this.#end(errand, ['halted', 'The vehicle is not connected, so nothing was sent.']));
  }

  cancel(id: number): void {
    const errand = this.#errands.get(id);
    this.#errands.delete(id);
    if (!errand?.isSent || this.#isInstant(errand)) return;
    if (!errand.isTaken) this.#abandoned = errand;
    this.#control('cancelOrder');
  }

  stop(): void {
    this.#abandoned = this.#errands.values().find((each) => each.isSent && !each.isTaken) ?? this.#abandoned;
    this.#errands.clear();
    if (!this.#control('cancelOrder')) throw new Error('the MQTT broker is out of reach');
  }

  close(): Promise<void> {
    clearInterval(this.#silence);
    this.#link = undefined;
    return this.#options.channel.close();
  }

  #onConnection(text: string, isRetained: boolean): void {
    const message = readMessage(text, connectionSchema, this.#options.address);
    if (!message.ok) return;
    this.#learn(message.value.version);
    if (message.value.connectionState === 'ONLINE') this.#control('stateRequest');
    else if (!isRetained) this.#lose("The vehicle's connection was lost.");
  }

  readonly #onVisualization = (text: string): void => {
    const message = readMessage(text, visualizationSchema, this.#options.address);
    if (message.ok) this.#link?.state(motionOf(this.#options.dialect, message.value));
  };

  readonly #onState = (text: string): void => {
    const { address, dialect, warn } = this.#options;
    const message = readMessage(text, stateSchema, address);
    if (!message.ok) {
      if (message.problem !== this.#warned) warn(`A state of ${address.serialNumber} is ignored: ${message.problem}.`);
      this.#warned = message.problem;
      return;
    }
    const state = message.value;
    const report = reportOf(dialect, state);
    this.#state = state;
    this.#pose = (report.pose as Point | null) ?? undefined;
    this.#learn(state.version);
    this.#silence?.refresh();
    this.#greet?.();
    this.#link?.state(report);
    if (this.#abandoned?.resultIn(state) || this.#abandoned?.isTaken) this.#abandoned = undefined;
    for (const errand of this.#errands.values()) {
      const result = errand.isSent && errand.resultIn(state);
      if (result) this.#end(errand, result);
    }
    this.#expire();
    this.#cancelUnwanted(state);
    this.#dispatch();
  };

  readonly #onSilence = (): void => {
    this.#control('stateRequest');
    this.#expire();
  };

  #learn(version: string | undefined): void {
    if (!this.#options.dialect.protocol && version?.startsWith('2.')) this.#version = version;
  }

  #isInstant({ command }: Errand): boolean {
    return command.type.concurrent === true && !isRoute(command, this.#options.dialect);
  }

  #hasOrder({ nodeStates, actionStates }: VehicleState): boolean {
    const isInstant = (name: string): boolean =>
      this.#errands.values().some((errand) => errand.name === name && this.#isInstant(errand));
    return (
      nodeStates.length > 0 ||
      actionStates.some((each) => !isOver(each) && !CONTROLS.has(each.actionType ?? '') && !isInstant(each.actionId))
    );
  }

  /** A new order waits for the one before it to end: a vehicle would refuse it, or add it to that one. */
  #dispatch(): void {
    const state = this.#state;
    if (!state) return;
    const { dialect } = this.#options;
    for (const errand of this.#errands.values()) {
      const { command, name, isSent } = errand;
      const isInstant = this.#isInstant(errand);
      if (isSent || (!isInstant && (this.#abandoned || this.#hasOrder(state)))) continue;
      errand.since = performance.now();
      if (isInstant) {
        errand.isSent = this.#instant(vdaActionOf(command, name, dialect));
        continue;
      }
      if (this.#hasPaused) this.#hasPaused = !this.#control('stopPause');
      const order = orderOf(command, name, { pose: this.#pose, lastNodeId: state.lastNodeId }, dialect);
      errand.goal = order.nodes.length > 1 ? order.nodes.at(-1) : undefined;
      errand.isSent = this.#publish('order', this.#version ?? VERSIONS[0], order);
    }
  }

  /** A stop may be lost on the way, and an earlier owner's order may arrive late. */
  #cancelUnwanted(state: VehicleState): void {
    const isWanted = this.#errands.values().some(({ name }) => name === state.orderId);
    if (isWanted || !this.#hasOrder(state) || !this.isSoleMaster()) {
      this.#stopping = undefined;
      return;
    }
    const now = performance.now();
    this.#stopping ??= { since: now, cancelledAt: -Infinity, isHalted: false };
    const stopping = this.#stopping;
    const isCancelling = state.actionStates.some((each) => each.actionType === 'cancelOrder' && !isOver(each));
    if (!isCancelling && now - stopping.cancelledAt >= CANCEL_INTERVAL) {
      stopping.cancelledAt = now;
      this.#control('cancelOrder');
    }
    if (!state.driving || now - stopping.since < PAUSE_AFTER) return;
    // Section 6.6.3: a vehicle that cannot stop between nodes drives on to the next one.
    if (!this.#hasPaused) this.#hasPaused = this.#control('startPause');
    if (stopping.isHalted || now - stopping.since < ANSWER_DEADLINE) return;
    stopping.isHalted = true;
    this.#link?.halt('The vehicle drives on, although its order was cancelled and it was paused.');
  }

  #expire(): void {
    const limit = performance.now() - ANSWER_DEADLINE;
    if (this.#abandoned && this.#abandoned.since < limit) this.#abandoned = undefined;
    for (const errand of this.#errands.values()) {
      if (errand.isTaken || errand.since > limit) continue;
      const why = errand.isSent ? 'did not take the order' : 'is still busy with an earlier order';
      this.#end(errand, errand.cutShort(`The vehicle ${why}.`));
    }
  }

  /** A vehicle out of reach goes on with what it was given, and nobody watches it. */
  #lose(why: string): void {
    const errands = [...this.#errands.values()];
    this.#state = undefined;
    this.#stopping = undefined;
    for (const errand of errands) this.#end(errand, errand.cutShort(why));
    if (errands.some(({ isSent }) => isSent)) this.#link?.halt(`${why} It was carrying out an action.`);
    this.#link?.state(Object.fromEntries(reportedKeys(this.#options.dialect).map((key) => [key, null])));
  }

  #end({ command }: Errand, [outcome, detail]: Result): void {
    this.#errands.delete(command.id);
    this.#link?.outcome(command.id, outcome, detail);
  }

  #control(actionType: string): boolean {
    return this.#instant({ actionId: `${this.#run}-${actionType}-${++this.#count}`, actionType, blockingType: 'NONE' });
  }

  /** Some vehicles refuse any version but their own, and a stop cannot wait to learn which that is. */
  #instant(action: VdaAction): boolean {
    const body = Object.fromEntries(this.#options.dialect.instantKeys.map((key) => [key, [action]]));
    return (this.#version ? [this.#version] : VERSIONS).every((version) =>
      this.#publish('instantActions', version, body),
    );
  }

  #publish(topic: 'order' | 'instantActions', version: string, body: object): boolean {
    const { channel, address } = this.#options;
    return channel.publish(topicOf(address, topic), this.#headers.write(topic, version, body));
  }
}
