/** Records of one kind that may be written at once, and then each second. Beyond that they are only counted. */
const BURST = 256;
const RATE = 20;

/** A token bucket. */
export class Allowance {
  #tokens = BURST;
  #at = 0;

  take(steady: number): boolean {
    this.#tokens = Math.min(BURST, this.#tokens + ((steady - this.#at) * RATE) / 1000);
    this.#at = steady;
    if (this.#tokens < 1) return false;
    this.#tokens--;
    return true;
  }

  /** Each allowed action pays for one denial, so a busy robot's denials are all kept. */
  earn(): void {
    this.#tokens++;
  }
}

/** What happened and got no record of its own, by reason. */
export class Tally {
  #counts: Record<string, number> | undefined;

  add(reason: string, times = 1): void {
    this.#counts ??= {};
    this.#counts[reason] = (this.#counts[reason] ?? 0) + times;
  }

  take(): Record<string, number> | undefined {
    const counts = this.#counts;
    this.#counts = undefined;
    return counts;
  }
}
