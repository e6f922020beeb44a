import type { Head } from '../audit/chain.ts';
import { messageOf } from '../world/input-error.ts';
import type { Anchor } from './anchor.ts';
import type { Entry } from './records.ts';

/** Milliseconds between checkpoints while the log grows, and between tries while the anchor is out of reach. */
export const ANCHOR_INTERVAL = 30_000;

const AUTHORITY = new Set<Entry['kind']>([
  'mission',
  'end',
  'revocation',
  'closure',
  'answer',
  'approval',
  'settlement',
  'trust',
  'halt',
  'resumption',
]);

export interface AnchorEvents {
  contradicted(how: string): void;
  /** `problem` is null once the anchor has taken a checkpoint. */
  reached(problem: string | null): void;
}

/** Sends checkpoints, one at a time, and never makes the robot wait for one. */
export class Anchoring {
  /** The size of the log at the last checkpoint that this process anchored. */
  #anchored = 0;
  readonly #anchor: Anchor;
  readonly #events: AnchorEvents;
  #head: Head | undefined;
  #sending: Promise<void> | undefined;
  #isDue = false;
  #isContradicted = false;
  #mustRestart = false;
  #triedAt = 0;

  constructor(anchor: Anchor, events: AnchorEvents) {
    this.#anchor = anchor;
    this.#events = events;
  }

  /** At start, before anything is decided. A log that is known to be rolled back is not anchored until an operator accepts it. */
  compare(head: Head, isRolledBack: boolean): Promise<string | undefined> {
    this.#head = head;
    this.#isContradicted = isRolledBack;
    return problemOf(async () => this.#report(await this.#anchor.contradicts(head)));
  }

  committed(entries: readonly Entry[], head: Head): void {
    this.#head = head;
    for (const entry of entries) {
      if (entry.kind === 'resumption' && entry.rollback) this.#mustRestart = true;
      if (AUTHORITY.has(entry.kind) || (entry.kind === 'refusal' && entry.spends)) this.#isDue = true;
    }
    if (this.#isDue) void this.flush();
  }

  tick(steady: number): void {
    if (steady - this.#triedAt < ANCHOR_INTERVAL) return;
    this.#triedAt = steady;
    void this.flush();
  }

  /** Anchors all that is durable. */
  flush(): Promise<void> {
    this.#isDue = true;
    this.#sending ??= this.#sendWhileDue();
    return this.#sending;
  }

  async #sendWhileDue(): Promise<void> {
    while (this.#isDue) {
      this.#isDue = false;
      const problem = await problemOf(() => this.#send());
      if (problem) this.#events.reached(problem);
    }
    this.#sending = undefined;
  }

  async #send(): Promise<void> {
    const head = this.#head;
    if (!head || head.size === this.#anchored || (this.#isContradicted && !this.#mustRestart)) return;
    if (this.#mustRestart) {
      await this.#anchor.restart(head);
      this.#mustRestart = false;
      this.#isContradicted = false;
    }
    if (this.#report(await this.#anchor.send(head))) return;
    this.#anchored = head.size;
    this.#events.reached(null);
  }

  #report(contradiction: string | undefined): boolean {
    if (contradiction === undefined) return false;
    this.#isContradicted = true;
    this.#events.contradicted(contradiction);
    return true;
  }
}

/** Why the anchor could not be reached, if it could not. */
async function problemOf(call: () => Promise<unknown>): Promise<string | undefined> {
  try {
    await call();
    return undefined;
  } catch (error) {
    return `The log cannot be anchored: ${messageOf(error)}`;
  }
}
