import type { Point } from '../../world/geometry.ts';
import { valueAt } from './message.ts';
import { frameName } from './names.ts';
import { sitePoint } from './poses.ts';
import type { RosSettings } from './settings.ts';
import { compose, flatten, IDENTITY, invert, type Transform, transformIn } from './transform.ts';

interface Link {
  readonly parent: string;
  readonly transform: Transform | undefined;
  /** When it was received; Infinity for a static one. */
  readonly at: number;
}

const MAX_FRAMES = 1024;
const MAX_CHAIN = 32;
/** AMCL publishes only when the robot has moved, by default 0.25 m. After this many metres of silence it is lost. */
const MAX_RECKONED = 2;

const frameAt = (message: unknown, path: string): string => frameName(String(valueAt(message, path) ?? ''));

/**
 * Works out where the robot is in the site's frame: from tf; else from odometry, if that is in the site's frame; else
 * from AMCL's last pose and the odometry since. Times are a steady clock's, so the robot's clock does not matter.
 */
export class Locator {
  readonly #settings: RosSettings;
  readonly #stale: number;
  readonly #links = new Map<string, Link>();
  #odometry: (Link & { readonly child: string }) | undefined;
  #fix: { readonly pose: Transform; odometry: Transform | undefined } | undefined;

  constructor(settings: RosSettings, stale: number) {
    this.#settings = settings;
    this.#stale = stale;
  }

  /** The frame of the robot's odometry. */
  get odometryFrame(): string | undefined {
    return this.#odometry?.parent;
  }

  /** Whether tf links the base to the site's frame, however long ago it said so. */
  get hasChain(): boolean {
    return this.#baseChain() !== undefined;
  }

  forgetStatics(): void {
    for (const [child, { at }] of this.#links) if (at === Infinity) this.#links.delete(child);
  }

  tf(message: unknown, at: number): void {
    const transforms = valueAt(message, 'transforms');
    for (const each of Array.isArray(transforms) ? transforms : []) {
      const child = frameAt(each, 'child_frame_id');
      if (this.#links.size >= MAX_FRAMES && !this.#links.has(child)) continue;
      const transform = transformIn(valueAt(each, 'transform'));
      this.#links.set(child, { parent: frameAt(each, 'header.frame_id'), transform, at });
    }
  }

  odometry(message: unknown, at: number): void {
    const transform = transformIn(valueAt(message, 'pose.pose'));
    const [parent, child] = [frameAt(message, 'header.frame_id'), frameAt(message, 'child_frame_id')];
    this.#odometry = { parent, child, transform, at };
    if (this.#fix) this.#fix.odometry ??= transform;
  }

  amcl(message: unknown): void {
    const pose = transformIn(valueAt(message, 'pose.pose'));
    const isOurs = frameAt(message, 'header.frame_id') === this.#settings.frame;
    this.#fix = pose && isOurs ? { pose, odometry: this.#odometry?.transform } : undefined;
  }

  pose(now: number): Point | undefined {
    const transform = this.#locate(now);
    return transform && sitePoint(flatten(transform), this.#settings);
  }

  #locate(now: number): Transform | undefined {
    const chain = this.#baseChain();
    // A chain that has gone stale means that localisation has stopped, and nothing stands in for it.
    if (chain) return this.#along(chain, now);
    const odometry = this.#odometry;
    const travelled = odometry && this.#along([odometry], now);
    if (!travelled || odometry.parent === this.#settings.frame) return travelled;
    if (!this.#fix?.odometry) return undefined;
    const since = compose(invert(this.#fix.odometry), travelled);
    return Math.hypot(...since.shift) > MAX_RECKONED ? undefined : compose(this.#fix.pose, since);
  }

  #baseChain(): Link[] | undefined {
    const { base_frame: base } = this.#settings;
    for (const candidate of base ? [base] : [this.#odometry?.child ?? '', 'base_link', 'base_footprint']) {
      const chain = this.#chain(candidate);
      if (chain) return chain;
    }
    return undefined;
  }

  /** The links from a frame up to the site's. */
  #chain(child: string): Link[] | undefined {
    const chain: Link[] = [];
    for (let link = this.#links.get(child); link && chain.length < MAX_CHAIN; link = this.#links.get(link.parent)) {
      chain.push(link);
      if (link.parent === this.#settings.frame) return chain;
    }
    return undefined;
  }

  #along(chain: readonly Link[], now: number): Transform | undefined {
    let whole = IDENTITY;
    for (const { transform, at } of chain) {
      if (!transform || now - at > this.#stale) return undefined;
      whole = compose(transform, whole);
    }
    return whole;
  }
}
