import { counted } from '../reader/quantities.ts';
import { denied, nameOf, type Rule, runFor } from './finding.ts';
import { Sampler } from './samples.ts';

// What would strand an honest planner.

const neverMatches: Rule = function* (survey) {
  for (const [index, { id }] of survey.grants.entries()) {
    if (id !== undefined && survey.doneAt.has(id)) continue;
    if (survey.echoes.has(index) && !runFor(survey, index)) continue;
    const run = runFor(survey, index) ?? survey.start;
    const sampler = new Sampler(run, index);
    const { fault, move } = sampler.find();
    if (!fault || survey.grants[index]?.action === 'stop') continue;
    const isCertain = sampler.isExhaustive(fault);
    const isStep = index < survey.mission.steps.length;
    yield {
      rule:
        fault.reason === 'outside_region'
          ? 'outside-region'
          : fault.reason === 'budget_spent'
            ? 'budget'
            : 'never-matches',
      severity: isCertain && isStep ? 'error' : 'warning',
      grant: index,
      message: `${isCertain ? 'No action can match' : 'No action was found that matches'} ${nameOf(survey, index)}. ${fault.message}`,
      example: denied(run, move),
    };
  }
};

const tooLittle: Rule = function* ({ mission: { steps, allow, budget, expires, issued }, runs }) {
  const run = runs.last;
  if (steps.length > (budget.actions ?? Infinity)) {
    const message = `${counted(steps.length, 'step')} cannot be done in a budget of ${counted(budget.actions ?? 0, 'action')}.`;
    const next = steps.findIndex((_, index) => run.isOpen(index));
    const example = next < 0 ? undefined : denied(run, new Sampler(run, next).find().move);
    yield { rule: 'budget', severity: 'error', key: 'budget', message, example };
  }
  if (expires <= issued)
    yield { rule: 'expired', severity: 'error', key: 'starts', message: 'The mission has expired already.' };
  if (steps.length + allow.length === 0)
    yield { rule: 'empty', severity: 'warning', message: 'The mission grants nothing.' };
};

export const STRAND_RULES = [neverMatches, tooLittle];
