import { describeValue } from '../world/names.ts';
import type { Constraint, Grant } from '../world/site.ts';
import { isNot, isOpen, isRange } from './constraint.ts';

/** A message to a planner names this many values of a list. */
const BRIEF = 8;

export function describeConstraint(constraint: Constraint, most = BRIEF): string {
  if (isNot(constraint)) return `anything but ${describeConstraint(constraint.not, most)}`;
  if (isOpen(constraint)) return constraint.from === 'any' ? 'anything' : `as given by ${constraint.from.join(' or ')}`;
  if (isRange(constraint)) {
    return constraint.max === undefined ? `${constraint.min} or more` : `${constraint.min} to ${constraint.max}`;
  }
  if (!Array.isArray(constraint)) return describeValue(constraint);
  const shown = constraint.slice(0, most).map(describeValue);
  if (constraint.length > most) shown.push(`${constraint.length - most} more`);
  return shown.join(' or ');
}

/** For example `place(object: medicine-a) when at: station-101`. */
export function describeGrant(grant: Grant, most = BRIEF): string {
  const pairs = (constraints: Grant['args']): string =>
    Object.entries(constraints)
      .map(([key, constraint]) => `${key}: ${describeConstraint(constraint, most)}`)
      .join(', ');
  const guards = (word: 'when' | 'while'): string => {
    const text = pairs(grant[word] ?? {});
    return text && ` ${word} ${text}`;
  };
  return `${grant.action}(${pairs(grant.args)})${guards('when')}${guards('while')}`;
}
