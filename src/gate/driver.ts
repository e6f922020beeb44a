import type { FilledAction } from '../world/action.ts';
import type { StateReport, UntrustedSource } from '../world/state.ts';

declare const checked: unique symbol;

/** An action that both checks accepted and whose record is durable. Only the gate makes one. */
export interface Command extends FilledAction {
  readonly [checked]: true;
  /** The number of the record that allowed it. Each refresh of a `drive` stream repeats the stream's id. */
  readonly id: number;
  /** The id of the running motion that this one replaces. The gate expects no outcome for that one. */
  readonly replaces?: number;
}

/** What a driver can enforce. Activation refuses a mission that needs more, unless it says `unenforced`. */
export interface Abilities {
  /** No real robot moves, so the gate may run with no safety rules. */
  readonly simulated: boolean;
  /** The state keys that the robot reports. `sets` infers only others. */
  readonly reports: readonly string[] | 'any';
  /** The number arguments that the robot obeys, such as `speed`. */
  readonly limits: readonly string[] | 'any';
  /** Whether `stop` really stops the robot. */
  readonly stops: boolean;
  /** The motions that report no outcome: each succeeds when the robot arrives. */
  readonly untilArrival?: readonly string[];
}

/** `halted`: the driver ended it, so no try is spent. `unknown`: it may have happened, so an operator settles it. */
export type ReportedOutcome = 'succeeded' | 'failed' | 'halted' | 'unknown';

/** The robot's side of the gate. Only a driver, or a caller with the robot's credential, gets it. */
export interface RobotLink {
  /** Each key stays fresh for `tolerance.stale`. Throws `InputError` on a bad value, and takes none of the report. */
  state(report: StateReport): void;
  /** The first outcome for an id stands. Report the state that follows from it first. */
  outcome(id: number, outcome: ReportedOutcome, detail?: string): void;
  observe(source: UntrustedSource, text: string): void;
  /** Latches a halt until a signed resume. */
  halt(cause: string): void;
}

export interface Driver {
  readonly abilities: Abilities;
  /** Called once, before anything else. */
  start(link: RobotLink): void | Promise<void>;
  /** An action was allowed, and its record is being stored. `send` may never follow, so this must only read. */
  prepare?(action: string): void;
  /**
   * Starts the action; its outcome comes through the link. The gate itself ends `drive` and `wait` when their
   * seconds are up. If this throws or rejects, the robot is stopped and the outcome is unknown.
   */
  send(command: Command): void | Promise<void>;
  /** Ends one action and leaves the others running. A cancelled motion must come to rest. */
  cancel(id: number): void | Promise<void>;
  /** Ends every action and brings the robot to rest, keeping its grip. It must not wait behind `send`. */
  stop(): void | Promise<void>;
  /** Resolves once a stop that was asked for has left. */
  close(): void | Promise<void>;
}
