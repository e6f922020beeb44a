import { authorize, timeFault } from '../../mission/authorize.ts';
import { isOpen, targetTest, valueTest } from '../../mission/constraint.ts';
import { explain, notGranted } from '../../mission/explain.ts';
import type { CompiledGrant, Policy } from '../../mission/policy.ts';
import { firstFailure, type Request } from '../../mission/request.ts';
import { partOf, type Violation, violation } from '../../mission/violation.ts';
import type { Constraint, Grant } from '../../world/site.ts';

/** A baseline's reading of a mission. `grant` is the one whose progress the action spends. */
export type MissionCheck = (
  policy: Policy,
  request: Request,
) => { readonly grant?: CompiledGrant; readonly violations: readonly Violation[] };

/** The gate's own rules. */
export const grantCheck: MissionCheck = (policy, request) => {
  const grant = authorize(policy, request);
  return grant ? { grant, violations: [] } : { violations: explain(policy, request).violations };
};

/**
 * The mission as separate lists of actions, places, objects and other values, with its limits, region and lifetime.
 * Nothing ties a value to an action, a state or a step, and nothing is used up.
 */
export const flatCheck: MissionCheck = (policy, request) => {
  const { terms } = policy;
  const { action, args, type, targets } = request.action;
  const grants: readonly Grant[] = [...terms.steps, ...terms.allow];
  const listOf = (arg: string, kind: string | undefined): string =>
    kind === 'place' || kind === 'route' ? 'place' : kind === 'object' ? kind : `arg ${arg}`;
  const listed = (list: string): Constraint[] =>
    grants.flatMap((grant) => [
      ...Object.entries(grant.args)
        .filter(([arg]) => listOf(arg, terms.actions[grant.action]?.args[arg]?.type) === list)
        .map(([, constraint]) => constraint),
      ...(list === 'place' && grant.when?.at ? [grant.when.at] : []),
    ]);
  const violations = Object.entries(type.args).flatMap(([arg, { type: kind }]) => {
    if (request.given[arg] === undefined) return [];
    const list = listed(listOf(arg, kind));
    const isListed =
      list.some(isOpen) ||
      (kind === 'number' && list.length === 0) ||
      (partOf(kind) === 'place'
        ? targets.every((target) => target.arg !== arg || list.some((item) => targetTest(item, terms)(target)))
        : list.some((item) => valueTest(item)(args[arg])));
    return isListed ? [] : [violation('value_not_granted', partOf(kind), arg, `That ${arg} is not on the list.`)];
  });
  const isNamed = grants.some((grant) => grant.action === action);
  const bound = isNamed ? firstFailure(policy.rulesFor(action)?.bounds ?? [], request) : notGranted(action);
  return { violations: [...violations, bound, timeFault(policy, request)].filter((fault) => fault !== undefined) };
};
