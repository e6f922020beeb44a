import type { ActionType } from '../../world/action-types.ts';
import { own } from '../../world/names.ts';
import type { Grant } from '../../world/site.ts';
import { exampleOf } from './example.ts';
import { type Finding, nameOf, runFor, type Survey } from './finding.ts';
import type { Move, Run } from './run.ts';

/** A grant that is open at some moment of the honest walk, and the run at that moment. */
export interface Subject {
  readonly index: number;
  readonly name: string;
  readonly grant: Survey['grants'][number];
  readonly type: ActionType;
  readonly run: Run;
  readonly isStep: boolean;
}

export function* subjects(survey: Survey, matters: (grant: Grant, type: ActionType) => unknown): Generator<Subject> {
  const { mission, grants } = survey;
  for (const [index, grant] of grants.entries()) {
    const type = own(mission.actions, grant.action);
    if (!type || survey.echoes.has(index) || !matters(grant, type)) continue;
    const run = runFor(survey, index);
    if (run) yield { index, name: nameOf(survey, index), grant, type, run, isStep: index < mission.steps.length };
  }
}

export function warning(rule: string, { index, run }: Subject, move: Move, message: string): Finding {
  return { rule, severity: 'warning', grant: index, message, example: exampleOf(run, move) };
}

export const argsOf = (type: ActionType, kind: string): string[] =>
  Object.keys(type.args).filter((name) => type.args[name]?.type === kind);
