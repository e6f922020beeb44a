import { Observations } from '../mission/observations.ts';
import type { Clock } from './clock.ts';
import type { Facts, Setting } from './inputs.ts';
import { activeEngagement, type Ledger, type Open } from './ledger.ts';
import { Telemetry } from './telemetry.ts';

/** Where facts come from: the clock, the robot's reports and what it has observed. */
export class Senses {
  readonly telemetry: Telemetry;
  readonly observations = new Observations();
  readonly #clock: Clock;
  readonly #stale: number;
  /** The gate's time less the steady clock's. */
  #offset = -Infinity;
  /** The odometer's reading when the mission's meter would have stood at 0. */
  #zero: { readonly mission: string; readonly metres: number } | undefined;

  constructor(clock: Clock, { site, abilities }: Setting) {
    this.#clock = clock;
    this.#stale = site.tolerance.stale;
    this.telemetry = new Telemetry(site, abilities);
  }

  /** A restart does not set the time back either. */
  resume({ time }: Ledger): void {
    this.#offset = Math.max(this.#offset, time - this.#clock.steady());
  }

  /** Starts the distance meter when a mission is first seen. */
  follow({ engagement }: Ledger): void {
    if (!engagement || engagement.mission.id === this.#zero?.mission) return;
    this.#zero = { mission: engagement.mission.id, metres: this.telemetry.odometer - engagement.progress.distance };
  }

  facts(ledger: Ledger): Open<Facts> {
    const steady = this.#clock.steady();
    const engagement = activeEngagement(ledger);
    const isTimed = engagement !== undefined || ledger.running.length > 0 || ledger.pending.length > 0;
    // While authority is running out, time goes on at its own pace however the date is set back. At other times the
    // date is believed, so one wrong reading ends at most one mission.
    const offset = this.#clock.wall() - steady;
    if (!isTimed || offset > this.#offset) this.#offset = offset;
    const stale = Math.min(this.#stale, engagement?.mission.tolerance.stale ?? Infinity);
    return {
      now: Math.round(this.timeAt(steady)),
      state: this.telemetry.state(steady, stale, ledger.inferred),
      distance: engagement && this.#distance(),
      origins: undefined,
      spent: undefined,
      unsent: undefined,
      consulted: undefined,
    };
  }

  /** The gate's time at a reading of the steady clock. */
  timeAt(steady: number): number {
    return steady + this.#offset;
  }

  /** The steady clock's reading at a time of the gate's. */
  steadyAt(time: number): number {
    return time - this.#offset;
  }

  /** To the centimetre. */
  #distance(): number | undefined {
    return Math.max(0, Math.round((this.telemetry.odometer - (this.#zero?.metres ?? 0)) * 100) / 100) || undefined;
  }
}
