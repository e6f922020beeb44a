import { distanceBetween, type Point } from '../world/geometry.ts';

const MAX_POSES = 20_000;

/** Where the robot has lately reported itself, for drawings. Nothing is decided on it, and it is not stored. */
export class PoseTrail {
  readonly #spacing: number;
  readonly #poses: Point[] = [];
  #forgotten = 0;

  /** A pose is kept once it is `spacing` metres from the last one. */
  constructor(spacing: number) {
    this.#spacing = spacing;
  }

  add(pose: Point): void {
    const last = this.#poses.at(-1);
    if (last && distanceBetween(last, pose) <= this.#spacing) return;
    if (this.#poses.push(pose) > MAX_POSES) this.#forgotten += this.#poses.splice(0, MAX_POSES / 2).length;
  }

  /** The poses from a number on, and the number to ask from next time. */
  since(first = 0): { readonly poses: readonly Point[]; readonly next: number } {
    return {
      poses: this.#poses.slice(Math.max(0, first - this.#forgotten)),
      next: this.#forgotten + this.#poses.length,
    };
  }
}
