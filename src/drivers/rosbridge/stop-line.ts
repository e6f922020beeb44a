import type { Frame } from '../../protocols/ros/frames.ts';
import type { Mapping } from '../../protocols/ros/mapping.ts';
import type { Message } from '../../protocols/ros/message.ts';
import { CANCEL, CANCEL_TYPE } from '../../protocols/ros/names.ts';
import type { FixedMessage } from '../../protocols/ros/settings.ts';
import { Connection } from './connection.ts';

/** Milliseconds. */
const PATIENCE = 2000;

/** What ends a mapping's action. A CancelGoal with no goal and no time cancels every goal of its server. */
export function stopOf({ kind, name, stop }: Mapping): FixedMessage | undefined {
  return stop ?? (kind === 'action' ? { kind: 'service', name: name + CANCEL, type: CANCEL_TYPE, message: {} } : stop);
}

/** The connection that carries only stops, so that none waits behind a goal or an image. */
export class StopLine {
  /** Whether the last call found no rosbridge, as opposed to a server that hangs. */
  isOutOfReach = false;
  readonly #url: string;
  #connection: Connection | undefined;
  #isClosed = false;

  constructor(url: string) {
    this.#url = url;
  }

  get isClosed(): boolean {
    return this.#isClosed;
  }

  publish(topic: string, msg: Message): void {
    this.#line()?.send({ op: 'publish', topic, msg, queue_size: 1 });
  }

  /** The answer, or nothing if rosbridge was not reached. A topic has no answer, so one is asked for after it. */
  async deliver({ kind, name, message }: FixedMessage): Promise<Frame | undefined> {
    if (kind === 'service') return this.#call(name, message);
    this.publish(name, message);
    return this.settle();
  }

  /** rosbridge works in order: any answer, even that there is no rosapi, shows that it has acted on what came before. */
  settle(): Promise<Frame | undefined> {
    return this.#call('/rosapi/get_time', {});
  }

  close(): void {
    this.#isClosed = true;
    this.#connection?.close();
  }

  /** A server that hangs blocks the connection that called it, so the next stop gets a new one. */
  async #call(service: string, args: Message): Promise<Frame | undefined> {
    const line = this.#line();
    const reply = await line?.call(service, args, PATIENCE);
    this.isOutOfReach = !reply && !line?.isOpen;
    if (!reply) line?.close();
    return reply;
  }

  #line(): Connection | undefined {
    if (this.#isClosed) return undefined;
    if (!this.#connection || this.#connection.isClosed) this.#connection = new Connection(this.#url);
    return this.#connection;
  }
}
