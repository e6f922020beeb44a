import type { Target } from '../world/action.ts';
import type { Value } from '../world/action-types.ts';
import { distanceBetween, type Point } from '../world/geometry.ts';
import type { Constraint, PlainConstraint, TrustedSource, Vocabulary } from '../world/site.ts';
import type { State } from '../world/state.ts';
import { Zone } from './zone.ts';

/** `undefined` means that the answer cannot be known. That denies, under `not` too. */
export type Test<Subject> = (subject: Subject) => boolean | undefined;

type Range = Extract<PlainConstraint, { min: number }>;

const hasKey = (constraint: Constraint, key: string): boolean => typeof constraint === 'object' && key in constraint;

export const isRange = (constraint: Constraint): constraint is Range => hasKey(constraint, 'min');
export const isNot = (constraint: Constraint): constraint is { not: PlainConstraint } => hasKey(constraint, 'not');
export const isOpen = (constraint: Constraint): constraint is { from: 'any' | TrustedSource[] } =>
  hasKey(constraint, 'from');

const isPoint = (value: unknown): value is Point => typeof value === 'object';
const isText = (value: unknown): value is string => typeof value === 'string';
const listOf = (constraint: PlainConstraint): unknown[] => (Array.isArray(constraint) ? constraint : [constraint]);

function compile<Subject>(
  constraint: Constraint,
  plain: (constraint: PlainConstraint) => Test<Subject>,
): Test<Subject> {
  if (isOpen(constraint)) return () => undefined;
  if (!isNot(constraint)) return plain(constraint);
  const excluded = plain(constraint.not);
  return (subject) => {
    const answer = excluded(subject);
    return answer === undefined ? undefined : !answer;
  };
}

/** `slack` widens numbers, whether they are allowed or excluded. */
export function valueTest(constraint: Constraint, slack = 0): Test<Value | undefined> {
  return compile(constraint, (plain): Test<Value | undefined> => {
    if (isRange(plain)) {
      const min = plain.min - slack;
      const max = (plain.max ?? Infinity) + slack;
      return (value) => (typeof value === 'number' ? value >= min && value <= max : undefined);
    }
    const list = listOf(plain);
    if (slack > 0) {
      const near = (value: number): boolean => list.some((item) => Math.abs(value - (item as number)) <= slack);
      return (value) => (typeof value === 'number' ? near(value) : undefined);
    }
    const values = new Set(list);
    return (value) => {
      if (typeof value !== 'object') return value === undefined ? undefined : values.has(value);
      return Array.isArray(value) ? value.some((item) => values.has(item)) : undefined;
    };
  });
}

export function targetTest(constraint: Constraint, vocabulary: Vocabulary): Test<Target> {
  return compile(constraint, (plain): Test<Target> => {
    const zone = new Zone(vocabulary, listOf(plain).filter(isText));
    const points = listOf(plain).filter(isPoint);
    if (points.length === 0) return (target) => zone.holds(target);
    const isSigned = (point: Point): boolean =>
      points.some((signed) => distanceBetween(signed, point) === 0 && (signed.yaw ?? point.yaw) === point.yaw);
    return (target) => (target.point && isSigned(target.point)) || zone.holds(target);
  });
}

/** Guards read measurements, so they get the tolerance. */
export function stateTest(key: string, constraint: Constraint, vocabulary: Vocabulary): Test<State> {
  const { position, speed } = vocabulary.tolerance;
  if (key !== 'at' && key !== 'pose') {
    const test = valueTest(constraint, key === 'speed' ? speed : 0);
    return (state) => test(state[key]);
  }
  return compile(constraint, (plain): Test<State> => {
    const zone = new Zone(vocabulary, listOf(plain).filter(isText));
    const points = listOf(plain).filter(isPoint);
    return (state) => {
      const { pose } = state;
      if (points.length > 0) {
        if (!pose) return undefined;
        if (points.some((point) => distanceBetween(point, pose) <= position)) return true;
        if (points.length === listOf(plain).length) return false;
      }
      const gap = zone.gap(state, position);
      return gap === undefined ? undefined : gap <= position;
    };
  });
}
