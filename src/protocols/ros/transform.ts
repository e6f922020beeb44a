import type { Point } from '../../world/geometry.ts';
import { valueAt } from './message.ts';

type Vector = readonly [x: number, y: number, z: number];
type Quaternion = readonly [x: number, y: number, z: number, w: number];

/** Where one frame lies in another. */
export interface Transform {
  readonly shift: Vector;
  readonly turn: Quaternion;
}

export const IDENTITY: Transform = { shift: [0, 0, 0], turn: [0, 0, 0, 1] };

/** Reads a Pose or a Transform. rosbridge writes NaN as null, and a filter that has diverged sends NaN. */
export function transformIn(message: unknown): Transform | undefined {
  const position = valueAt(message, 'position') ?? valueAt(message, 'translation');
  const rotation = valueAt(message, 'orientation') ?? valueAt(message, 'rotation');
  const shift = [...'xyz'].map((axis) => valueAt(position, axis) as number);
  const turn = [...'xyzw'].map((axis) => valueAt(rotation, axis) as number);
  const length = Math.hypot(...turn);
  if (![...shift, ...turn].every(Number.isFinite) || length === 0) return undefined;
  return { shift: shift as unknown as Vector, turn: turn.map((part) => part / length) as unknown as Quaternion };
}

function multiply([ax, ay, az, aw]: Quaternion, [bx, by, bz, bw]: Quaternion): Quaternion {
  return [
    aw * bx + ax * bw + ay * bz - az * by,
    aw * by - ax * bz + ay * bw + az * bx,
    aw * bz + ax * by - ay * bx + az * bw,
    aw * bw - ax * bx - ay * by - az * bz,
  ];
}

const conjugate = ([x, y, z, w]: Quaternion): Quaternion => [-x, -y, -z, w];

function rotate(turn: Quaternion, vector: Vector): Quaternion {
  return multiply(multiply(turn, [...vector, 0]), conjugate(turn));
}

export function compose(outer: Transform, inner: Transform): Transform {
  const [x, y, z] = rotate(outer.turn, inner.shift);
  const { shift } = outer;
  return { shift: [shift[0] + x, shift[1] + y, shift[2] + z], turn: multiply(outer.turn, inner.turn) };
}

export function invert({ shift, turn }: Transform): Transform {
  const [x, y, z] = rotate(conjugate(turn), shift);
  return { shift: [-x, -y, -z], turn: conjugate(turn) };
}

/** The position and heading on the floor. */
export function flatten({ shift: [east, north], turn: [x, y, z, w] }: Transform): Point {
  return { x: east, y: north, yaw: Math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z)) };
}
