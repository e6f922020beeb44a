import { distanceBetween, type Point } from '../world/geometry.ts';

const MAX_POSES = 20_000;

/** Where the robot has lately reported itself, for drawings. Nothing is decided on it, and it is not stored. */
export class PoseTrail {
  readonly #spacing: number;
  // As objects, a thousand robots' trails would be tens of millions for the garbage collector to visit.
  readonly #xs: number[] = [];
  readonly #ys: number[] = [];
  readonly #frames: Point['frame'][] = [];
  #last: Point | undefined;
  #forgotten = 0;

  /** A pose is kept once it is `spacing` metres from the last one. */
  constructor(spacing: number) {
    this.#spacing = spacing;
  }

  add(pose: Point): void {
    const last = this.#last;
    if (last && distanceBetween(last, pose) <= this.#spacing) return;
    this.#last = pose;
    this.#xs.push(pose.x);
    this.#ys.push(pose.y);
    const before = this.#frames.at(-1);
    if (this.#frames.push(before === pose.frame ? before : pose.frame) <= MAX_POSES) return;
    for (const list of [this.#xs, this.#ys, this.#frames]) list.splice(0, MAX_POSES / 2);
    this.#forgotten += MAX_POSES / 2;
  }

  /** The positions from a number on, and the number to ask from next time. */
  since(first = 0): { readonly poses: readonly Point[]; readonly next: number } {
    const from = Math.max(0, first - this.#forgotten);
    const poses = this.#frames
      .slice(from)
      .map((frame, at) => ({ x: this.#xs[from + at] as number, y: this.#ys[from + at] as number, frame }));
    return { poses, next: this.#forgotten + this.#frames.length };
  }
}
