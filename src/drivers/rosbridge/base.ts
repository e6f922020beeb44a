import type { Mapping } from '../../protocols/ros/mapping.ts';
import { Misfit } from '../../protocols/ros/message.ts';
import type { FixedMessage, RosSettings } from '../../protocols/ros/settings.ts';
import { ANY_ZERO, AT_REST } from '../../protocols/ros/velocity.ts';
import type { Velocity } from '../../world/geometry.ts';
import type { Session } from './session.ts';
import { type StopLine, stopOf } from './stop-line.ts';

/** Milliseconds. A held velocity is repeated well within a base's own timeout. */
const REPEAT = 100;
/** A flood of stops is not passed on: rosbridge would still be working through it when the next command came. */
const ZERO_INTERVAL = 50;
const SWEEP_INTERVAL = 1000;
const REMINDERS = [1500, 5000];

/** The robot's motion as a whole: the velocity that it holds, and bringing all of it to rest. */
export class Base {
  /** The `drive` whose velocity is held. */
  holder: number | undefined;
  /** Resolves when no sweep is under way. */
  swept: Promise<void> = Promise.resolve();
  readonly #topic: string | undefined;
  readonly #stops: StopLine;
  readonly #sweeps: readonly FixedMessage[];
  #session: Session | undefined;
  #repeat: NodeJS.Timeout | undefined;
  #reminders: NodeJS.Timeout[] = [];
  #nextZero = 0;
  #nextSweep = 0;

  constructor(settings: RosSettings, mappings: readonly Mapping[], stops: StopLine) {
    this.#topic = settings.names.cmd_vel;
    this.#stops = stops;
    // A gripper's goal may be what keeps its grip.
    const all = mappings.flatMap((mapping) => (mapping.action === 'grip' ? [] : (stopOf(mapping) ?? [])));
    this.#sweeps = [...new Map(all.map((stop) => [JSON.stringify([stop.name, stop.message]), stop])).values()];
  }

  /** Stops the robot, and again later: a rosbridge that has just started has not yet found its topics and servers. */
  connect(session: Session): void {
    const stop = (): void => {
      this.#nextZero = 0;
      if (this.holder === undefined) this.rest();
      this.#sweepNext();
    };
    this.#session = session;
    this.forget();
    const remind = (): void => {
      this.#reminders.shift();
      stop();
    };
    this.#reminders = REMINDERS.map((delay) => setTimeout(remind, delay));
    stop();
  }

  /** Lets the robot take a goal, which a later sweep would cancel. So those that are still to come are made now. */
  release(): void {
    if (this.#reminders.length > 0) this.#sweepNext();
    this.forget();
  }

  /** Drops the stops that are still to come. */
  forget(): void {
    this.#reminders.splice(0).forEach(clearTimeout);
  }

  hold(id: number, velocity: Velocity): void {
    const [session, topic] = [this.#session, this.#topic];
    if (!session?.velocityType) throw new Misfit(`nothing on the robot takes a Twist or TwistStamped on ${topic}`);
    const frame = { op: 'publish', topic, msg: session.velocityMessage(velocity) };
    session.commands.send(frame);
    this.holder = id;
    this.#nextZero = 0;
    clearInterval(this.#repeat);
    this.#repeat = setInterval(() => session.commands.send(frame), REPEAT);
  }

  /** The zero goes on both connections: on one it waits for nothing, and on the other it follows the last velocity. */
  rest(): void {
    clearInterval(this.#repeat);
    this.holder = undefined;
    const topic = this.#topic;
    if (!topic || performance.now() < this.#nextZero) return;
    this.#nextZero = performance.now() + ZERO_INTERVAL;
    this.#stops.publish(topic, ANY_ZERO);
    this.#session?.commands.send({ op: 'publish', topic, msg: this.#session.velocityMessage(AT_REST), queue_size: 1 });
  }

  /** Cancels every goal, whoever sent it: one of a gate that died goes on. */
  sweep(): void {
    if (performance.now() >= this.#nextSweep) this.#sweepNext();
  }

  /** Whether rosbridge has acted on a last zero, after all else. */
  async settle(): Promise<boolean> {
    await this.swept;
    this.#nextZero = 0;
    this.rest();
    return (await this.#stops.settle()) !== undefined;
  }

  #sweepNext(): void {
    this.#nextSweep = Infinity;
    this.swept = this.swept.then(async () => {
      // One at a time, so that a server that hangs keeps no other from being cancelled.
      for (const stop of this.#sweeps) await this.#stops.deliver(stop);
      this.#nextSweep = performance.now() + SWEEP_INTERVAL;
    });
  }
}
