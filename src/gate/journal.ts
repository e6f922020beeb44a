import { Chain, type Head } from '../audit/chain.ts';
import type { Decided } from './decide.ts';
import type { Facts, Input } from './inputs.ts';
import type { Ledger } from './ledger.ts';
import type { Entry } from './records.ts';
import { largeValues, readSnapshot, type Snapshot, snapshotValue } from './snapshot.ts';
import type { Commit, Store } from './store.ts';

/** Commits that are fewer milliseconds apart are a burst. Most of those leave out the snapshot, a third of their cost. */
const BURST = 250;

/** What led to some records. The first of them holds it, encrypted. */
export interface Cause {
  readonly input: Input;
  readonly facts: Facts;
}

export interface Written extends Decided {
  readonly done: ((durable: boolean) => void) | undefined;
}

export interface JournalEvents {
  committed(written: readonly Written[], head: Head): void;
  failed(error: unknown): void;
}

/** One ownership of a log: the ledger in memory, and the grouped commits that follow it. After a failure it is thrown away. */
export class Journal {
  /** Ahead of the store: records apply at once, so that two proposals cannot spend one step. */
  ledger: Ledger;
  /** The head of what is durable. */
  head: Head;
  /** Counts commits that have begun, so that a watchdog can tell a hung one from a busy store. */
  commits = 0;
  readonly #store: Store;
  readonly #epoch: number;
  readonly #chain: Chain;
  readonly #events: JournalEvents;
  #stored: Ledger;
  /** Whether records may follow the stored snapshot, and whether the next commit must put an end to that. */
  #snapshot: 'closed' | 'open' | 'closing';
  // Emptied, never replaced: a list that grew old while it waited would keep all that it held until a full collection.
  readonly #texts: string[] = [];
  readonly #spent: [string, unknown][] = [];
  readonly #waiting: Written[] = [];
  #inFlight: Written[] | undefined;
  #scheduled: 'no' | 'later' | 'now' = 'no';
  #isAbandoned = false;

  static async open(store: Store, sealKey: Buffer, events: JournalEvents): Promise<Journal> {
    const epoch = await store.claim();
    return new Journal(store, epoch, await readSnapshot(store, sealKey), sealKey, events);
  }

  private constructor(store: Store, epoch: number, snapshot: Snapshot, sealKey: Buffer, events: JournalEvents) {
    const { head, ledger, open } = snapshot;
    this.#store = store;
    this.#epoch = epoch;
    this.#chain = new Chain(head, sealKey);
    this.#events = events;
    this.head = head;
    this.ledger = ledger;
    this.#stored = ledger;
    this.#snapshot = open ? 'open' : 'closed';
  }

  /** Records that are not durable yet. */
  get backlog(): number {
    return this.ledger.seq - this.head.size;
  }

  get isCommitting(): boolean {
    return this.#inFlight !== undefined;
  }

  /** `done` is called in order, once the records are durable or lost. */
  write({ entries, ledger }: Decided, cause: Cause, done?: (durable: boolean) => void): void {
    for (const entry of entries) {
      const secret = entry === entries[0] ? Object.assign({ cause }, entry.secret) : entry.secret;
      this.#texts.push(this.#chain.append(cause.facts.now, publicPart(entry), secret));
      if ('spends' in entry) for (const mark of entry.spends ?? []) this.#spent.push([mark, ledger.seq]);
    }
    this.ledger = ledger;
    this.#waiting.push({ entries, ledger, done });
    this.#schedule(done ? 'now' : 'later');
  }

  /** Brings the snapshot up to date after a burst, so that it accounts for every record of a gate at rest. */
  rest(now = Infinity): void {
    const isCurrent = this.#snapshot !== 'open' && this.#waiting.length === 0;
    if (isCurrent || Math.abs(now - this.ledger.time) < BURST) return;
    this.#snapshot = 'closing';
    this.#waiting.push({ entries: [], ledger: this.ledger, done: undefined });
    this.#schedule('now');
  }

  /** Whether all that was written so far became durable. */
  flushed(): Promise<boolean> {
    if (this.#isAbandoned || (!this.#inFlight && this.#waiting.length === 0))
      return Promise.resolve(!this.#isAbandoned);
    return new Promise((done) => {
      (this.#waiting.length > 0 ? this.#waiting : this.#inFlight)?.push({ entries: [], ledger: this.ledger, done });
      this.#schedule('now');
    });
  }

  /** Answers all who wait. A commit that is under way may still land; the next owner will see it. */
  abandon(): void {
    if (this.#isAbandoned) return;
    this.#isAbandoned = true;
    for (const { done } of [...(this.#inFlight ?? []), ...this.#waiting]) done?.(false);
  }

  /** A record that nobody waits for stays until the end of this turn, so that it can share a commit with the next. */
  #schedule(when: 'now' | 'later'): void {
    if (this.#inFlight || this.#scheduled === 'now' || this.#scheduled === when) return;
    this.#scheduled = when;
    if (when === 'now') void Promise.resolve().then(this.#flush);
    else setImmediate(this.#flush);
  }

  readonly #flush = (): void => {
    this.#scheduled = 'no';
    if (this.#inFlight || this.#isAbandoned || this.#waiting.length === 0) return;
    const { ledger } = this;
    const head = this.#chain.head();
    const written = this.#waiting.splice(0);
    const values = this.#valuesAt(head, ledger);
    const commit = { epoch: this.#epoch, first: this.head.size + 1, records: this.#texts.splice(0), values };
    this.#inFlight = written;
    this.commits++;
    try {
      this.#store.commit(commit).then(() => this.#landed(written, head, ledger), this.#fail);
    } catch (error) {
      this.#fail(error);
    }
  };

  #valuesAt(head: Head, ledger: Ledger): Commit['values'] {
    const values = largeValues(ledger, this.#stored).concat(this.#spent.splice(0), this.#chain.takeNodes());
    const isBurst = this.#snapshot !== 'closing' && Math.abs(ledger.time - this.#stored.time) < BURST;
    if (isBurst && this.#snapshot === 'open' && values.length === 0) return values;
    this.#snapshot = isBurst ? 'open' : 'closed';
    return [snapshotValue({ head, ledger, open: isBurst || undefined }), ...values];
  }

  #landed(written: readonly Written[], head: Head, ledger: Ledger): void {
    if (this.#isAbandoned) return;
    this.head = head;
    this.#stored = ledger;
    this.#inFlight = undefined;
    // The disk starts on the next group while this one is answered.
    this.#flush();
    for (const { done } of written) done?.(true);
    this.#events.committed(written, head);
  }

  readonly #fail = (error: unknown): void => {
    if (!this.#isAbandoned) this.#events.failed(error);
  };
}

/** A loop, since a rest pattern and fields that are undefined cost as much as writing the others. */
function publicPart(entry: Entry): object {
  const open: Record<string, unknown> = {};
  for (const key in entry) {
    const value = entry[key as keyof Entry];
    if (value !== undefined && key !== 'secret') open[key] = value;
  }
  return open;
}
