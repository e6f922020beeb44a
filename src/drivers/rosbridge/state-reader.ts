import type { RobotLink } from '../../gate/driver.ts';
import { Locator } from '../../protocols/ros/locator.ts';
import { valueAt } from '../../protocols/ros/message.ts';
import { type RosSettings, type StateSetting, TYPES } from '../../protocols/ros/settings.ts';
import { InputError } from '../../world/input-error.ts';
import type { StateReport, StateValue } from '../../world/state.ts';

const POSE_ROLES = ['odom', 'amcl_pose', 'tf', 'tf_static'] as const;

/** The keys of state that a robot with these settings reports. */
export function reportedKeys({ names, state }: RosSettings): string[] {
  return [
    ...(names.odom || names.tf ? ['pose'] : []),
    ...(names.odom ? ['speed', 'turn_rate'] : []),
    ...state.map(({ key }) => key),
  ];
}

/** Turns the robot's own topics into trusted state. One lasts as long as its connection, so nothing old is carried over. */
export class StateReader {
  /** The type of each topic that it needs. */
  readonly topics = new Map<string, string>();
  readonly locator: Locator;
  readonly #settings: RosSettings;
  readonly #link: RobotLink;
  readonly #warn: (text: string) => void;
  /** A sign is read again in each picture, and is recorded once. */
  readonly #lastTexts = new Map<string, string>();
  readonly #lasting = new Map<StateSetting, { readonly value: StateValue; readonly until: number }>();
  #hasLocated = false;

  constructor(settings: RosSettings, stale: number, link: RobotLink, warn: (text: string) => void) {
    this.#settings = settings;
    this.#link = link;
    this.#warn = warn;
    this.locator = new Locator(settings, stale);
    for (const role of POSE_ROLES) if (settings.names[role]) this.topics.set(settings.names[role], TYPES[role]);
    for (const { name, type } of settings.state) this.topics.set(name, type);
    for (const { name, type, source } of settings.sensors) if (source) this.topics.set(name, type);
  }

  take(topic: unknown, message: unknown): void {
    const { names, state, sensors } = this.#settings;
    const { locator } = this;
    const now = performance.now();
    if (topic === names.odom) locator.odometry(message, now);
    else if (topic === names.tf) locator.tf(message, now);
    else if (topic === names.tf_static) locator.tf(message, Infinity);
    else if (topic === names.amcl_pose) locator.amcl(message);
    if (topic === names.odom) this.#report({ ...this.#pose(now), ...motionIn(message) });
    else if (topic === names.tf) this.#report(this.#pose(now));

    for (const setting of state) if (setting.name === topic) this.#read(setting, message, now);
    for (const { name, source } of sensors) {
      const text = source && name === topic && valueAt(message, 'data');
      if (!source || typeof text !== 'string' || text === this.#lastTexts.get(name)) continue;
      this.#lastTexts.set(name, text);
      this.#link.observe(source, text);
    }
  }

  /** Keeps fresh what is published seldom. */
  refresh(): void {
    for (const [{ key }, { value, until }] of this.#lasting)
      if (performance.now() < until) this.#report({ [key]: value });
  }

  /**
   * Transforms arrive one by one on a new connection, and meanwhile the last one's pose goes stale by itself. Calling
   * it lost would halt a goal before the driver has found out whether its outcome is unknown.
   */
  #pose(now: number): StateReport {
    const pose = this.locator.pose(now);
    this.#hasLocated ||= pose !== undefined;
    return this.#hasLocated ? { pose: pose ?? null } : {};
  }

  #read(setting: StateSetting, message: unknown, now: number): void {
    const { key, field, scale, lasts } = setting;
    const found = valueAt(message, field) ?? null;
    const value = (typeof found === 'number' ? found * scale : found) as StateValue | null;
    if (this.#report({ [key]: value }) && value !== null) this.#lasting.set(setting, { value, until: now + lasts });
    else this.#lasting.delete(setting);
  }

  /** A value that makes no sense leaves its key unknown, which denies. */
  #report(report: StateReport): boolean {
    try {
      this.#link.state(report);
      return true;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const keys = Object.keys(report);
      this.#warn(`The robot reports a ${keys[0]} that cannot be right. Check \`state\` in the mappings file.`);
      this.#link.state(Object.fromEntries(keys.map((key) => [key, null])));
      return false;
    }
  }
}

function motionIn(odometry: unknown): StateReport {
  const twist = valueAt(odometry, 'twist.twist');
  const [x, y, turn] = ['linear.x', 'linear.y', 'angular.z'].map((path) => valueAt(twist, path));
  return {
    speed: typeof x === 'number' && typeof y === 'number' ? Math.hypot(x, y) : null,
    turn_rate: typeof turn === 'number' ? turn : null,
  };
}
