import type { IncomingMessage } from 'node:http';
import type { WebSocket } from 'ws';
import { type Frame, failure, operationOf, parseFrame, serviceResponse } from '../../protocols/ros/frames.ts';
import type { Mapping } from '../../protocols/ros/mapping.ts';
import { mappingsOf } from '../../protocols/ros/mappings.ts';
import { Misfit } from '../../protocols/ros/message.ts';
import type { Channel, ChannelKind } from '../../protocols/ros/names.ts';
import { CANCEL, resolveName, resolveType, STATUS, STATUS_TYPE } from '../../protocols/ros/names.ts';
import type { Topics } from '../../protocols/ros/publication.ts';
import { answerRosapi, type Catalogue, rosapiService } from '../../protocols/ros/rosapi.ts';
import type { RosSettings } from '../../protocols/ros/settings.ts';
import { isStop } from '../../world/action.ts';
import { messageOf } from '../../world/input-error.ts';
import { quote } from '../../world/names.ts';
import type { Desk } from '../desk.ts';
import { Client } from './client.ts';
import { Commands } from './commands.ts';
import { type Readable, Subscriptions, senseOf } from './subscriptions.ts';
import { refusalText } from './wording.ts';

const VERBS = { topic: 'publish to', service: 'call', action: 'send a goal to' } as const;

/** Speaks rosbridge to planners. It forwards nothing: each operation becomes an action, a harmless read or a refusal. */
export class RosbridgeFrontEnd {
  readonly #desk: Desk;
  readonly #settings: RosSettings;
  readonly #topics: Topics;
  readonly #mappings: readonly Mapping[];
  readonly #readable: readonly Readable[];
  readonly #commands: Commands;
  readonly #subscriptions: Subscriptions;

  constructor(desk: Desk, settings: RosSettings, topics: Topics) {
    this.#desk = desk;
    this.#settings = settings;
    this.#topics = topics;
    this.#mappings = mappingsOf(settings, desk.gate.site);
    const statuses = this.#mappings
      .filter(({ kind }) => kind === 'action')
      .map(({ name }): Channel => ({ kind: 'topic', name: name + STATUS, type: STATUS_TYPE }));
    // Sensors come first, so that a topic that is listed twice needs its grant.
    this.#readable = [...settings.sensors, ...settings.reads, ...statuses];
    this.#commands = new Commands(desk, settings.frame);
    this.#subscriptions = new Subscriptions(desk, topics, this.#commands);
  }

  readonly accept = (socket: WebSocket, handshake: IncomingMessage): void => {
    const client = new Client(socket, handshake);
    socket.on('close', () => this.#subscriptions.forget(client));
    socket.on('message', (data: Buffer, isBinary) => {
      const parsed = parseFrame(data.toString(), isBinary);
      if (parsed.ok) this.#take(client, parsed.value).catch((error) => this.#refuse(client, parsed.value, error));
      else this.#refuse(client, undefined, new Misfit(`that is not a rosbridge operation: ${parsed.problem}`));
    });
  };

  async #take(client: Client, frame: Frame): Promise<void> {
    const commands = this.#commands;
    if (frame.op === 'cancel_action_goal') return commands.cancel(frame);
    switch (operationOf(frame)) {
      case 'advertise':
        return void this.#mappingFor('topic', frame.topic, frame.type);
      case 'publish':
        return commands.publish(client, frame, this.#mappingFor('topic', frame.topic, frame.type));
      case 'send_action_goal':
        return commands.sendGoal(client, frame, this.#mappingFor('action', frame.action, frame.action_type));
      case 'call_service':
        return this.#call(client, frame);
      case 'subscribe':
        return this.#subscriptions.subscribe(client, frame, this.#readableFor(frame));
      case 'unsubscribe':
        return this.#subscriptions.unsubscribe(client, frame);
    }
  }

  async #call(client: Client, frame: Frame): Promise<void> {
    const name = this.#nameOf(frame.service);
    if (name.endsWith(CANCEL)) {
      this.#desk.stop();
      return client.reply(serviceResponse(frame, true, { return_code: 0, goals_canceling: [] }));
    }
    const service = rosapiService(name);
    if (service && !this.#desk.rate.take()) throw new Misfit('there are too many requests');
    const answer = service && answerRosapi(service, frame.args, this.#catalogue());
    if (answer) return client.reply(serviceResponse(frame, true, answer));
    return this.#commands.call(client, frame, this.#mappingFor('service', frame.service, frame.type));
  }

  #nameOf(written: unknown): string {
    const name = resolveName(written, this.#settings.namespace);
    if (name === undefined) throw new Misfit(`${quote(written)} is not a plain ROS name`);
    return name;
  }

  #mappingFor(kind: ChannelKind, written: unknown, type: unknown): Mapping {
    const name = this.#nameOf(written);
    const mapping = this.#mappings.find((each) => each.kind === kind && each.name === name);
    if (!mapping) throw new Misfit(`a planner may not ${VERBS[kind]} ${name}`);
    checkType(mapping, type);
    return mapping;
  }

  #readableFor(frame: Frame): Readable {
    const name = this.#nameOf(frame.topic);
    const topic = this.#readable.find((each) => each.name === name);
    if (!topic) throw new Misfit(`a planner may not read ${name}`);
    checkType(topic, frame.type);
    return topic;
  }

  /** Only what the mission has a grant for. The velocity topic is always shown, since a zero on it is a stop. */
  #catalogue(): Catalogue {
    const { gate } = this.#desk;
    const { namespace, names } = this.#settings;
    const { steps = [], allow = [] } = gate.mission()?.mission ?? {};
    const granted = new Set([...steps, ...allow, ...gate.site.emergency].map(({ action }) => action)).add('stop');
    const isShown = ({ type, sensor }: Readable): boolean =>
      sensor === undefined ? type !== STATUS_TYPE : gate.rehearse([senseOf(sensor)])[0]?.decision !== 'deny';
    return {
      node: '/authguard',
      namespace,
      distro: this.#topics.distro,
      commands: this.#mappings.filter(({ action, name }) => granted.has(action) || name === names.cmd_vel),
      readable: this.#readable.filter(isShown),
    };
  }

  #refuse(client: Client, frame: Frame | undefined, error: unknown): void {
    const desk = this.#desk;
    const text = refusalText(error instanceof Misfit ? error.message : `the gate failed: ${messageOf(error)}`);
    if (frame?.op === 'publish') {
      if (this.#meansStop(frame)) desk.stop();
      this.#commands.refusePublication(client, frame, text);
    } else client.reply(failure(frame, text));
    // No action's name has a space, so the gate denies this one and the log shows what was tried.
    const target = frame?.topic ?? frame?.service ?? frame?.action;
    if (desk.rate.take()) void desk.gate.propose({ action: `${frame?.op ?? 'frame'} ${quote(target)}`, args: {} });
  }

  /** A zero velocity stops the robot, whatever else is wrong with the frame that carries it. */
  #meansStop({ topic, msg }: Frame): boolean {
    try {
      return isStop(this.#mappingFor('topic', topic, undefined).read(msg));
    } catch {
      return false;
    }
  }
}

/** A client may leave the type out. It is never passed on. */
function checkType({ kind, name, type, otherType = type }: Channel & { otherType?: string }, given: unknown): void {
  if (given === undefined || given === null || given === '') return;
  const resolved = resolveType(given, kind);
  if (resolved !== type && resolved !== otherType) throw new Misfit(`the type of ${name} is ${type}`);
}
