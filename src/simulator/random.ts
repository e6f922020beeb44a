/** A seeded stream of numbers: a Weyl sequence through MurmurHash3's finalizer. Not for secrets. */
export class Random {
  #state: number;

  /** Streams of one seed are independent, so that drawing more from one leaves the others as they were. */
  constructor(seed: number, stream = 0) {
    this.#state = mix(mix(seed) + stream);
  }

  /** From 0, up to but not including 1. */
  next(): number {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    return (mix(this.#state) >>> 0) / 2 ** 32;
  }

  chance(probability = 0): boolean {
    return probability > 0 && this.next() < probability;
  }

  /** Normally distributed about 0, by the Box-Muller transform. */
  normal(deviation: number): number {
    return deviation * Math.sqrt(-2 * Math.log(1 - this.next())) * Math.cos(2 * Math.PI * this.next());
  }
}

function mix(value: number): number {
  const first = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return second ^ (second >>> 16);
}
