/** Times are milliseconds. */
export interface Clock {
  /** The date. It may jump either way. */
  wall(): number;
  /** Counts from any start, and never jumps. */
  steady(): number;
  /** Returns a function that cancels the call. */
  after(delay: number, call: () => void): () => void;
}

export const systemClock: Clock = {
  wall: () => Date.now(),
  steady: () => performance.now(),
  after(delay, call) {
    const timer = setTimeout(call, delay);
    return () => clearTimeout(timer);
  },
};

interface Timer {
  readonly due: number;
  readonly call: () => void;
}

/** A clock that moves only when it is told to, for scenarios, simulations and tests. */
export class SetClock implements Clock {
  #offset: number;
  #elapsed = 0;
  readonly #timers = new Set<Timer>();

  constructor(wall: number) {
    this.#offset = wall;
  }

  wall(): number {
    return this.#offset + this.#elapsed;
  }

  steady(): number {
    return this.#elapsed;
  }

  after(delay: number, call: () => void): () => void {
    const timer = { due: this.#elapsed + delay, call };
    this.#timers.add(timer);
    return () => this.#timers.delete(timer);
  }

  /** Lets time pass, then runs each timer that is due, once. Take small steps where timers must keep their pace. */
  advance(time: number): void {
    this.#elapsed += time;
    const due = [...this.#timers].filter((timer) => timer.due <= this.#elapsed).sort((a, b) => a.due - b.due);
    for (const timer of due) if (this.#timers.delete(timer)) timer.call();
  }

  /** Changes the date although no time has passed. */
  set(wall: number): void {
    this.#offset = wall - this.#elapsed;
  }
}
