/** The site file's `safety` section, after it was read and checked. */
export interface SafetySettings {
  readonly max_speed?: number;
  /** Names of regions. */
  readonly keep_out?: readonly string[];
}
