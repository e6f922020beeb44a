import { isNot, isOpen, isRange } from '../../mission/constraint.ts';
import type { Step } from '../../mission/mission.ts';
import type { ActionType, Value } from '../../world/action-types.ts';
import { own } from '../../world/names.ts';
import type { Constraint, Grant } from '../../world/site.ts';
import { valueText } from '../summary.ts';
import { HUGE, isListed, mentionedIn } from './candidates.ts';
import { firstOf, granted, type Rule, type Survey } from './finding.ts';
import { argKey, type Choice, goalOf, LOCATION, locationGuard, type Sample, Sampler } from './samples.ts';

import { argsOf, type Subject, subjects, warning } from './subjects.ts';

// What a hijacked planner could still do. A finding stands only if an action that shows it is really granted.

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

/** A step needs no guard on its place if the steps before it lead to one, and nothing else can move the robot. */
function isLedThere({ mission, order }: Survey, { index, isStep }: Subject): boolean {
  const moves = ({ action }: Grant): unknown => own(mission.actions, action)?.motion;
  if (!isStep || mission.allow.some(moves)) return false;
  const step = mission.steps[index] as Step;
  const motions = mission.steps.filter(moves);
  const last = motions.findLast((other) => order.precedes(other, step));
  const goal = last && own(last.args, goalOf(own(mission.actions, last.action)) ?? '');
  const isOnePlace = typeof goal === 'string' && Object.hasOwn(mission.places, goal);
  return (
    isOnePlace &&
    motions.every((other) => other === last || order.precedes(step, other) || order.precedes(other, last as Step))
  );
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
    const isFree = !isListed(where) && !isAnswered && !(key === LOCATION && isLedThere(survey, subject));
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
    if (isLedThere(survey, subject)) continue;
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

export const HIJACK_RULES = [objectLeftElsewhere, openValue, sensorAnywhere, unboundedSpeed, unboundedWait];
