import { setTimeout as sleep } from 'node:timers/promises';
import type { Abilities, Command, Driver, ReportedOutcome, RobotLink } from '../../gate/driver.ts';
import type { Frame } from '../../protocols/ros/frames.ts';
import type { Mapping } from '../../protocols/ros/mapping.ts';
import { mappingsOf } from '../../protocols/ros/mappings.ts';
import { type Message, Misfit } from '../../protocols/ros/message.ts';
import type { Channel } from '../../protocols/ros/names.ts';
import { speedLimitMessage } from '../../protocols/ros/navigation.ts';
import type { Topics } from '../../protocols/ros/publication.ts';
import { DEFAULT_DISTRO, type RosSettings } from '../../protocols/ros/settings.ts';
import { velocityOf } from '../../world/action.ts';
import type { Site } from '../../world/site.ts';
import { abilitiesOf } from './abilities.ts';
import { Base } from './base.ts';
import { Errand } from './errand.ts';
import { Feeds } from './feeds.ts';
import { Session } from './session.ts';
import { StateReader } from './state-reader.ts';
import { StopLine } from './stop-line.ts';
import { within } from './waiting.ts';

/** Milliseconds. */
const RECONNECT = 250;
const STARTING = 4000;
const CLOSING = 5000;
const SENSING = 5000;
const HASTE = 50;

export interface RosbridgeOptions {
  readonly url: string;
  readonly settings: RosSettings;
  readonly site: Site;
  /** Hears when the robot is lost or found, and of reports that make no sense. */
  readonly warn?: (text: string) => void;
}

/** A ROS 2 robot behind the gate, reached through rosbridge. */
export class RosbridgeDriver implements Driver, Topics {
  readonly abilities: Abilities;
  readonly settings: RosSettings;
  readonly #options: RosbridgeOptions;
  readonly #mappings: readonly Mapping[];
  readonly #stops: StopLine;
  readonly #base: Base;
  readonly #feeds: Feeds;
  readonly #errands = new Map<number, Errand>();
  /** What ends each `sense` that waits for a message. */
  readonly #senses = new Map<number, () => void>();
  readonly #warned = new Set<string>();
  #link: RobotLink | undefined;
  /** Only while it is ready. */
  #session: Session | undefined;
  #attempt: Session | undefined;
  #retry: NodeJS.Timeout | undefined;
  #hasSetLimit = false;
  #lastBegun = -Infinity;

  constructor(options: RosbridgeOptions) {
    const { url, settings, site } = options;
    this.#options = options;
    this.settings = settings;
    this.#mappings = mappingsOf(settings, site);
    this.abilities = abilitiesOf(settings, this.#mappings, site);
    this.#stops = new StopLine(url);
    this.#base = new Base(settings, this.#mappings, this.#stops);
    this.#feeds = new Feeds(url);
  }

  get distro(): string {
    return this.#session?.distro ?? this.settings.distro ?? DEFAULT_DISTRO;
  }

  get session(): Session | undefined {
    return this.#session;
  }

  /** Waits a little for the robot and its pose, so that a first action is not denied for want of them. */
  async start(link: RobotLink): Promise<void> {
    const located = Promise.withResolvers<void>();
    this.#link = {
      ...link,
      state(report) {
        link.state(report);
        if (report.pose) located.resolve();
      },
    };
    const ready = this.#connect(this.#link);
    const needsPose = this.abilities.reports.includes('pose');
    await within(
      STARTING,
      ready.then((isReady) => (isReady && needsPose ? located.promise : undefined)),
    );
  }

  send(command: Command): void {
    const { id, action, replaces } = command;
    const session = this.#session;
    if (replaces !== undefined) this.cancel(replaces);
    if (action === 'wait') return;
    try {
      if (!session) this.#report(id, 'halted', 'The robot is not connected: nothing was sent.');
      else if (action === 'sense') this.#sense(command);
      else this.#dispatch(command, session);
    } catch (error) {
      if (!(error instanceof Misfit)) throw error;
      this.#report(id, 'failed', `Nothing was sent: ${error.message}.`);
    }
  }

  cancel(id: number): void {
    this.#senses.get(id)?.();
    this.#errands.get(id)?.recall();
    if (this.#base.holder === id) this.#base.rest();
  }

  /** If the robot is out of reach, it is stopped when it is back. */
  stop(): void {
    this.#endAll((errand) => errand.recall());
  }

  watch(topic: Channel, listener: (frame: Buffer) => void): () => void {
    const isSensor = this.settings.sensors.some(({ name }) => name === topic.name);
    return this.#feeds.watch(topic, listener, isSensor);
  }

  /** Rejects if the robot could not be told to stop. */
  async close(): Promise<void> {
    if (!this.#link) return;
    this.#link = undefined;
    clearTimeout(this.#retry);
    this.#feeds.close();
    this.#base.forget();
    this.stop();
    const endings = [...this.#errands.values()].map(({ ended }) => ended);
    const hasLeft = await within(
      CLOSING,
      Promise.all(endings).then(() => this.#base.settle()),
    );
    this.#stops.close();
    this.#attempt?.close();
    if (hasLeft) return;
    const problem = `rosbridge at ${this.#address} did not answer, so the robot may not have been told to stop.`;
    this.#warn(problem);
    throw new Error(problem);
  }

  /** Without any password that the URL holds. */
  get #address(): string {
    return new URL(this.#options.url).host;
  }

  async #connect(link: RobotLink): Promise<boolean> {
    const { url, settings, site } = this.#options;
    const reader = new StateReader(settings, site.tolerance.stale, link, (text) => this.#warn(text));
    const session = new Session(url, settings, this.#mappings, reader);
    this.#attempt = session;
    void session.ended.then((trouble) => this.#lose(trouble));
    // Whatever ran while the robot was out of reach is ended first, and none of it is sent again.
    if ((await session.commands.opened) && this.#link) this.#base.connect(session);
    if (!(await session.ready)) return false;
    this.#session = session;
    if (this.#warned.size > 0) this.#options.warn?.(`The robot at ${this.#address} is connected.`);
    this.#warned.clear();
    return true;
  }

  #lose(trouble: string): void {
    const link = this.#link;
    const { holder } = this.#base;
    const wasReady = this.#session !== undefined;
    this.#session = undefined;
    if (!link) return;
    this.#warn(`rosbridge at ${this.#address} is out of reach (${trouble}). The gate keeps trying.`);
    this.#retry = setTimeout(() => void this.#connect(link), RECONNECT);
    if (!wasReady) return;
    for (const id of this.#senses.keys()) this.#report(id, 'halted', 'The connection to the robot was lost.');
    if (holder !== undefined) this.#report(holder, 'unknown', 'The connection was lost while the robot drove.');
    this.#endAll((errand) => errand.abandon());
  }

  #endAll(end: (errand: Errand) => void): void {
    this.#base.rest();
    this.#errands.forEach(end);
    for (const endSense of this.#senses.values()) endSense();
    this.#base.sweep();
  }

  #dispatch(command: Command, session: Session): void {
    const { id, action, args } = command;
    const candidates = this.#mappings.filter((mapping) => mapping.action === action);
    const situation = { distro: session.distro, pose: session.reader.locator.pose(performance.now()) };
    for (const mapping of candidates) {
      const isBase = mapping.name === this.settings.names.cmd_vel;
      const message = isBase ? {} : mapping.write(command, situation);
      if (!message) continue;
      if (isBase) this.#base.hold(id, velocityOf(args));
      else if (!this.#errands.get(id)?.refresh(message)) this.#begin(command, mapping, message, session);
      return;
    }
    const what = candidates.length > 0 ? `every argument of this ${action}` : action;
    throw new Misfit(`no topic, service or action is mapped to ${what}`);
  }

  #begin(command: Command, mapping: Mapping, message: Message, { commands }: Session): void {
    const { id, type } = command;
    this.#base.release();
    const ending = [...this.#errands.values()].flatMap(({ isEnding, ended }) => (isEnding ? ended : []));
    // Each connection costs rosbridge a thread, so goals that replace each other in a flood never get as far as one.
    const isHasty = mapping.kind !== 'topic' && performance.now() < this.#lastBegun + HASTE;
    this.#lastBegun = performance.now();
    const errand = new Errand({
      ...{ mapping, message, commands, url: this.#options.url, stops: this.#stops },
      preface: this.#speedLimitFor(command),
      lasts: type.motion === true,
      after: Promise.all([this.#base.swept, ...ending, isHasty && sleep(HASTE)]),
      report: (outcome, detail) => this.#report(id, outcome, detail),
      halt: (cause) => this.#link?.halt(cause),
    });
    this.#errands.set(id, errand);
    void errand.ended.then(() => this.#errands.get(id) === errand && this.#errands.delete(id));
  }

  /** A limit stands until the next, so one that the gate set is lifted for a trip that has none. */
  #speedLimitFor({ action, args }: Command): Frame[] {
    const { speed_limit: topic } = this.settings.names;
    if (action !== 'navigate' || !topic || (args.speed === undefined && !this.#hasSetLimit)) return [];
    const msg = speedLimitMessage(args.speed as number | undefined);
    this.#hasSetLimit = true;
    return [{ op: 'publish', topic, msg }];
  }

  /** It succeeds with the sensor's next message. */
  #sense({ id, args }: Command): void {
    const topics = this.settings.sensors.filter(({ sensor }) => sensor === args.sensor);
    if (topics.length === 0) throw new Misfit(`no topic is mapped to the sensor ${args.sensor}`);
    const finish = (outcome: ReportedOutcome, detail?: string): void => {
      this.cancel(id);
      this.#report(id, outcome, detail);
    };
    const watches = topics.map((topic) => this.watch(topic, () => finish('succeeded')));
    const timer = setTimeout(finish, SENSING, 'failed', `The sensor ${args.sensor} sent nothing.`);
    this.#senses.set(id, () => {
      this.#senses.delete(id);
      clearTimeout(timer);
      for (const end of watches) end();
    });
  }

  /** Never from inside one of the gate's own calls. */
  #report(id: number, outcome: ReportedOutcome, detail?: string): void {
    queueMicrotask(() => this.#link?.outcome(id, outcome, detail));
  }

  #warn(text: string): void {
    if (!this.#warned.has(text)) this.#options.warn?.(text);
    this.#warned.add(text);
  }
}
