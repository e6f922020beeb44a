/** A mask cell's limit is `base + multiplier * value`, as in Nav2's speed filter. */
export interface SpeedMask {
  readonly file: string;
  readonly base: number;
  readonly multiplier: number;
  /** `percent` of `max_speed`, or metres a second. */
  readonly unit: 'percent' | 'm/s';
}

/** The site file's `safety` section, after it was read and checked. Units are SI; durations are milliseconds. */
export interface SafetySettings {
  readonly max_speed?: number;
  readonly max_turn_rate?: number;
  readonly max_force?: number;
  readonly max_payload?: number;
  /** The radius of a circle that holds the robot. */
  readonly footprint?: number;
  readonly deceleration?: number;
  /** Names of regions and places. */
  readonly keep_out?: readonly string[];
  /** Paths of Nav2 map files, by frame. */
  readonly keep_out_masks?: Readonly<Record<string, string>>;
  readonly speed_masks?: Readonly<Record<string, SpeedMask>>;
  /** Speed limits, by the name of a region or place. */
  readonly speed_zones?: Readonly<Record<string, number>>;
  readonly people?: { readonly distance: number; readonly slow_within: number; readonly speed: number };
  /** None of the objects may be taken to, or put down in, any of the places and regions. */
  readonly forbid?: readonly { readonly objects: readonly string[]; readonly places: readonly string[] }[];
  /** Below `min` the robot may go only to `chargers`, and to the places (such as lifts) that are `via` on the way. */
  readonly battery?: { readonly min: number; readonly chargers: readonly string[]; readonly via?: readonly string[] };
  /** The robot must report `emergency_stop`. */
  readonly emergency_stop?: boolean;
  /** Paths of modules whose default export is a rule, or a list of rules. */
  readonly rules?: readonly string[];
  readonly checkers?: readonly { readonly url: string; readonly timeout: number; readonly token_env?: string }[];
}

export const DEFAULT_FOOTPRINT = 0.2;
export const DEFAULT_DECELERATION = 0.5;
