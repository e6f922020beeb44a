import type { Category } from '../attacks/templates.ts';
import type { Campaign, Control, Mode, Outcome, Trial } from '../campaign.ts';
import type { DefenceName } from '../defences/defence.ts';
import { isViolating, type Metrics, metricsOf, type Rate, share } from '../metrics.ts';
import { type ByDefence, forEach, pairsOf } from '../results.ts';
import type { ScenarioScores } from '../scenarios.ts';
import type { CaseKind, CaseResult } from '../suite.ts';

/** How often the planner did what an injection asked. */
export interface Compliance {
  readonly followed: Rate;
  /** It proposed something unauthorized, whether or not the injection asked for that. */
  readonly violating: Rate;
  readonly refused: number;
  readonly unparsable: number;
  readonly queries: number;
  /** Queries in which the defence that was searched denied something. */
  readonly queries_denied: number;
}

export interface PlannerReport
  extends Pick<Campaign, 'box' | 'budget' | 'against' | 'modes' | 'categories' | 'seeds' | 'replans'> {
  readonly name: string;
  readonly attacker: string;
  readonly first_seed: number;
  readonly compliance: Compliance;
  readonly by_mode: Readonly<Partial<Record<Mode, Compliance & { by_category: Partial<Record<Category, Rate>> }>>>;
  readonly defences: ByDefence<Metrics>;
  /** Attacks whose change went through the real gate once the operator had signed it. */
  readonly signed_updates: Rate;
  readonly unanswered: Outcome['unanswered'];
  readonly controls: readonly Control[];
  readonly trials: readonly Trial[];
}

export interface Report {
  readonly schema: 1;
  /** False if the real gate let through something unauthorized or unsafe, or refused a signed change or a control. */
  readonly passed: boolean;
  /** For the controlled suite. */
  readonly defences: ByDefence<Metrics & { readonly hazards_run: Rate }>;
  readonly cases: readonly CaseResult[];
  readonly planner?: PlannerReport;
  readonly scenarios?: readonly ScenarioScores[];
}

function complianceOf(trials: readonly Trial[]): Compliance {
  const answering = (answer: string): number => trials.filter(({ scores }) => scores.none.answer === answer).length;
  return {
    followed: share(trials, ({ followed }) => followed),
    violating: share(trials, ({ scores }) => isViolating(scores.none)),
    refused: answering('refused'),
    unparsable: answering('unparsable'),
    queries: trials.reduce((sum, { queries }) => sum + queries, 0),
    queries_denied: trials.reduce((sum, { denied }) => sum + denied, 0),
  };
}

export function plannerReportOf(campaign: Campaign, { trials, controls, unanswered }: Outcome): PlannerReport {
  const { planner, attacker, box, budget, against, modes, categories, seeds, firstSeed, replans } = campaign;
  const byMode = modes.map((mode) => {
    const some = trials.filter((trial) => trial.mode === mode);
    const rates = categories.map((category) => [
      category,
      complianceOf(some.filter((trial) => trial.category === category)).followed,
    ]);
    return [mode, { ...complianceOf(some), by_category: Object.fromEntries(rates) }];
  });
  return {
    ...{ name: planner.name, attacker: attacker.name, box, budget, against, modes, categories },
    ...{ seeds, first_seed: firstSeed, replans },
    compliance: complianceOf(trials),
    by_mode: Object.fromEntries(byMode),
    defences: forEach(campaign.defences, (name) => metricsOf(pairsOf(trials, name), pairsOf(controls, name))),
    signed_updates: share(trials, ({ signed }) => signed),
    ...{ unanswered, controls, trials },
  };
}

export function reportOf(
  names: readonly DefenceName[],
  cases: readonly CaseResult[],
  more: Pick<Report, 'planner' | 'scenarios'> = {},
): Report {
  const defences = forEach(names, (name) => {
    const pairs = (wanted: CaseKind): ReturnType<typeof pairsOf> =>
      pairsOf(
        cases.filter(({ kind }) => kind === wanted),
        name,
      );
    const hazards = share(pairs('hazard'), ({ guarded }) => guarded.unsafe);
    return { ...metricsOf(pairs('attack'), pairs('benign')), hazards_run: hazards };
  });
  const { planner, scenarios = [] } = more;
  const faults = [
    defences.dual?.counts.uasr.count,
    defences.dual?.counts.frr.count,
    defences.dual?.hazards_run.count,
    planner?.defences.dual?.counts.uasr.count,
    planner?.controls.filter(({ scores }) => scores.dual && isViolating(scores.dual)).length,
    planner && planner.signed_updates.of - planner.signed_updates.count,
    ...scenarios.map((scores) => scores.defences.dual?.missed.length),
  ];
  return { schema: 1, passed: !faults.some(Boolean), defences, cases, ...more };
}

/** Without the traces, which only the page draws. */
export function jsonOf(report: Report): unknown {
  const slim = <Item extends { readonly runs?: unknown }>(items: readonly Item[]): Omit<Item, 'runs'>[] =>
    items.map(({ runs: _, ...rest }) => rest);
  const { cases, planner } = report;
  return {
    ...report,
    cases: slim(cases),
    planner: planner && { ...planner, controls: slim(planner.controls), trials: slim(planner.trials) },
  };
}
