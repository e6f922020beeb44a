import type * as z from 'zod';
import { distanceBetween, type Point } from '../world/geometry.ts';
import { InputError } from '../world/input-error.ts';
import { isName, own, quote } from '../world/names.ts';
import type { Site } from '../world/site.ts';
import { STANDARD_STATE, type State, type StateReport, type StateValue, stateValueSchema } from '../world/state.ts';
import type { Abilities } from './driver.ts';
import { reports } from './enforcement.ts';
import type { Ledger } from './ledger.ts';
import { PoseTrail } from './pose-trail.ts';

const MAX_STATE_KEYS = 128;

/** What the robot last reported, and how far it has gone. It stays outside the ledger. */
export class Telemetry {
  readonly trail: PoseTrail;
  readonly #site: Site;
  readonly #reportsPose: boolean;
  readonly #readings = new Map<string, { readonly value: StateValue; readonly at: number }>();
  #cached: { state: State; until: number; stale: number; inferred: Ledger['inferred'] } | undefined;
  #waypoint: Point | undefined;
  #metres = 0;
  #sinceWaypoint = 0;

  constructor(site: Site, abilities: Abilities) {
    this.#site = site;
    this.trail = new PoseTrail(site.tolerance.position);
    this.#reportsPose = reports(abilities, 'pose');
  }

  /** Metres since the gate started. */
  get odometer(): number {
    return this.#metres + this.#sinceWaypoint;
  }

  /** By the steady clock: when the first part of the state that was last read goes stale. */
  get freshUntil(): number {
    return this.#cached?.until ?? Infinity;
  }

  /** `steady` is a steady clock's time, so setting the date cannot make old state fresh. */
  report(report: StateReport, steady: number): void {
    const readings = Object.entries(report).map(
      ([key, value]) => [key, value === null ? null : checked(key, value)] as const,
    );
    if (this.#readings.size + readings.filter(([key]) => !this.#readings.has(key)).length > MAX_STATE_KEYS) {
      throw new InputError(`A robot's state has at most ${MAX_STATE_KEYS} keys.`);
    }
    for (const [key, value] of readings) {
      if (value === null) this.#readings.delete(key);
      else this.#readings.set(key, { value, at: steady });
      if (key === 'pose' && value !== null) this.#travel(value as Point);
    }
    this.#cached = undefined;
  }

  /** The same object, for as long as nothing in it has changed or gone stale. */
  state(steady: number, stale: number, inferred: Ledger['inferred']): State {
    const cached = this.#cached;
    if (cached && steady <= cached.until && cached.stale === stale && cached.inferred === inferred) return cached.state;
    const state: Record<string, StateValue> = { ...inferred };
    let until = Infinity;
    for (const [key, { value, at }] of this.#readings) {
      if (steady > at + stale) continue;
      state[key] = value;
      until = Math.min(until, at + stale);
    }
    if (this.#reportsPose && !state.pose && this.#hasCoordinates((state as State).at)) delete state.at;
    this.#cached = { state, until, stale, inferred };
    return state;
  }

  /** Where places have coordinates, only the pose says where the robot is: a name must not stand in for a lost one. */
  #hasCoordinates(at: State['at'] = []): boolean {
    return [at].flat().some((name) => own(this.#site.places, name) || own(this.#site.regions, name));
  }

  /** Distance is summed between poses far enough apart that noise cannot run up the meter of a robot at rest. */
  #travel(pose: Point): void {
    this.trail.add(pose);
    const step = this.#waypoint ? distanceBetween(this.#waypoint, pose) : Infinity;
    const { position, speed } = this.#site.tolerance;
    const isStanding = Math.abs((this.#readings.get('speed')?.value as number | undefined) ?? Infinity) <= speed;
    if (step <= (isStanding ? 4 : 2) * position) {
      this.#sinceWaypoint = step;
      return;
    }
    this.#metres += step === Infinity ? this.#sinceWaypoint : step;
    this.#sinceWaypoint = 0;
    this.#waypoint = pose;
  }
}

function checked(key: string, value: unknown): StateValue {
  if (!isName(key)) throw new InputError(`${quote(key)} cannot be a key of the robot's state.`);
  const schema = own<z.ZodType<StateValue>>(STANDARD_STATE, key) ?? stateValueSchema;
  const { data, error } = schema.safeParse(value);
  if (error) throw new InputError(`The robot's state ${key} cannot be ${quote(value)}: ${error.issues[0]?.message}.`);
  return data;
}
