import type { Mission } from '../mission/mission.ts';
import type { Abilities } from './driver.ts';

const has = (list: readonly string[] | 'any', name: string): boolean => list === 'any' || list.includes(name);

export const reports = ({ reports: keys }: Abilities, key: string): boolean => has(keys, key);

/** `sets` infers only a key that the robot does not report. A pose tells where the robot is. */
export function infers(abilities: Abilities, key: string): boolean {
  return !reports(abilities, key) && !(key === 'at' && reports(abilities, 'pose'));
}

/** The terms of a mission that this driver cannot enforce, and that the operator did not sign away. */
export function unenforceable(mission: Mission, abilities: Abilities): string[] {
  const grants = [...mission.steps, ...mission.allow];
  const types = Object.values(mission.actions);
  const isReported = (key: string): boolean =>
    key === 'at' || key === 'pose' ? reports(abilities, 'pose') || reports(abilities, 'at') : reports(abilities, key);
  const isInferred = (key: string): boolean => types.some(({ sets = {} }) => Object.hasOwn(sets, key));
  // The gate keeps time itself.
  const limited = Object.keys(mission.limits).filter((name) => name !== 'seconds');
  if (grants.some(({ args }) => Object.hasOwn(args, 'speed'))) limited.push('speed');

  const terms = [
    ...(abilities.stops ? [] : ['stop']),
    ...(mission.stay_within && !isReported('at') ? ['stay_within'] : []),
    ...(mission.budget.distance !== undefined && !reports(abilities, 'pose') ? ['distance'] : []),
    ...limited.filter((name) => !has(abilities.limits, name)),
    ...grants.flatMap((grant) => Object.keys(grant.when ?? {}).filter((key) => !isReported(key) && !isInferred(key))),
    ...grants.flatMap((grant) => Object.keys(grant.while ?? {}).filter((key) => !isReported(key))),
  ];
  return [...new Set(terms)].filter((term) => !mission.unenforced.includes(term));
}
