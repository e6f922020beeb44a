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
  /** By id: the run in which a step has just been done. */
  readonly doneAt: ReadonlyMap<string, number>;
}

/** The run after an action that takes this very grant. */
function taking(run: Run, index: number): Run | undefined {
  const sampler = new Sampler(run, index);
  const base = sampler.find();
  if (base.fault) return undefined;
  let tries = 0;
  let others: Iterator<Sample> | undefined;
  for (let sample: Sample | undefined = base; sample && tries++ <= RETRIES; sample = others.next().value) {
    const verdict = run.judge(sample.move);
    if (verdict.grant?.index === index) return run.after(sample.move, verdict);
    others ??= sampler.vary(base.choice);
  }
  return undefined;
}

/** It ends early after `most` steps. */
export function walk(start: Run, most = Infinity): Walk {
  const { policy, mission } = start;
  const runs = new History(start);
  const doneAt = new Map<string, number>();
  let run = start;
  for (const { id } of inOrder(mission.steps).slice(0, most)) {
    const index = policy.stepNumber(id);
    const next = run.isOpen(index) ? taking(run, index) : undefined;
    if (!next) continue;
    run = next;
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
  return { runs, spans, doneAt };
}
