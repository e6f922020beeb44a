import type { Channel } from '../../protocols/vda5050/channel.ts';
import { type Dialect, mapIdOf, thetaOf, VERSIONS } from '../../protocols/vda5050/dialect.ts';
import {
  type Address,
  Headers,
  instantActionsSchema,
  MAX_MESSAGE_BYTES,
  type Node,
  orderSchema,
  readMessage,
  topicOf,
  type VdaAction,
} from '../../protocols/vda5050/messages.ts';
import { actionOf, positionOf, type Task, tasksOf, Unfit } from '../../protocols/vda5050/tasks.ts';
import type { Action } from '../../world/action.ts';
import { distanceBetween } from '../../world/geometry.ts';
import { own } from '../../world/names.ts';
import type { State } from '../../world/state.ts';
import type { Desk } from '../desk.ts';
import { OrderBook } from './order-book.ts';

/** Milliseconds between states, when nothing else prompts one. */
const STATE_INTERVAL = 500;
/** Characters of state a millisecond, which the progress of an order does not exceed. */
const STATE_RATE = 1000;
/** Metres from a node that count as being at it, unless it is a wider place. */
const NEAR = 0.5;
/** However the rest of the message is written, these stop the robot. */
const STOPS = /"actionType"\s*:\s*"(cancelOrder|startPause)"/g;
const ORDER_ID = /"orderId"\s*:\s*"([^"\\]{1,256})"/;

export interface StandInOptions {
  readonly channel: Channel;
  readonly address: Address;
  readonly dialect: Dialect;
}

/** Why a proposal came to nothing. */
interface Failure {
  readonly errorType: string;
  readonly message: string;
  readonly reason?: string;
}

/** Stands in for a vehicle, before a dispatcher. No byte of an order is passed on: each leg and action is proposed. */
export class StandIn {
  readonly #desk: Desk;
  readonly #options: StandInOptions;
  readonly #headers: Headers;
  readonly #book = new OrderBook();
  #version: string;
  #timer: NodeJS.Timeout | undefined;
  #heldState: NodeJS.Timeout | undefined;
  #restsUntil = 0;
  #pauses = 0;
  #isPaused = false;
  #isWorking = false;
  #isStateDue = false;

  constructor(desk: Desk, options: StandInOptions) {
    this.#desk = desk;
    this.#options = options;
    this.#headers = new Headers(options.address);
    this.#version = options.dialect.protocol ?? VERSIONS[0];
  }

  /** Whether it holds an order, which only this process knows of. */
  get hasOrder(): boolean {
    return this.#book.tasks.length + this.#book.nodes.length > 0;
  }

  start(): Promise<void> {
    const { channel, address } = this.#options;
    const orders = topicOf(address, 'order');
    this.#timer = setInterval(this.#tell, STATE_INTERVAL).unref();
    return channel.open([orders, topicOf(address, 'instantActions')], {
      // The broker would hand a retained order to every later owner.
      message: (topic, text, isRetained) => isRetained || this.#receive(text, topic === orders),
      changed: (isUp) => isUp && this.#announce('ONLINE'),
    });
  }

  /** `isReplaced`: another replica stands in from now on, and says so itself. */
  close(isReplaced = false): Promise<void> {
    clearInterval(this.#timer);
    clearTimeout(this.#heldState);
    this.#book.drop();
    if (!isReplaced) this.#announce('OFFLINE');
    return this.#options.channel.close();
  }

  #receive(text: string, isOrder: boolean): void {
    const stops = isOrder ? [] : [...text.slice(0, MAX_MESSAGE_BYTES).matchAll(STOPS)].map(([, type]) => type);
    for (const type of new Set(stops)) this.#stop(type as string);
    const references = { topic: isOrder ? 'order' : 'instantActions', orderId: ORDER_ID.exec(text)?.[1] };
    if (this.#desk.admits(text, () => false)) {
      try {
        if (isOrder) this.#takeOrder(text);
        else this.#takeInstant(text, stops);
      } catch (error) {
        this.#refuse(error, references);
      }
    } else if (stops.length === 0) this.#book.complain('rateLimited', 'Too many messages. Send fewer.', references);
    this.#tell();
    void this.#work();
  }

  /** What the gate cannot read as an action it records as malformed, so the log shows the attempt. */
  #refuse(error: unknown, references: Record<string, unknown>): void {
    if (!(error instanceof Unfit)) throw error;
    this.#book.complain(error.errorType, error.message, references);
    void this.#desk.gate.propose(JSON.stringify({ vda5050: error.message, ...references }));
  }

  #stop(type: string): void {
    this.#desk.stop();
    if (type === 'cancelOrder') this.#book.drop();
    else {
      this.#pauses++;
      this.#isPaused = true;
    }
  }

  #takeOrder(text: string): void {
    const { address, dialect } = this.#options;
    const { gate } = this.#desk;
    const read = readMessage(text, orderSchema, address);
    if (!read.ok) throw new Unfit('validationError', `The order cannot be read: ${read.problem}.`);
    const order = read.value;
    this.#learn(order.version);
    const tasks = tasksOf(order, gate.site, dialect);
    this.#book.take(order, tasks, this.#isAt(order.nodes[0] as Node, gate.glance().state) !== false);
  }

  #takeInstant(text: string, stopped: readonly unknown[]): void {
    const read = readMessage(text, instantActionsSchema, this.#options.address);
    if (!read.ok) throw new Unfit('validationError', `The instant actions cannot be read: ${read.problem}.`);
    this.#learn(read.value.version);
    for (const source of read.value.actions ?? read.value.instantActions ?? []) {
      const { actionType, actionId } = source;
      const isStop = actionType === 'cancelOrder' || actionType === 'startPause';
      if (isStop && !stopped.includes(actionType)) this.#stop(actionType);
      if (this.#book.knows(source)) continue;
      if (actionType === 'stopPause') this.#isPaused = false;
      if (isStop || actionType === 'stopPause' || actionType === 'stateRequest') this.#book.mark(source, 'FINISHED');
      else this.#runInstant(source).catch((error) => this.#refuse(error, { actionId }));
    }
  }

  async #runInstant(source: VdaAction): Promise<void> {
    this.#book.mark(source, 'FAILED');
    const action = actionOf(source, this.#desk.gate.site, this.#options.dialect);
    this.#book.mark(source, 'RUNNING');
    const failure = await this.#carryOut(action);
    this.#book.mark(source, failure ? 'FAILED' : 'FINISHED');
    if (failure)
      this.#book.complain(failure.errorType, failure.message, { actionId: source.actionId, reason: failure.reason });
    this.#tell();
  }

  /** One task at a time, so that each is decided in the state that the one before it left. */
  async #work(): Promise<void> {
    if (this.#isWorking) return;
    this.#isWorking = true;
    const book = this.#book;
    for (let task = book.tasks[0]; task && !this.#isPaused; task = book.tasks[0]) {
      const pauses = this.#pauses;
      if (task.source) book.mark(task.source, 'RUNNING');
      const failure = await this.#carryOut(this.#remainderOf(task));
      if (book.tasks[0] !== task || (failure && pauses !== this.#pauses)) continue;
      if (failure) {
        const { errorType, message, reason } = failure;
        book.complain(errorType, message, {
          ...{ orderId: book.orderId, nodeId: task.node.nodeId, actionId: task.source?.actionId, reason },
        });
        book.drop();
      } else if (book.tasks.shift()?.source) book.mark(task.source as VdaAction, 'FINISHED');
      else book.reach(task.node);
      this.#tellProgress();
    }
    this.#isWorking = false;
  }

  /** A leg that is taken up again after a pause does not go back to the nodes that were passed. */
  #remainderOf({ action, stations = [] }: Task): Action {
    const next = this.#book.nodes[0]?.sequenceId ?? 0;
    const passed = stations.filter((sequenceId) => sequenceId < next).length;
    if (passed === 0) return action;
    return { ...action, args: { ...action.args, via: (action.args.via as unknown[]).slice(passed) } };
  }

  async #carryOut(action: Action): Promise<Failure | undefined> {
    const desk = this.#desk;
    const { decision, reason, message, id } = desk.tell(await desk.gate.propose(action));
    if (decision === 'deny') return { errorType: 'notAuthorized', message: message ?? 'It was denied.', reason };
    if (id === undefined) return undefined;
    this.#tellProgress();
    const { outcome, cause, message: why = '' } = desk.reportOf(id, await desk.gate.outcome(id));
    if (outcome === 'succeeded') return undefined;
    const errorType = outcome === 'denied' ? 'notAuthorized' : 'notCompleted';
    return { errorType, message: `Its outcome is ${outcome}. ${why}`.trim(), reason: cause };
  }

  /** Nothing where that cannot be told. */
  #isAt(node: Node, { pose }: State): boolean | undefined {
    const { site } = this.#desk.gate;
    const point = positionOf(node, site, this.#options.dialect);
    const reach = Math.max(NEAR, own(site.places, node.nodeId)?.radius ?? 0) + site.tolerance.position;
    return point && pose && distanceBetween(pose, { ...point, z: pose.z }) <= reach;
  }

  #learn(version: string | undefined): void {
    if (!this.#options.dialect.protocol && version?.startsWith('2.')) this.#version = version;
  }

  #announce(connectionState: string): void {
    const { channel, address } = this.#options;
    channel.publish(
      topicOf(address, 'connection'),
      this.#headers.write('connection', this.#version, { connectionState }),
      true,
    );
  }

  /** A burst of changes is told in one state. */
  readonly #tell = (): void => {
    if (this.#isStateDue) return;
    this.#isStateDue = true;
    setImmediate(() => {
      this.#isStateDue = false;
      const { channel, address } = this.#options;
      const text = this.#headers.write('state', this.#version, this.#state());
      channel.publish(topicOf(address, 'state'), text);
      this.#restsUntil = performance.now() + text.length / STATE_RATE;
    });
  };

  /** A state lists the whole order, so one for each quick step would cost the square of the order's length. */
  #tellProgress(): void {
    const wait = this.#restsUntil - performance.now();
    clearTimeout(this.#heldState);
    if (wait > 0 && this.hasOrder) this.#heldState = setTimeout(this.#tell, wait);
    else this.#tell();
  }

  #state(): object {
    const book = this.#book;
    const { state, halt, running } = this.#desk.gate.glance();
    const { pose, battery = 0, charging } = state;
    // A dispatcher releases more of its horizon as nodes are passed.
    const leg = book.tasks[0]?.source ? undefined : book.tasks[0]?.node;
    const [next] = book.nodes;
    if (next && next.sequenceId < (leg?.sequenceId ?? 0) && this.#isAt(next, state)) book.reach(next);
    return {
      ...book.state(),
      driving: running.some(({ action }) => action === 'navigate'),
      paused: this.#isPaused,
      operatingMode: halt ? 'SERVICE' : 'AUTOMATIC',
      agvPosition: pose && {
        ...{ x: pose.x, y: pose.y, theta: thetaOf(pose.yaw ?? 0), positionInitialized: true },
        mapId: mapIdOf(this.#options.dialect, pose.frame),
      },
      batteryState: { batteryCharge: 100 * battery, charging: charging === true },
      safetyState: { eStop: halt ? 'REMOTE' : 'NONE', fieldViolation: false },
    };
  }
}
