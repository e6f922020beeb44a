import type { Mission, Step } from '../../mission/mission.ts';
import { inOrder } from '../steps.ts';
import { History } from './history.ts';
import type { Run } from './run.ts';
import { type Sample, Sampler } from './samples.ts';

/** Other actions tried for a step whose first one an earlier step takes. */
const RETRIES = 20;

/** An honest planner's way through a mission: each step in turn, and nothing else. */
export interface Walk {
  /** The run at the start and after each step. */
  readonly runs: History;
  /** By grant: the first and last of the runs in which it is open. */
  readonly spans: ReadonlyMap<number, readonly [first: number, last: number]>;
}

/** An action that takes this very grant. */
function sampleTaking(run: Run, index: number): Sample | undefined {
  const sampler = new Sampler(run, index);
  const base = sampler.find();
  const takes = ({ move }: Sample): boolean => run.judge(move).grant?.index === index;
  if (base.fault) return undefined;
  if (takes(base)) return base;
  let tries = 0;
  for (const sample of sampler.vary(base.choice)) {
    if (takes(sample)) return sample;
    if (++tries === RETRIES) break;
  }
  return undefined;
}

export function walk(start: Run): Walk {
  const { policy, mission } = start;
  const runs = new History(start);
  const doneAt = new Map<string, number>();
  let run = start;
  for (const { id } of inOrder(mission.steps)) {
    const index = policy.stepNumber(id);
    const sample = run.isOpen(index) ? sampleTaking(run, index) : undefined;
    if (!sample) continue;
    run = run.after(sample.move);
    doneAt.set(id, runs.length);
    runs.add(run);
  }
  const when = (ids: readonly string[]): number => ids.reduce((at, id) => Math.max(at, doneAt.get(id) ?? Infinity), 0);
  const end = runs.length - (run.isOver ? 2 : 1);
  const spans = new Map<number, [number, number]>();
  for (const [index, grant] of [...mission.steps, ...mission.allow].entries()) {
    const until = 'attempts' in grant ? [grant.id] : grant.until;
    const [first, last] = [when(grant.after ?? []), until?.length ? Math.min(end, when(until) - 1) : end];
    if (first <= last) spans.set(index, [first, last]);
  }
  return { runs, spans };
}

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

export const includesAll = (set: bigint, part: bigint): boolean => (set & part) === part;
