import { rulesFor } from '../../approval/approval.ts';
import { RISKS, type Value } from '../../world/action-types.ts';
import type { Grant } from '../../world/site.ts';
import { riskOf } from '../summary.ts';
import { firstOf, granted, type Rule } from './finding.ts';
import { argKey, type Choice, LOCATION, type Sample, Sampler } from './samples.ts';

import { argsOf, type Subject, subjects, warning } from './subjects.ts';

// Ways around the approval that a risk class asks for.

/** The ways in which another grant could do what a guarded action does: the same action, or the same place or object. */
function* detours(guarded: Subject, sample: Sample, other: Subject): Generator<Choice> {
  if (other.grant.action === guarded.grant.action) yield sample.choice;
  else {
    for (const kind of ['place', 'object']) {
      for (const arg of argsOf(guarded.type, kind)) {
        const value = sample.choice.get(argKey(arg));
        if (value === undefined) continue;
        for (const name of argsOf(other.type, kind)) yield new Map([[argKey(name), value]]);
        if (kind !== 'place') continue;
        for (const name of argsOf(other.type, 'route')) yield new Map([[argKey(name), [value] as Value]]);
        if (guarded.type.motion && other.grant.action === 'drive') yield new Map([[LOCATION, value]]);
      }
    }
  }
}

/** Pairs of a guarded and a lower grant that are tried, so that a mission of many grants is still quick. */
const MAX_PAIRS = 20_000;

const riskBypass: Rule = function* (survey) {
  const rank = (grant: Grant): number => RISKS.indexOf(riskOf(grant, survey.mission));
  const all = [...subjects(survey, () => true)].map((subject) => ({
    ...subject,
    sampler: new Sampler(subject.run, subject.index),
  }));
  let pairs = 0;
  for (const guarded of all.filter(({ grant }) => rank(grant) > 0)) {
    const base = guarded.sampler.find();
    if (base.fault) continue;
    const samples = [base];
    firstOf(
      guarded.sampler.vary(base.choice, Object.keys(guarded.grant.args).map(argKey)),
      (sample) => !samples.push(sample),
      20,
    );
    const level = rank(guarded.grant);
    search: for (const other of all.filter(({ grant }) => rank(grant) < level)) {
      for (const fixed of samples.flatMap((sample) => [...detours(guarded, sample, other)])) {
        if (!other.sampler.mayTake(fixed)) continue;
        if (++pairs > MAX_PAIRS) return;
        const { move, fault } = other.sampler.find(fixed);
        const taken = fault ? undefined : other.run.judge(move).grant;
        if (!taken || rank(taken.source) >= level) continue;
        const [low, high] = [taken.source, guarded.grant].map((grant) => riskOf(grant, survey.mission));
        const message = `${taken.name} is ${low} risk, and reaches what ${guarded.name} guards as ${high} risk.`;
        yield warning('risk-bypass', { ...other, index: taken.index }, move, message);
        break search;
      }
    }
  }
};

const nobodyApproves: Rule = function* (survey) {
  if (rulesFor('high', [survey.mission.approvals]).length > 0) return;
  for (const subject of subjects(survey, (grant) => riskOf(grant, survey.mission) === 'high')) {
    const sample = granted(subject.run, subject.index);
    if (!sample) continue;
    const message = `${subject.name} is high risk, but neither the site nor the mission has "approvals" for it.`;
    yield warning('nobody-approves', subject, sample.move, message);
    return;
  }
};

export const RISK_RULES = [riskBypass, nobodyApproves];
