import { type Commit, Fenced, type Store } from '../gate/store.ts';

/** A store that lasts as long as the object, for scenarios and simulations. Closing it keeps its contents. */
export class MemoryStore implements Store {
  #epoch = 0;
  #dropped = 0;
  readonly #records: string[] = [];
  readonly #values = new Map<string, unknown>();

  async claim(): Promise<number> {
    return ++this.#epoch;
  }

  async commit({ epoch, first, records, values }: Commit): Promise<void> {
    if (epoch !== this.#epoch || first !== this.#last + 1) throw new Fenced('another process has claimed this robot');
    for (const record of records) this.#records.push(record);
    for (const [key, value] of values) this.#values.set(key, value);
  }

  /** Goes through JSON as a real store does, so that a reader cannot change what is kept. */
  async get(key: string): Promise<unknown> {
    return this.#values.has(key) ? JSON.parse(JSON.stringify(this.#values.get(key) ?? null)) : undefined;
  }

  async read(first: number, limit: number): Promise<string[]> {
    const start = Math.max(0, first - 1 - this.#dropped);
    return this.#records.slice(start, start + limit);
  }

  async span(): Promise<{ first: number; last: number }> {
    return { first: this.#dropped + 1, last: this.#last };
  }

  async drop(last: number, values: Commit['values']): Promise<void> {
    this.#dropped += this.#records.splice(0, last - this.#dropped).length;
    for (const [key, value] of values) this.#values.set(key, value);
  }

  async close(): Promise<void> {}

  get #last(): number {
    return this.#dropped + this.#records.length;
  }
}
