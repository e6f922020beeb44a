import type { Writable } from 'node:stream';
import type { Abilities, Command, Driver, RobotLink } from '../../gate/driver.ts';

/** Milliseconds. A controller that hears nothing for several of these must stop the robot. */
const HEARTBEAT = 250;
/** A controller that falls this far behind would hear a stop too late. */
const MAX_UNREAD_BYTES = 256 * 1024;
const STOP = '{"type":"stop"}\n';

/**
 * For a robot's own controller, which reads checked actions from a stream that it opens to the gate. So the robot
 * has no port that a planner could reach, and a broken line tells the controller to stop.
 */
export class ControllerDriver implements Driver {
  readonly abilities: Abilities;
  #link: RobotLink | undefined;
  #stream: Writable | undefined;
  #heartbeat: NodeJS.Timeout | undefined;
  #last = '';
  /** What the controller has and has not ended, and whether a stop undoes it. */
  readonly #open = new Map<number, boolean>();

  constructor(abilities: Abilities) {
    this.abilities = abilities;
  }

  start(link: RobotLink): void {
    this.#link = link;
  }

  /** The newest controller takes over, since a line that has died may look open for minutes. Nothing is replayed. */
  connect(stream: Writable): void {
    this.#write(STOP);
    this.#lose();
    this.#stream = stream.on('close', () => this.#stream === stream && this.#lose());
    this.#heartbeat = setInterval(() => this.#write('{"type":"heartbeat"}\n'), HEARTBEAT).unref();
    this.#write(STOP);
  }

  /** The controller has reported an outcome. */
  ended(id: number): void {
    this.#open.delete(id);
  }

  send({ id, action, args, type, targets, replaces }: Command): void {
    if (!this.#stream) {
      // The gate keeps the time of a wait itself.
      const notSent = (): void =>
        this.#link?.outcome(id, 'halted', 'No controller is connected to the gate, so nothing was sent.');
      if (action !== 'wait') queueMicrotask(notSent);
      return;
    }
    if (replaces !== undefined) this.#open.delete(replaces);
    this.#open.set(id, type.motion === true || action === 'wait');
    this.#write(`${JSON.stringify({ type: 'action', id, action, args, targets, replaces })}\n`);
  }

  cancel(id: number): void {
    this.#open.delete(id);
    this.#write(`{"type":"cancel","id":${id}}\n`);
  }

  stop(): void {
    this.#open.clear();
    // A flood of stops must not fill the line: one that is still on its way says the same.
    if (this.#last !== STOP || !this.#stream?.writableLength) this.#write(STOP);
  }

  close(): void {
    this.stop();
    this.#lose();
  }

  #write(line: string): void {
    if (!this.#stream) return;
    this.#last = line;
    this.#stream.write(line);
    if (this.#stream.writableLength > MAX_UNREAD_BYTES) this.#stream.destroy();
  }

  /** A motion has simply stopped. Anything else may or may not have happened. */
  #lose(): void {
    clearInterval(this.#heartbeat);
    this.#stream?.end();
    this.#stream = undefined;
    const open = [...this.#open];
    this.#open.clear();
    for (const [id, isUndone] of open) {
      this.#link?.outcome(id, isUndone ? 'halted' : 'unknown', 'The connection to the controller was lost.');
    }
  }
}
