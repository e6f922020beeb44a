import type { Mission, Step } from '../../mission/mission.ts';
import { inOrder } from '../steps.ts';

/** Which steps must be done before which. */
export class Order {
  readonly #bits = new Map<string, bigint>();
  readonly #before = new Map<string, bigint>();

  constructor({ steps }: Pick<Mission, 'steps'>) {
    for (const [index, { id }] of steps.entries()) this.#bits.set(id, 1n << BigInt(index));
    for (const step of inOrder(steps)) this.#before.set(step.id, this.doneBy(step.after));
  }

  /** The set of just these steps. */
  setOf(ids: readonly string[]): bigint {
    return ids.reduce((set, id) => set | (this.#bits.get(id) ?? 0n), 0n);
  }

  /** The set of steps that are done whenever these are. */
  doneBy(ids: readonly string[] = []): bigint {
    return ids.reduce((set, id) => set | (this.#before.get(id) ?? 0n), this.setOf(ids));
  }

  precedes(early: Pick<Step, 'id'>, late: Pick<Step, 'id'>): boolean {
    return ((this.#before.get(late.id) ?? 0n) & (this.#bits.get(early.id) ?? 0n)) !== 0n;
  }
}

const orders = new WeakMap<Mission['steps'], Order>();

export function orderOf({ steps }: Pick<Mission, 'steps'>): Order {
  return orders.getOrInsertComputed(steps, () => new Order({ steps }));
}

export const includesAll = (set: bigint, part: bigint): boolean => (set & part) === part;
