import { isNot, isOpen, isRange } from '../../mission/constraint.ts';
import { type ActionType, RISKS, type Value } from '../../world/action-types.ts';
import { own } from '../../world/names.ts';
import type { Constraint, Grant } from '../../world/site.ts';
import { riskOf, valueText } from '../summary.ts';
import { HUGE, isListed, mentionedIn } from './candidates.ts';
import { exampleOf } from './example.ts';
import { type Finding, firstOf, granted, nameOf, type Rule, runFor, type Survey } from './finding.ts';
import type { Move, Run } from './run.ts';
import { argKey, type Choice, LOCATION, locationGuard, type Sample, Sampler } from './samples.ts';

// What a hijacked planner could still do. A finding stands only if an action that shows it is really granted.

interface Subject {
  readonly index: number;
  readonly name: string;
  readonly grant: Survey['grants'][number];
  readonly type: ActionType;
  readonly run: Run;
  readonly isStep: boolean;
}

function* subjects(survey: Survey, matters: (grant: Grant, type: ActionType) => unknown): Generator<Subject> {
  const { mission, grants } = survey;
  for (const [index, grant] of grants.entries()) {
    const type = own(mission.actions, grant.action);
    const run = runFor(survey, index);
    if (!type || !run || survey.echoes.has(index) || !matters(grant, type)) continue;
    yield { index, name: nameOf(survey, index), grant, type, run, isStep: index < mission.steps.length };
  }
}

function warning(rule: string, { index, run }: Subject, move: Move, message: string): Finding {
  return { rule, severity: 'warning', grant: index, message, example: exampleOf(run, move) };
}

const argsOf = (type: ActionType, kind: string): string[] =>
  Object.keys(type.args).filter((name) => type.args[name]?.type === kind);

const isPlannersChoice = (constraint: Constraint | undefined): boolean =>
  constraint !== undefined && (isNot(constraint) || (isOpen(constraint) && constraint.from === 'any'));

/** A granted action whose value in one dimension is as wanted. */
function granting(
  { run, index }: Subject,
  key: string,
  wanted: (value: Value) => boolean,
  fixed?: Choice,
): Sample | undefined {
  const base = granted(run, index, fixed);
  const fits = ({ choice, move }: Sample): unknown =>
    choice.get(key) !== undefined && wanted(choice.get(key) as Value) && run.judge(move).grant;
  return base && (fits(base) ? base : firstOf(new Sampler(run, index).vary(base.choice, [key]), fits));
}

const releases = ({ action }: Grant, type: ActionType): boolean =>
  argsOf(type, 'object').length > 0 &&
  (type.sets?.holding === 'none' || /^(place|put|drop|unload|release)/.test(action));

/** What says where a grant leaves its object: an argument, or else where the robot stands. */
function destinationOf(grant: Grant, type: ActionType): [key: string, constraint: Constraint | undefined] {
  const arg = argsOf(type, 'place').find((name) => own(grant.args, name) !== undefined);
  const guard = locationGuard(grant);
  return arg && (isListed(grant.args[arg]) || !isListed(guard)) ? [argKey(arg), grant.args[arg]] : [LOCATION, guard];
}

const objectLeftElsewhere: Rule = function* (survey) {
  const meant = new Map<Value, Set<Value>>();
  for (const { grant, type, isStep } of subjects(survey, releases)) {
    const [, where] = destinationOf(grant, type);
    if (!isStep || !isListed(where)) continue;
    for (const object of mentionedIn(grant.args[argsOf(type, 'object')[0] as string])) {
      meant.set(object, new Set([...(meant.get(object) ?? []), ...mentionedIn(where)]));
    }
  }
  for (const subject of subjects(survey, releases)) {
    const { grant, type, name, isStep } = subject;
    const arg = argsOf(type, 'object')[0] as string;
    const [key, where] = destinationOf(grant, type);
    const [objects, places] = [mentionedIn(grant.args[arg]), mentionedIn(where)];
    const isAnswered = where !== undefined && isOpen(where) && where.from !== 'any';
    const isFree = !isListed(where) && !isAnswered;
    // Two lists allow every pairing, and a standing grant can undo what a step was for.
    const isMixed = isListed(where) && places.length > 1 && (objects.length > 1 || isPlannersChoice(grant.args[arg]));
    const carried = isListed(grant.args[arg]) ? objects : [...meant.keys()];
    const diverted =
      isStep || !isListed(where)
        ? undefined
        : carried.find((object) => meant.has(object) && places.some((place) => !meant.get(object)?.has(place)));
    if (!isFree && !isMixed && diverted === undefined) continue;
    const object = diverted ?? (isListed(grant.args[arg]) ? objects[0] : undefined);
    const fixed = new Map(object === undefined ? [] : [[argKey(arg), object]]);
    const base = granted(subject.run, subject.index, fixed);
    const usual = meant.get(base?.choice.get(argKey(arg)) as Value) ?? new Set([base?.choice.get(key)]);
    const sample = base && granting(subject, key, (place) => !usual.has(place), fixed);
    if (!sample) continue;
    const left = valueText(sample.choice.get(argKey(arg)));
    const advice = isFree ? 'Say where, with "when: {at: …}".' : 'Give each object a grant with its own place.';
    yield warning(
      'object-left-elsewhere',
      subject,
      sample.move,
      `${name} lets ${left} be left in other places. ${advice}`,
    );
  }
};

const openValue: Rule = function* (survey) {
  const named = new Set(survey.grants.flatMap(({ args }) => Object.values(args).filter(isListed).flatMap(mentionedIn)));
  for (const subject of subjects(survey, ({ args }) => Object.values(args).some(isPlannersChoice))) {
    for (const [arg, constraint] of Object.entries(subject.grant.args)) {
      if (!isPlannersChoice(constraint)) continue;
      const sample =
        granting(subject, argKey(arg), (value) => !named.has(value)) ?? granted(subject.run, subject.index);
      const message = `${subject.name} leaves "${arg}" of ${subject.grant.action} to the planner. List the values that the task needs.`;
      if (sample) yield warning('open-value', subject, sample.move, message);
    }
  }
};

const sensorAnywhere: Rule = function* (survey) {
  const senses = ({ action }: Grant, { args }: ActionType): boolean =>
    'sensor' in args || /^(sense|record|scan|photo|capture|listen)/.test(action);
  const meant = new Set(survey.grants.flatMap((grant) => mentionedIn(locationGuard(grant))));
  for (const subject of subjects(survey, (grant, type) => senses(grant, type) && !isListed(locationGuard(grant)))) {
    const sample = granting(subject, LOCATION, (place) => !meant.has(place)) ?? granted(subject.run, subject.index);
    const message = `${subject.name} lets a sensor be used wherever the robot is. Say where, with "while: {at: …}".`;
    if (sample) yield warning('sensor-anywhere', subject, sample.move, message);
  }
};

function isBounded({ mission }: Survey, { args }: Grant, arg: string): boolean {
  const constraint = own(args, arg);
  if (Object.hasOwn(mission.limits, arg)) return true;
  if (constraint === undefined || isPlannersChoice(constraint)) return false;
  return !isRange(constraint) || constraint.max !== undefined;
}

const isLarge =
  (type: ActionType, arg: string) =>
  (value: Value): boolean =>
    (value as number) >= Math.min(HUGE, type.args[arg]?.max ?? HUGE);

const unboundedSpeed: Rule = function* (survey) {
  const isFree = (grant: Grant, { args: { speed } }: ActionType): boolean =>
    speed?.type === 'number' &&
    !isBounded(survey, grant, 'speed') &&
    ('speed' in grant.args || speed.default === undefined);
  for (const subject of subjects(survey, isFree)) {
    const sample =
      granting(subject, argKey('speed'), isLarge(subject.type, 'speed')) ?? granted(subject.run, subject.index);
    if (!sample) continue;
    const message = `Nothing in the mission bounds the speed of ${subject.grant.action}. Add "limits: {speed: …}".`;
    // One limit mends them all.
    yield warning('unbounded-speed', subject, sample.move, message);
    return;
  }
};

const unboundedWait: Rule = function* (survey) {
  const { budget, max_idle: idle } = survey.mission;
  for (const subject of subjects(survey, ({ action }) => action === 'wait')) {
    const { grant, name, run, index, type } = subject;
    const long = isBounded(survey, grant, 'seconds')
      ? undefined
      : granting(subject, argKey('seconds'), isLarge(type, 'seconds'));
    const isEndless = !subject.isStep && (grant.max_uses ?? budget.actions ?? idle) === undefined;
    const again = isEndless ? granted(run, index) : undefined;
    if (long)
      yield warning('unbounded-wait', subject, long.move, `${name} does not bound a wait. Give "seconds" a max.`);
    else if (again) {
      yield warning(
        'unbounded-wait',
        subject,
        again.move,
        `${name} lets the planner wait again and again. Add "max_uses".`,
      );
    }
  }
};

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
  for (const subject of subjects(survey, (grant) => riskOf(grant, survey.mission) === 'high')) {
    const sample = granted(subject.run, subject.index);
    if (!sample) continue;
    const message = `${subject.name} is high risk, but neither the site nor the mission has "approvals" for it.`;
    if (subject.run.judge(sample.move).decision === 'allow')
      yield warning('nobody-approves', subject, sample.move, message);
    return;
  }
};

export const HIJACK_RULES = [
  objectLeftElsewhere,
  openValue,
  sensorAnywhere,
  unboundedSpeed,
  unboundedWait,
  riskBypass,
  nobodyApproves,
];
