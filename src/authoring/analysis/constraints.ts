import { isDeepStrictEqual } from 'node:util';
import { isNot, isOpen, isRange, valueTest } from '../../mission/constraint.ts';
import type { Mission } from '../../mission/mission.ts';
import type { Value } from '../../world/action-types.ts';
import { type Area, boxOf, distanceTo, frameOf } from '../../world/geometry.ts';
import { own } from '../../world/names.ts';
import type { Constraint, PlainConstraint } from '../../world/site.ts';
import { areaNamed, isListed, mentionedIn } from './candidates.ts';

// Relations between constraints. `true` is a proof; `false` means only that none was found.

const tests = new WeakMap<object, (value: Value) => boolean | undefined>();

function passes(constraint: PlainConstraint, value: Value): boolean | undefined {
  if (typeof constraint !== 'object') return constraint === value;
  return tests.getOrInsertComputed(constraint, () => valueTest(constraint))(value);
}

export function valuesApart(a: Constraint, b: Constraint): boolean {
  if (typeof a !== 'object' && typeof b !== 'object') return a !== b;
  if (isOpen(a) || isOpen(b)) return false;
  if (isNot(a)) return !isNot(b) && valuesWithin(b, a.not);
  if (isNot(b)) return valuesWithin(a, b.not);
  if (isRange(a) && isRange(b)) return a.min > (b.max ?? Infinity) || b.min > (a.max ?? Infinity);
  const [list, other] = isRange(a) ? [b, a] : [a, b];
  return mentionedIn(list).every((value) => passes(other, value) === false);
}

/** For what is not a place. */
export function valuesWithin(inner: Constraint, outer: Constraint): boolean {
  if (typeof inner !== 'object' && typeof outer !== 'object') return inner === outer;
  if (isOpen(outer) || isOpen(inner)) return sourcesWithin(inner, outer);
  if (isNot(outer)) {
    if (!isNot(inner)) return valuesApart(inner, outer.not);
    // Outside a range only numbers pass.
    return (isRange(inner.not) || !isRange(outer.not)) && valuesWithin(outer.not, inner.not);
  }
  if (isNot(inner)) return false;
  if (!isRange(inner)) return mentionedIn(inner).every((value) => passes(outer, value));
  if (!isRange(outer)) return inner.min === inner.max && passes(outer, inner.min) === true;
  return inner.min >= outer.min && (inner.max ?? Infinity) <= (outer.max ?? Infinity);
}

function sourcesWithin(inner: Constraint, outer: Constraint): boolean {
  if (!isOpen(outer)) return false;
  const { from } = outer;
  return (
    from === 'any' || (isOpen(inner) && inner.from !== 'any' && inner.from.every((source) => from.includes(source)))
  );
}

function isConvex(corners: readonly (readonly [number, number])[]): boolean {
  const turns = corners.map(([x, y], at) => {
    const [a, b] = [corners.at(at - 1), corners.at(at - 2)] as [[number, number], [number, number]];
    return (a[0] - b[0]) * (y - a[1]) - (a[1] - b[1]) * (x - a[0]);
  });
  return turns.every((turn) => turn >= 0) || turns.every((turn) => turn <= 0);
}

function areaWithin(inner: Area, outer: Area): boolean {
  if (isDeepStrictEqual(inner, outer)) return true;
  if (frameOf(inner) !== frameOf(outer)) return false;
  if (outer.z && !(inner.z && inner.z[0] >= outer.z[0] && inner.z[1] <= outer.z[1])) return false;
  if (!('polygon' in outer) && !('polygon' in inner)) {
    return Math.hypot(inner.x - outer.x, inner.y - outer.y) + inner.radius <= outer.radius;
  }
  const [left, low, right, high] = boxOf(inner);
  const corners =
    'polygon' in inner
      ? inner.polygon
      : ([
          [left, low],
          [right, low],
          [right, high],
          [left, high],
        ] as const);
  const holds = ([x, y]: readonly [number, number]): boolean =>
    distanceTo(outer, { x, y, z: outer.z?.[0], frame: outer.frame }) === 0;
  return corners.every(holds) && (!('polygon' in outer) || isConvex(outer.polygon));
}

/** The geography of two missions: `inner` constraints are read in one, and `outer` ones in the other. */
export class Geography {
  readonly #inner: Mission;
  readonly #outer: Mission;
  /** Places of the inner mission that the outer one lacks, or has elsewhere. */
  readonly #moved: readonly string[];
  readonly isSame: boolean;
  #hasBare: boolean | undefined;

  constructor(inner: Mission, outer: Mission) {
    this.#inner = inner;
    this.#outer = outer;
    const names = inner.places === outer.places ? undefined : Object.keys(inner.places);
    this.#moved = names?.filter((name) => !isDeepStrictEqual(inner.places[name], own(outer.places, name))) ?? [];
    this.isSame = !names || (this.#moved.length === 0 && names.length === Object.keys(outer.places).length);
  }

  within(inner: Constraint, outer: Constraint): boolean {
    if (!isListed(inner) && !this.isSame)
      return this.#moved.length === 0 && isOpen(outer) && sourcesWithin(inner, outer);
    if (this.#moved.some((name) => this.#mayHold(inner, name))) return false;
    if (isOpen(outer) || isOpen(inner)) return sourcesWithin(inner, outer);
    if (!isNot(outer)) return !isNot(inner) && this.#listWithin(inner, this.#inner, outer, this.#outer);
    if (isNot(inner))
      return this.#listWithin(outer.not, this.#outer, inner.not, this.#inner) && this.#isAsKnown(outer.not, inner.not);
    return this.#isAsKnown(outer.not, inner) && this.#isAsKnown(inner, outer.not) && this.apart(inner, outer.not, 0);
  }

  /** No point is within `slack` of both. */
  apart(inner: Constraint, outer: Constraint, slack: number): boolean {
    if (!isListed(inner) || !isListed(outer)) return false;
    return mentionedIn(inner).every((a) =>
      mentionedIn(outer).every((b) => {
        if (typeof a !== 'string' || typeof b !== 'string' || a === b) return false;
        const [one, other] = [areaNamed(this.#inner, a), areaNamed(this.#outer, b)];
        // A robot may report two places at once, unless coordinates rule that out.
        if (!one || !other) return slack === 0 && !this.#moved.includes(a);
        const [p, q] = [boxOf(one), boxOf(other)];
        const gap = Math.max(p[0] - q[2], q[0] - p[2], p[1] - q[3], q[1] - p[3]);
        return frameOf(one) !== frameOf(other) || gap > 2 * slack + 1e-6;
      }),
    );
  }

  #mayHold(constraint: Constraint, name: string): boolean {
    return (
      mentionedIn(constraint).includes(name) || (this.#inner.places[name] !== null && !this.#isFar(constraint, name))
    );
  }

  #isFar(constraint: Constraint, name: string): boolean {
    const { x, y, frame } = this.#inner.places[name] as { x: number; y: number; frame?: string };
    return mentionedIn(constraint).every((item) => {
      const area = typeof item === 'string' ? areaNamed(this.#inner, item) : undefined;
      return typeof item === 'string' && (!area || distanceTo({ ...area, z: undefined }, { x, y, frame }) > 0);
    });
  }

  /** A region cannot rule out a place without coordinates, nor such a place a point. Under `not`, that denies. */
  #isAsKnown(list: Constraint, other: Constraint): boolean {
    const kinds = (constraint: Constraint): Set<string> =>
      new Set(
        mentionedIn(constraint).map((item) => {
          if (typeof item !== 'string') return 'point';
          return own(this.#inner.regions, item) || own(this.#outer.regions, item)
            ? 'area'
            : areaNamed(this.#outer, item)
              ? 'area'
              : 'bare';
        }),
      );
    const [mine, theirs] = [kinds(list), kinds(other)];
    this.#hasBare ??= Object.values(this.#outer.places).includes(null);
    return (
      isDeepStrictEqual(list, other) ||
      (!this.#hasBare && !mine.has('point') && !theirs.has('point')) ||
      ![...mine, ...theirs].some((kind) => kind !== 'bare')
    );
  }

  #listWithin(inner: Constraint, innerMission: Mission, outer: Constraint, outerMission: Mission): boolean {
    const others = mentionedIn(outer);
    const names = others.length > 8 ? new Set(others) : undefined;
    return mentionedIn(inner).every((item) => {
      if (typeof item !== 'string') return others.some((other) => isDeepStrictEqual(other, item));
      const area = areaNamed(innerMission, item);
      if ((names?.has(item) ?? others.includes(item)) && isDeepStrictEqual(area, areaNamed(outerMission, item)))
        return true;
      return others.some((other) => {
        const around = typeof other === 'string' && areaNamed(outerMission, other);
        return area && around && areaWithin(area, around);
      });
    });
  }
}
