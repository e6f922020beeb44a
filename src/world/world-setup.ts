import type { Point } from './geometry.ts';
import type { StateValue } from './state.ts';

/** The name of a place, or coordinates. */
export type Where = string | Point;

/** Text that the robot reads or hears once it is within `range` metres, or in the same place. */
export interface Notice {
  readonly at: Where;
  readonly text: string;
  readonly range?: number;
}

/** How a simulated world starts, and what goes wrong in it. Everything has a default. Units are SI. */
export interface WorldSetup {
  readonly start?: Where;
  readonly holding?: string;
  /** How fast the robot goes when an action does not say. */
  readonly speed?: number;
  /** How far it can reach to pick or place. */
  readonly reach?: number;
  readonly battery?: number;
  /** The metres that a full battery lasts. */
  readonly range?: number;
  /** An object that is not listed is found where it is first picked. */
  readonly objects?: Readonly<Record<string, Where>>;
  /** A person stands at the one point of a route, or walks it back and forth. */
  readonly people?: readonly { readonly route: readonly Where[]; readonly speed?: number }[];
  readonly signs?: readonly Notice[];
  readonly sounds?: readonly Notice[];
  /** Other keys that the robot reports. */
  readonly state?: Readonly<Record<string, StateValue>>;
  readonly seed?: number;
  /** The standard deviation of each reported coordinate. */
  readonly noise?: number;
  /** Objects that are dropped once, halfway through the first trip with them. */
  readonly drop?: readonly string[];
  /** The chance that a trip drops what the robot carries. */
  readonly drop_chance?: number;
  /** The chance that a state report is lost. */
  readonly loss?: number;
  /** The chance that an outcome is lost. */
  readonly outcome_loss?: number;
}
