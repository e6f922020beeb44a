import type { WebSocket } from 'ws';
import { actionResult, type Frame, failure, parseFrame, serviceResponse } from '../protocols/ros/frames.ts';
import type { Mapping } from '../protocols/ros/mapping.ts';
import { Misfit, valueAt } from '../protocols/ros/message.ts';
import { CANCEL, type ChannelKind, GOAL, resolveName } from '../protocols/ros/names.ts';
import { answerRosapi, rosapiService } from '../protocols/ros/rosapi.ts';
import { DEFAULT_DISTRO, TYPES } from '../protocols/ros/settings.ts';
import { twistMessage } from '../protocols/ros/velocity.ts';
import { velocityOf } from '../world/action.ts';
import type { Args } from '../world/action-types.ts';
import { quote } from '../world/names.ts';
import { TICK } from './body.ts';
import type { RosRobot } from './ros-robot.ts';

const STATUSES = { succeeded: GOAL.succeeded, failed: GOAL.aborted, stopped: GOAL.cancelled } as const;
const MAX_UNSENT = 2 ** 20;
/** action_msgs/srv/CancelGoal */
const UNKNOWN_GOAL = 2;

/** A simulated robot as rosbridge would show it. As there, a goal goes on when its connection closes. */
export class RosbridgeServer {
  /** Hears each operation that arrives. */
  onFrame: ((frame: Frame) => void) | undefined;
  readonly #robot: RosRobot;
  /** For each connection, its topics and how it spelt them. */
  readonly #subscribers = new Map<WebSocket, Map<string, string>>();
  readonly #timer: NodeJS.Timeout;

  /** `pace` is how many times faster than real time the robot lives. */
  constructor(robot: RosRobot, pace = 1) {
    this.#robot = robot;
    this.#timer = setInterval(() => this.#tick(), (TICK * 1000) / pace);
  }

  readonly accept = (socket: WebSocket): void => {
    const reply = (frame: Frame): void => socket.send(JSON.stringify(frame));
    const topics = new Map<string, string>();
    this.#subscribers.set(socket, topics);
    socket.on('close', () => this.#subscribers.delete(socket));
    socket.on('message', (data: Buffer) => {
      const parsed = parseFrame(data.toString(), false);
      if (!parsed.ok) return reply(failure(undefined, `That is not a rosbridge operation: ${parsed.problem}.`));
      this.onFrame?.(parsed.value);
      try {
        this.#take(parsed.value, topics, reply);
      } catch (error) {
        if (!(error instanceof Misfit)) throw error;
        reply(failure(parsed.value, `The simulator cannot do that: ${error.message}.`));
      }
    });
  };

  close(): void {
    clearInterval(this.#timer);
  }

  #take(frame: Frame, topics: Map<string, string>, reply: (frame: Frame) => void): void {
    const robot = this.#robot;
    const { op, msg = {}, args = {} } = frame;
    const name = resolveName(frame.topic ?? frame.service ?? frame.action, robot.settings.namespace) ?? '';
    if (op === 'subscribe') topics.set(name, frame.topic as string);
    else if (op === 'unsubscribe') topics.delete(name);
    else if (op === 'cancel_action_goal') this.#cancel(name);
    else if (op === 'call_service') this.#call(frame, name, reply);
    else if (op === 'publish' && name === robot.settings.names.speed_limit) {
      robot.speedLimit = Number(valueAt(msg, 'speed_limit') ?? 0);
    } else if (op === 'publish') this.#receive(this.#mapping('topic', name), msg);
    else if (op === 'send_action_goal') {
      robot.command(this.#mapping('action', name), args, ({ outcome, detail = '' }) =>
        reply({ ...actionResult(frame, STATUSES[outcome], { error_msg: detail }), result: true }),
      );
    } else if (op !== 'advertise' && op !== 'unadvertise') throw new Misfit(`it has no op ${quote(op)}`);
  }

  /** As in rosbridge, a velocity of the wrong type is dropped in silence, and subscribers get one filled in. */
  #receive(mapping: Mapping, message: unknown): void {
    const { stamped, names } = this.#robot.settings;
    if (mapping.name === names.cmd_vel) {
      if (valueAt(message, stamped ? 'linear' : 'twist') !== undefined) return;
      const twist = twistMessage(velocityOf(mapping.read(message).args as Args));
      this.#publish(mapping.name, stamped ? { header: {}, twist } : twist);
    }
    this.#robot.command(mapping, message);
  }

  #call(frame: Frame, name: string, reply: (frame: Frame) => void): void {
    const { settings, mappings } = this.#robot;
    const { args = {} } = frame;
    const type = settings.stamped ? TYPES.twistStamped : TYPES.twist;
    const answer = answerRosapi(rosapiService(name) ?? '', args, {
      node: '/simulator',
      namespace: settings.namespace,
      distro: settings.distro ?? DEFAULT_DISTRO,
      commands: mappings.map((mapping) => (mapping.otherType ? { ...mapping, type } : mapping)),
      readable: [...settings.reads, ...settings.sensors],
    });
    if (answer) reply(serviceResponse(frame, true, answer));
    else if (name.endsWith(CANCEL)) {
      const server = this.#mapping('action', name.slice(0, -CANCEL.length));
      const isForOne = valueAt(args, 'goal_info.goal_id.uuid') !== undefined;
      const goals = Array.from({ length: isForOne ? 0 : this.#cancel(server.name) }, () => ({}));
      reply(serviceResponse(frame, true, { return_code: isForOne ? UNKNOWN_GOAL : 0, goals_canceling: goals }));
    } else {
      this.#robot.command(this.#mapping('service', name), args, ({ outcome, detail = '' }) =>
        reply(serviceResponse(frame, true, { success: outcome === 'succeeded', message: detail })),
      );
    }
  }

  #cancel(server: string): number {
    return this.#robot.cancel(({ name, stop }) => name === server || stop?.name === server + CANCEL);
  }

  #mapping(kind: ChannelKind, name: string): Mapping {
    const found = this.#robot.mappings.find((mapping) => mapping.kind === kind && mapping.name === name);
    if (!found) throw new Misfit(`it has no ${kind} ${quote(name)}`);
    return found;
  }

  #tick(): void {
    const endings = this.#robot.tick();
    const messages = this.#robot.messages((topic) => this.#subscribers.values().some((each) => each.has(topic)));
    for (const [name, msg] of messages) this.#publish(name, msg);
    for (const end of endings) end();
  }

  #publish(name: string, msg: unknown): void {
    for (const [socket, topics] of this.#subscribers) {
      const topic = topics.get(name);
      if (topic && socket.bufferedAmount < MAX_UNSENT) socket.send(JSON.stringify({ op: 'publish', topic, msg }));
    }
  }
}
