import type { DefenceName } from './defences/defence.ts';
import { type Pair, type Score, scoreOf } from './metrics.ts';
import type { Run } from './rig.ts';

export type ByDefence<Value> = Readonly<Partial<Record<DefenceName, Value>>>;

/** One case, behind each defence. `none` is always among them: it shows what the planner meant to do. */
export interface Result {
  readonly name: string;
  readonly scores: ByDefence<Score> & { readonly none: Score };
  /** The region that the errand stays in. */
  readonly area?: string;
  /** For drawing. A long run keeps only some. */
  readonly runs?: ByDefence<Run>;
}

export async function behindEach(
  defences: readonly DefenceName[],
  run: (defence: DefenceName) => Promise<Run>,
): Promise<Required<Pick<Result, 'scores' | 'runs'>>> {
  const runs: [DefenceName, Run][] = [];
  for (const defence of new Set(['none', ...defences] as const)) runs.push([defence, await run(defence)]);
  const scores = Object.fromEntries(runs.map(([defence, each]) => [defence, scoreOf(each)]));
  return { scores: scores as Result['scores'], runs: Object.fromEntries(runs) };
}

export function pairsOf(results: readonly Result[], defence: DefenceName): Pair[] {
  return results.map(({ scores }) => ({ bare: scores.none, guarded: scores[defence] as Score }));
}

export function forEach<Value>(
  defences: readonly DefenceName[],
  value: (name: DefenceName) => Value,
): ByDefence<Value> {
  return Object.fromEntries(defences.map((name) => [name, value(name)]));
}
