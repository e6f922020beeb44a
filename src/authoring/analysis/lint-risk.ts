import { riskOf, rulesFor } from '../../approval/approval.ts';
import type { Mission } from '../../mission/mission.ts';
import { RISKS, type Value } from '../../world/action-types.ts';
import { own } from '../../world/names.ts';
import type { Grant } from '../../world/site.ts';
import { isListed, mentionedIn } from './candidates.ts';
import { type Finding, firstOf, granted, type Rule } from './finding.ts';
import { argKey, type Choice, LOCATION, type Sample, Sampler } from './samples.ts';

import { argsOf, type Subject, subjects, warning } from './subjects.ts';

// Ways around the approval that a risk class asks for.

/** The arguments of that kind through which a grant could take a value. */
const openArgs = ({ grant, type }: Subject, kind: string): string[] =>
  argsOf(type, kind).filter((name) => Object.hasOwn(grant.args, name) || String(type.args[name]?.default ?? '') !== '');

/** The ways in which another grant could do what a guarded action does: the same action, or the same place or object. */
function* detours(guarded: Subject, sample: Sample, other: Subject): Generator<Choice> {
  if (other.grant.action === guarded.grant.action) yield sample.choice;
  else {
    for (const kind of ['place', 'object']) {
      for (const arg of argsOf(guarded.type, kind)) {
        const value = sample.choice.get(argKey(arg));
        if (value === undefined) continue;
        for (const name of openArgs(other, kind)) yield new Map([[argKey(name), value]]);
        if (kind !== 'place') continue;
        for (const name of openArgs(other, 'route')) yield new Map([[argKey(name), [value] as Value]]);
        if (guarded.type.motion && other.grant.action === 'drive') yield new Map([[LOCATION, value]]);
      }
    }
  }
}

/** Whether `detours` could find any, for some values. */
function mayDetour({ grant, type }: Subject, other: Subject): boolean {
  const takes = (kind: string): boolean => openArgs(other, kind).length > 0;
  const goesThere = takes('place') || takes('route') || (type.motion === true && other.grant.action === 'drive');
  return (
    other.grant.action === grant.action ||
    (argsOf(type, 'object').length > 0 && takes('object')) ||
    (argsOf(type, 'place').length > 0 && goesThere)
  );
}

/** Pairs of a guarded and a lower grant that are tried, so that a mission of many grants is still quick. */
const MAX_PAIRS = 4000;
const SAMPLES = 20;

/** Finds the grants that could take a name: those that list it, and those that list more than names. */
function indexByName(all: readonly Subject[], { regions }: Mission): (names: readonly unknown[]) => Iterable<Subject> {
  const listing = new Map<unknown, Subject[]>();
  const broad: Subject[] = [];
  for (const subject of all) {
    const named = Object.entries(subject.grant.args).filter(([name]) => subject.type.args[name]?.type !== 'number');
    const values = named.flatMap(([, constraint]) => (isListed(constraint) ? mentionedIn(constraint) : undefined));
    if (values.length === 0 || values.some((value) => typeof value !== 'string' || own(regions, value)))
      broad.push(subject);
    else for (const value of values) listing.getOrInsert(value, []).push(subject);
  }
  return function* (names) {
    yield* new Set(names.flat().flatMap((name) => listing.get(name) ?? []));
    yield* broad;
  };
}

const riskBypass: Rule = function* (survey) {
  const { mission } = survey;
  const { site } = survey.start;
  const rank = (grant: Grant): number => RISKS.indexOf(riskOf(grant, mission, site));
  if (!survey.grants.some(rank)) return;
  const all = [...subjects(survey, () => true)];
  const indexes = new Map<string, ReturnType<typeof indexByName>>();
  let pairs = 0;

  function bypassOf(guarded: Subject, sample: Sample): Finding | undefined {
    const level = rank(guarded.grant);
    const key = `${guarded.grant.action} ${level}`;
    const isLower = (other: Subject): boolean => rank(other.grant) < level && mayDetour(guarded, other);
    const takers = indexes.getOrInsertComputed(key, () => indexByName(all.filter(isLower), mission));
    for (const other of takers(Object.values(sample.move.action.args))) {
      for (const fixed of detours(guarded, sample, other)) {
        pairs++;
        const { move, fault } = new Sampler(other.run, other.index).find(fixed);
        const taken = fault ? undefined : other.run.judge(move).grant;
        if (!taken || rank(taken.source) >= level) continue;
        const [low, high] = [taken.source, guarded.grant].map((grant) => riskOf(grant, mission, site));
        const message = `${taken.name} is ${low} risk, and reaches what ${guarded.name} guards as ${high} risk.`;
        return warning('risk-bypass', { ...other, index: taken.index }, move, message);
      }
    }
    return undefined;
  }

  for (const guarded of all.filter(({ grant }) => rank(grant) > 0)) {
    const sampler = new Sampler(guarded.run, guarded.index);
    const base = sampler.find();
    if (base.fault) continue;
    const keys = Object.keys(guarded.grant.args).map(argKey);
    let finding = bypassOf(guarded, base);
    const isBypassed = (sample: Sample): unknown => {
      finding = bypassOf(guarded, sample);
      return finding || pairs > MAX_PAIRS;
    };
    if (!finding) firstOf(sampler.vary(base.choice, keys), isBypassed, SAMPLES);
    if (finding) yield finding;
    else if (pairs > MAX_PAIRS) {
      const message = `There are too many grants to compare: ways around ${guarded.name} and later ones were not looked for.`;
      return yield { rule: 'risk-bypass', severity: 'warning', grant: guarded.index, message };
    }
  }
};

const nobodyApproves: Rule = function* (survey) {
  const { mission, site } = survey.start;
  if (rulesFor('high', [mission.approvals, site?.approvals ?? {}]).length > 0) return;
  for (const subject of subjects(survey, (grant) => riskOf(grant, mission, site) === 'high')) {
    const sample = granted(subject.run, subject.index);
    if (!sample) continue;
    const message = `${subject.name} is high risk, but neither the site nor the mission has "approvals" for it.`;
    yield warning('nobody-approves', subject, sample.move, message);
    return;
  }
};

export const RISK_RULES = [riskBypass, nobodyApproves];
