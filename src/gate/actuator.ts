import type { FilledAction } from '../world/action.ts';
import type { Decided } from './decide.ts';
import type { Command, Driver } from './driver.ts';

export interface DriverFaults {
  sendFailed(id: number, error: unknown): void;
  stopFailed(error: unknown): void;
}

/** The only caller of a driver. It keeps what the robot is doing within what the ledger says is running. */
export class Actuator {
  /** How often the robot was told to stop. */
  stops = 0;
  readonly #driver: Driver;
  readonly #faults: DriverFaults;
  /** What the robot has, each with the time at which its hold lapses. */
  readonly #sent = new Map<number, number>();
  #motion: number | undefined;

  constructor(driver: Driver, faults: DriverFaults) {
    this.#driver = driver;
    this.#faults = faults;
  }

  readonly has = (id: number): boolean => this.#sent.has(id);

  /** Only a hint: whatever is wrong with the driver, `send` will meet it. */
  prepare(action: string): void {
    attempt(
      () => this.#driver.prepare?.(action),
      () => {},
    );
  }

  send({ action, args, type, targets }: FilledAction, id: number, replaces: number | undefined, steady: number): void {
    const command = { id, action, args, type, targets, replaces: undefined as number | undefined };
    // A motion that was replaced before it was sent leaves the one before it running.
    if (replaces !== undefined && this.#motion !== undefined && this.#sent.delete(this.#motion))
      command.replaces = this.#motion;
    if (type.motion) this.#motion = id;
    this.#sent.set(id, action === 'drive' ? steady + (args.seconds as number) * 1000 : Infinity);
    attempt(
      () => this.#driver.send(command as Command),
      (error) => this.#faults.sendFailed(id, error),
    );
  }

  stop(): void {
    const wasActing = this.#sent.size > 0;
    this.stops++;
    this.#sent.clear();
    attempt(
      () => this.#driver.stop(),
      (error) => wasActing && this.#faults.stopFailed(error),
    );
  }

  /** Stops what these records end. It does not wait for them to be durable. */
  follow({ entries, ledger: { running } }: Decided): void {
    let isStopped = false;
    let isCut = false;
    let isOver = false;
    for (const entry of entries) {
      if (entry.kind === 'stop' || entry.kind === 'halt') isStopped = true;
      else if (entry.kind === 'end') isCut ||= entry.status !== 'completed';
      else if (entry.kind !== 'outcome' || entry.cause === 'replaced') continue;
      else if (entry.cause === 'robot' && entry.outcome !== 'unknown') this.#sent.delete(entry.id);
      else if (entry.outcome === 'succeeded' && entry.action !== 'drive') isOver = true;
      else isCut = true;
    }
    if (isStopped || (isCut && running.length === 0)) this.stop();
    else if (isCut || isOver) {
      for (const id of this.#sent.keys()) {
        if (running.some((action) => action.id === id)) continue;
        this.#sent.delete(id);
        this.#cancel(id);
      }
    }
  }

  nextLapse(): number {
    let next = Infinity;
    for (const until of this.#sent.values()) next = Math.min(next, until);
    return next;
  }

  /** A refresh that still waits for its commit does not keep the last velocity alive. */
  releaseHolds(steady: number): void {
    for (const [id, until] of this.#sent) {
      if (steady < until) continue;
      this.#sent.set(id, Infinity);
      this.#cancel(id);
    }
  }

  #cancel(id: number): void {
    attempt(
      () => this.#driver.cancel(id),
      (error) => this.#faults.stopFailed(error),
    );
  }
}

function attempt(call: () => void | Promise<void>, failed: (error: unknown) => void): void {
  try {
    call()?.catch(failed);
  } catch (error) {
    failed(error);
  }
}
