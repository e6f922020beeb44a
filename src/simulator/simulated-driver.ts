import { type Clock, SetClock, systemClock } from '../gate/clock.ts';
import type { Abilities, Command, Driver, RobotLink } from '../gate/driver.ts';
import { TICK } from './body.ts';
import { Random } from './random.ts';
import type { Transition, World } from './world.ts';

export interface SimulatorOptions {
  readonly clock?: Clock;
  /**
   * True: the world keeps the clock's pace. False, the default: it stands still between actions and runs each as fast
   * as it can, moving a `SetClock` along with it, so that the monitor sees true times.
   */
  readonly realTime?: boolean;
  /** Called when an action has ended, and with `true` on closing. */
  readonly onChange?: (closing: boolean) => void;
}

const TICK_MS = TICK * 1000;
/** Ticks between two turns of the event loop, so that a stop gets in. */
const BURST = 2000;

/** A simulated robot behind the gate. */
export class SimulatedDriver implements Driver {
  readonly abilities: Abilities = { simulated: true, reports: 'any', limits: 'any', stops: true };
  readonly world: World;
  readonly #clock: Clock;
  readonly #realTime: boolean;
  readonly #onChange: SimulatorOptions['onChange'];
  readonly #losses: Random;
  #link: RobotLink | undefined;
  #cancelTimer: (() => void) | undefined;
  #rushing = false;
  /** The clock's reading that the world has caught up with. */
  #reached = 0;

  constructor(world: World, { clock = systemClock, realTime = false, onChange }: SimulatorOptions = {}) {
    this.world = world;
    this.#clock = clock;
    this.#realTime = realTime;
    this.#onChange = onChange;
    this.#losses = new Random(world.setup.seed ?? 0, 4 * world.story.ticks + 2);
  }

  start(link: RobotLink): void {
    this.#link = link;
    this.#reached = this.#clock.steady();
    this.#report();
    this.#schedule();
  }

  send(command: Command): void {
    if (command.replaces !== undefined) this.world.stop(command.replaces);
    this.world.begin(command.id, command);
    if (this.#realTime || this.#rushing) return;
    this.#rushing = true;
    queueMicrotask(() => this.#rush());
  }

  cancel(id: number): void {
    this.#halt(id);
  }

  stop(): void {
    this.#halt();
  }

  close(): void {
    this.#cancelTimer?.();
    this.#link = undefined;
    this.#halt();
    this.#onChange?.(true);
  }

  #halt(id?: number): void {
    if (!this.world.busy) return;
    this.world.stop(id);
    this.#onChange?.(false);
    // The gate may be in the middle of reading a report.
    if (!this.#realTime) queueMicrotask(() => this.#report());
  }

  #schedule(): void {
    if (!this.#link) return;
    const behind = this.#clock.steady() - this.#reached;
    const heartbeat = Math.min(250, this.world.scene.site.tolerance.stale / 4);
    this.#cancelTimer = this.#clock.after(this.#realTime ? Math.max(1, TICK_MS - behind) : heartbeat, () => {
      if (this.#realTime) this.#catchUp();
      else this.#report();
      this.#schedule();
    });
  }

  #catchUp(): void {
    const now = this.#clock.steady();
    while (this.#link && this.#reached + TICK_MS <= now) {
      this.#reached += TICK_MS;
      this.#step(this.#reached + TICK_MS > now);
    }
  }

  #rush(): void {
    const setClock = this.#clock instanceof SetClock ? this.#clock : undefined;
    for (let tick = 0; tick < BURST && this.world.busy; tick++) {
      this.#step(setClock !== undefined);
      setClock?.advance(TICK_MS);
    }
    this.#rushing = this.world.busy;
    if (this.#rushing) setImmediate(() => this.#rush());
  }

  /** One tick. A robot that stands still need not report each one that is being skipped over. */
  #step(mustReport: boolean): void {
    const { world } = this;
    const ended = world.tick();
    const due = mustReport || world.moving;
    if (ended.length > 0 || (due && !this.#losses.chance(world.setup.loss))) this.#report();
    for (const transition of ended) this.#conclude(transition);
  }

  #report(): void {
    this.#link?.state(this.world.report());
    for (const { source, text } of this.world.observe()) this.#link?.observe(source, text);
  }

  #conclude({ id, action, outcome, detail }: Transition): void {
    this.#onChange?.(false);
    // In real time the gate ends these two itself, and a refresh of a drive may be on its way.
    if (this.#realTime && outcome === 'succeeded' && (action === 'drive' || action === 'wait')) return;
    if (!this.#losses.chance(this.world.setup.outcome_loss)) {
      this.#link?.outcome(id, outcome === 'succeeded' ? outcome : 'failed', detail);
    } else if (!this.#realTime) {
      // This is how it would end once the action's timeout had passed.
      this.#link?.outcome(id, 'unknown', 'the outcome was lost');
    }
  }
}
