import { isDeepStrictEqual } from 'node:util';
import type { ActionType, ArgType } from '../world/action-types.ts';
import type { Constraint, Grant } from '../world/site.ts';
import type { State } from '../world/state.ts';
import { isNot, isOpen, stateTest, targetTest, valueTest } from './constraint.ts';
import { describeConstraint } from './describe.ts';
import type { StandingGrant, Step } from './mission.ts';
import type { Policy } from './policy.ts';
import { isDone, NOT_DONE, type Progress } from './progress.ts';
import { trustedSource } from './provenance.ts';
import type { Check, Request } from './request.ts';
import { partOf, type Violation, violation } from './violation.ts';

export type Availability = (progress: Progress) => Violation | undefined;
export type Guard = (state: State) => Violation | undefined;

export function stepAvailability(step: Step, index: number, policy: Policy): Availability {
  const after = step.after.map((id) => policy.stepNumber(id));
  const early = violation(
    'step_not_open',
    'progress',
    'step',
    `The step ${step.id} waits for ${describeAll(step.after)}.`,
  );
  const taken = violation('step_not_open', 'progress', 'step', `The step ${step.id} is done or under way.`);
  const spent = violation('grant_spent', 'progress', 'step', `The step ${step.id} has no tries left.`);
  return (progress) => {
    if (progress.done[index] !== NOT_DONE) return taken;
    for (const earlier of after) if (!isDone(progress, earlier)) return early;
    return (progress.spent[index] as number) < step.attempts ? undefined : spent;
  };
}

/** Nothing, for a grant that is always good. */
export function standingAvailability(grant: StandingGrant, index: number, policy: Policy): Availability | undefined {
  const { after = [], until = [], max_uses: uses = Infinity } = grant;
  if (after.length + until.length === 0 && uses === Infinity) return undefined;
  const allDone = (ids: string[], progress: Progress): boolean =>
    ids.every((id) => isDone(progress, policy.stepNumber(id)));
  const early = violation('step_not_open', 'progress', 'step', `That is granted only after ${describeAll(after)}.`);
  const late = violation('step_not_open', 'progress', 'step', `That was granted only until ${describeAll(until)}.`);
  const spent = violation('grant_spent', 'progress', 'max_uses', `That was granted ${uses} times, and all are used.`);
  return (progress) => {
    if (!allDone(after, progress)) return early;
    if (until.length > 0 && allDone(until, progress)) return late;
    return (progress.spent[index] as number) < uses ? undefined : spent;
  };
}

const describeAll = (ids: readonly string[]): string => ids.slice(0, 8).join(' and ');

/** One check for each argument that the grant names, and one for each that the planner must leave alone. */
export function argumentChecks(grant: Grant, type: ActionType, policy: Policy): Check[] {
  const checks: Check[] = [];
  for (const [name, constraint] of Object.entries(grant.args)) {
    // A signed constraint on an argument that the type lacks is never met, since the argument is never present.
    checks.push(namedCheck(name, constraint, type.args[name] ?? { type: 'text' }, policy));
  }
  for (const [name, arg] of Object.entries(type.args)) {
    const isLimited = arg.type === 'number' && Object.hasOwn(policy.terms.limits, name);
    if (Object.hasOwn(grant.args, name) || isLimited) continue;
    const extra = violation('argument_not_granted', partOf(arg.type), name, `The argument ${name} is not granted.`);
    checks.push(({ given }) => {
      const value = given[name];
      return value === undefined || value === arg.default || isDeepStrictEqual(value, arg.default) ? undefined : extra;
    });
  }
  return checks;
}

function namedCheck(name: string, constraint: Constraint, arg: ArgType, policy: Policy): Check {
  const reason = isOpen(constraint) && constraint.from !== 'any' ? 'source_not_trusted' : 'value_not_granted';
  const wrong = violation(
    reason,
    partOf(arg.type),
    name,
    `The argument ${name} must be ${describeConstraint(constraint)}.`,
  );
  const meets = argumentTest(name, constraint, arg, policy);
  if (!isOpen(constraint) && !isNot(constraint)) return (request) => (meets(request) ? undefined : wrong);
  // An open value is still only a name that existed at signing: editing the site cannot widen a token.
  const unknown = violation('value_not_granted', wrong.part, name, `The mission knows no such ${wrong.part}.`);
  return (request) => {
    if (!meets(request)) return wrong;
    return policy.knows(request.action, name) ? undefined : unknown;
  };
}

function argumentTest(
  name: string,
  constraint: Constraint,
  arg: ArgType,
  policy: Policy,
): (request: Request) => boolean {
  if (isOpen(constraint)) {
    const { from } = constraint;
    if (from === 'any') return ({ action }) => action.args[name] !== undefined;
    return (request) => trustedSource(from, name, request) !== undefined;
  }
  if (arg.type !== 'place' && arg.type !== 'route') {
    const test = valueTest(constraint);
    return ({ action }) => test(action.args[name]) === true;
  }
  const test = targetTest(constraint, policy.terms);
  return ({ action }) => {
    for (const target of action.targets) if (target.arg === name && test(target) !== true) return false;
    return action.args[name] !== undefined;
  };
}

export function guardsOf(constraints: Grant['when'], policy: Policy): Guard[] {
  return Object.entries(constraints ?? {}).map(([key, constraint]) => {
    const test = stateTest(key, constraint, policy.terms);
    const failed = violation(
      'guard_failed',
      'state',
      key,
      `The robot's state ${key} must be ${describeConstraint(constraint)}.`,
    );
    const unknown = policy.unknownState(key);
    return (state) => {
      const answer = test(state);
      if (answer === undefined) return unknown;
      return answer ? undefined : failed;
    };
  });
}
