import { canonical } from '../signing/envelope.ts';
import type { Grant } from '../world/site.ts';
import type { Mission } from './mission.ts';

export const NOT_DONE = 0;
export const RUNNING = -1;

/** How far a mission has got. Grants are numbered steps first, then standing grants. */
export interface Progress {
  /** For each step: when it succeeded, or `NOT_DONE`, or `RUNNING`. */
  readonly done: readonly number[];
  /** For each grant: the tries or uses spent. */
  readonly spent: readonly number[];
  readonly actions: number;
  /** Metres. */
  readonly distance: number;
}

type Grants = Pick<Mission, 'steps' | 'allow'>;

export function freshProgress({ steps, allow }: Grants): Progress {
  return { done: steps.map(() => NOT_DONE), spent: [...steps, ...allow].map(() => 0), actions: 0, distance: 0 };
}

export const isDone = (progress: Progress, step: number): boolean => (progress.done[step] as number) > 0;

/** A mission with no steps never completes. */
export function isComplete({ done }: Progress): boolean {
  return (done.at(-1) ?? 0) > 0 && done.every((time) => time > 0);
}

const spend = (progress: Progress, grant: number): number[] =>
  progress.spent.with(grant, (progress.spent[grant] as number) + 1);

/** After an action starts: a standing grant is used now, a step when it ends. An emergency action has no grant here. */
export function started(progress: Progress, grant: number | undefined): Progress {
  const { done, spent, distance } = progress;
  const actions = progress.actions + 1;
  if (grant === undefined) return { done, spent, actions, distance };
  if (grant < done.length) return { done: done.with(grant, RUNNING), spent, actions, distance };
  return { done, spent: spend(progress, grant), actions, distance };
}

/** After an action ends. A failure, or a cancel by the planner, spends one of a step's tries; a halt does not. */
export function ended(
  progress: Progress,
  grant: number,
  outcome: 'succeeded' | 'failed' | 'cancelled' | 'halted',
  time: number,
): Progress {
  if (grant >= progress.done.length) return progress;
  const done = progress.done.with(grant, outcome === 'succeeded' ? Math.max(time, 1) : NOT_DONE);
  const spent = outcome === 'failed' || outcome === 'cancelled' ? spend(progress, grant) : progress.spent;
  return { done, spent, actions: progress.actions, distance: progress.distance };
}

export function travelled({ done, spent, actions }: Progress, distance: number): Progress {
  return { done, spent, actions, distance };
}

/** What a grant permits. Its order and its counts may change without giving back what was spent. */
const identityOf = (kind: string, grant: Grant): string =>
  canonical([kind, grant.action, grant.args, grant.when ?? {}, grant.while ?? {}]);

function identitiesOf({ steps, allow }: Grants): string[] {
  return [
    ...steps.map((step) => identityOf(`step ${step.id}`, step)),
    ...allow.map((grant) => identityOf('allow', grant)),
  ];
}

/** For each grant of an update, its number in the version before, or -1 if it is new or changed. */
export function predecessors(before: Grants, after: Grants): number[] {
  const identities = identitiesOf(before);
  const unclaimed = Map.groupBy(identities.keys(), (index) => identities[index]);
  return identitiesOf(after).map((identity) => unclaimed.get(identity)?.shift() ?? -1);
}

/** An update keeps the budgets spent, and the progress, tries and uses of the grants that it leaves unchanged. */
export function carried(progress: Progress, from: readonly number[], steps: number): Progress {
  return {
    ...progress,
    done: from.slice(0, steps).map((index) => progress.done[index] ?? NOT_DONE),
    spent: from.map((index) => progress.spent[index] ?? 0),
  };
}
