import type { Decided } from './decide.ts';
import type { Decision } from './decision.ts';
import type { EntryOf, Outcome } from './records.ts';
import { decisionOf } from './reply.ts';

export interface Ending {
  /** `denied`: it waited for approval, and never ran. */
  readonly outcome: Outcome | 'denied';
  /** `robot`, `replaced`, `arrived`, `elapsed`, or why the gate ended it. */
  readonly cause: string;
  readonly message?: string;
  readonly decision?: Decision;
}

const REMEMBERED = 256;

let lastEnding: Ending | undefined;

/** Most actions end as the last one did, and a fleet remembers hundreds of thousands. */
function endingOf({ outcome, cause, secret }: EntryOf<'outcome'>): Ending {
  const message = secret?.message;
  if (lastEnding?.outcome !== outcome || lastEnding.cause !== cause || lastEnding.message !== message)
    lastEnding = Object.freeze({ outcome, cause, message });
  return lastEnding;
}

/** How recent actions ended, for those who wait for one. A request for approval ends when its action does. */
export class Endings {
  /** A number stands for the action that an approved request became. */
  readonly #recent = new Map<number, Ending | number>();
  readonly #order: number[] = [];
  readonly #awaited = new Map<number, PromiseWithResolvers<Ending>>();
  #oldest = 0;

  note({ entries, ledger }: Decided): void {
    let seq = ledger.seq - entries.length;
    for (const entry of entries) {
      seq++;
      if (entry.kind === 'outcome') this.#end(entry.id, endingOf(entry));
      if (entry.kind !== 'decision' || entry.request === undefined) continue;
      const decision = decisionOf(entry, seq, ledger);
      this.#end(
        entry.request,
        decision.id ?? { outcome: 'denied', cause: decision.reason, message: decision.message, decision },
      );
    }
  }

  /** Nothing if the id neither ended lately nor is `isOpen`. */
  of(id: number, isOpen: (id: number) => boolean): Promise<Ending> | undefined {
    const known = this.#recent.get(id);
    if (typeof known === 'number') return this.of(known, isOpen);
    if (known) return Promise.resolve(known);
    return isOpen(id) ? this.#wait(id) : undefined;
  }

  /** After a failed commit, numbers may be given out again. */
  forget(ending: Ending): void {
    for (const { resolve } of this.#awaited.values()) resolve(ending);
    this.#awaited.clear();
    this.#recent.clear();
  }

  #wait(id: number): Promise<Ending> {
    return this.#awaited.getOrInsertComputed(id, () => Promise.withResolvers()).promise;
  }

  #end(id: number, ending: Ending | number): void {
    this.#recent.delete(this.#order[this.#oldest] ?? -1);
    this.#order[this.#oldest] = id;
    this.#oldest = (this.#oldest + 1) % REMEMBERED;
    this.#recent.set(id, ending);
    this.#awaited.get(id)?.resolve(typeof ending === 'number' ? this.#wait(ending) : ending);
    this.#awaited.delete(id);
  }
}
