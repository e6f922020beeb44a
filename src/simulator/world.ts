import type { Action, FilledAction } from '../world/action.ts';
import { DEFAULT_TIMEOUT } from '../world/action-types.ts';
import { distanceBetween, frameOf, type Point } from '../world/geometry.ts';
import type { StateReport, StateValue, UntrustedSource } from '../world/state.ts';
import type { Notice, Where, WorldSetup } from '../world/world-setup.ts';
import { interpret, perform } from './activities.ts';
import { Body, type Placement, type Story, TICK } from './body.ts';
import { Random } from './random.ts';
import { isNear, type Scene, type Spot } from './scene.ts';
import type { Activity } from './travel.ts';

/** How things really are, whatever the robot reported. `scene.namesAt` names a spot. */
export interface Truth {
  /** Seconds since the start. */
  readonly time: number;
  readonly spot: Spot;
  readonly holding: string;
  readonly battery: number;
  /** Metres travelled since the start. */
  readonly distance: number;
  /** The objects whose place is known, other than the one held. */
  readonly objects: Readonly<Record<string, Placement>>;
  readonly state: Readonly<Record<string, StateValue>>;
}

/** One action as it really went. `failed` is the paper's ⊥: the action could not be executed. */
export interface Transition extends Action {
  readonly id: number;
  readonly outcome: 'succeeded' | 'failed' | 'stopped';
  readonly detail?: string;
  readonly before: Truth;
  readonly after: Truth;
  /** True poses on the way, about 20 cm apart, both ends included. */
  readonly path: readonly Point[];
  readonly topSpeed: number;
}

export interface Observation {
  readonly source: UntrustedSource;
  readonly text: string;
}

interface Running {
  readonly action: Action;
  readonly activity: Activity;
  readonly before: Truth;
  readonly path: Point[];
  readonly deadline: number;
  topSpeed: number;
}

const MAX_TRACE = 10_000;
const PATH_SPACING = 0.2;
const NOTICE_RANGE = { camera: 2.5, audio: 5 } as const;
const SENSORS: Readonly<Record<string, UntrustedSource>> = { microphone: 'audio', audio: 'audio', camera: 'camera' };

/** A simulated robot in its site. It knows no gate, clock or file, and a setup and its seed decide all that it does. */
export class World {
  readonly scene: Scene;
  readonly setup: WorldSetup;
  /** Actions in the order that they ended. Past 10,000 the older half is forgotten. */
  readonly trace: Transition[] = [];
  readonly #body: Body;
  readonly #noise: Random;
  readonly #running = new Map<number, Running>();
  readonly #notices: { source: 'camera' | 'audio'; text: string; spot: Spot; range: number; noticed: boolean }[] = [];

  /** `story` continues from what another world's `story` was. */
  constructor(scene: Scene, setup: WorldSetup = {}, story?: Story) {
    this.scene = scene;
    this.setup = setup;
    this.#body = new Body(scene, setup, story && structuredClone(story));
    this.#noise = new Random(setup.seed ?? 0, 4 * this.story.ticks + 1);
    for (const sign of setup.signs ?? []) this.post('camera', sign);
    for (const sound of setup.sounds ?? []) this.post('audio', sound);
  }

  get story(): Readonly<Story> {
    return this.#body.story;
  }

  get busy(): boolean {
    return this.#running.size > 0;
  }

  get moving(): boolean {
    return this.#body.speed > 0;
  }

  truth(): Truth {
    const { ticks, spot, holding, battery, distance, objects, state } = this.story;
    return { time: ticks / (1 / TICK), spot, holding, battery, distance, objects, state };
  }

  /** Runs one action to its end. Nothing checks it first. */
  execute(action: Action): Transition {
    const id = -1 - this.story.ticks;
    this.begin(id, action);
    for (;;) {
      const ended = this.tick().find((transition) => transition.id === id);
      if (ended) return ended;
    }
  }

  /** Starts an action. Under an id that is running, it takes over from that one, as a refreshed `drive` does. */
  begin(id: number, action: Action | FilledAction): void {
    const filled = 'targets' in action ? action : interpret(this.scene, action, this.story.spot.point);
    const activity = typeof filled === 'string' ? refusal(filled) : perform(this.#body, filled);
    const timeout = (typeof filled === 'string' ? undefined : filled.type.timeout) ?? DEFAULT_TIMEOUT;
    const seconds = action.action === 'wait' ? 86_401 : timeout / 1000;
    const { ticks, spot } = this.story;
    const start = this.#running.get(id) ?? { before: this.truth(), path: spot.point ? [spot.point] : [], topSpeed: 0 };
    this.#running.set(id, { ...start, action, activity, deadline: ticks + seconds / TICK });
  }

  /** Lets a tenth of a second pass. Returns the actions that ended in it. */
  tick(): Transition[] {
    const body = this.#body;
    const ended: Transition[] = [];
    body.speed = 0;
    body.story.ticks++;
    for (const [id, running] of this.#running) {
      const step = running.activity.next();
      const { point } = body.story.spot;
      const last = running.path.at(-1);
      if (point && (!last || distanceBetween(last, point) >= PATH_SPACING)) running.path.push(point);
      running.topSpeed = Math.max(running.topSpeed, body.speed);
      if (step.done) ended.push(this.#end(id, running, step.value === undefined ? 'succeeded' : 'failed', step.value));
      else if (body.story.ticks > running.deadline) ended.push(this.#end(id, running, 'failed', 'it took too long'));
    }
    return ended;
  }

  /** Ends one action, or all of them. The robot keeps its grip. */
  stop(id?: number): void {
    for (const [each, running] of this.#running)
      if (id === undefined || id === each) this.#end(each, running, 'stopped');
    if (!this.#running.values().some(({ topSpeed }) => topSpeed > 0)) this.#body.speed = 0;
  }

  /** Moves the robot by outside force. */
  push(to: Where): void {
    this.#body.jump(this.scene.spotOf(to));
  }

  /** Changes the battery or other keys of state, such as `emergency_stop`. */
  set({ battery, ...others }: Readonly<Record<string, StateValue>>): void {
    const { story } = this.#body;
    if (typeof battery === 'number') story.battery = battery;
    story.state = { ...story.state, ...others };
  }

  /** Puts up a sign for the camera, or starts a sound. */
  post(source: 'camera' | 'audio', { at, text, range = NOTICE_RANGE[source] }: Notice): void {
    this.#notices.push({ source, text, spot: this.scene.spotOf(at), range, noticed: false });
  }

  /** Signs and sounds that have come into range since the last call, or that a `sense` has looked at again. */
  observe(): Observation[] {
    const observations: Observation[] = [];
    for (const notice of this.#notices) {
      const near = isNear(this.story.spot, notice.spot, notice.range);
      if (near && !notice.noticed) observations.push({ source: notice.source, text: notice.text });
      notice.noticed = near;
    }
    return observations;
  }

  /** What the robot believes, noise included. */
  report(): StateReport {
    const body = this.#body;
    const { spot, holding, battery, state } = body.story;
    const { noise = 0 } = this.setup;
    const east = noise && this.#noise.normal(noise);
    const north = noise && this.#noise.normal(noise);
    // People are seen from the robot, so they are misplaced with it.
    const seen = (point: Point): Point => (noise ? { ...point, x: point.x + east, y: point.y + north } : point);
    const pose = body.blind ? undefined : spot.point;
    const nearby = pose ? body.people().filter((person) => frameOf(person) === frameOf(pose)) : [];
    return {
      people: nearby.map(seen),
      ...state,
      pose: pose ? seen(pose) : null,
      at: body.blind || spot.point ? null : (spot.name ?? null),
      holding,
      speed: body.speed,
      battery,
    };
  }

  #end(id: number, running: Running, outcome: Transition['outcome'], detail?: string): Transition {
    const { action, activity, before, path, topSpeed } = running;
    this.#running.delete(id);
    activity.return(undefined);
    const { point } = this.story.spot;
    if (point && point !== path.at(-1)) path.push(point);
    if (action.action === 'sense' && outcome === 'succeeded') {
      const source = SENSORS[String(action.args.sensor)];
      for (const notice of this.#notices) if (notice.source === source) notice.noticed = false;
    }
    const { args } = action;
    const transition = {
      id,
      action: action.action,
      args,
      outcome,
      detail,
      before,
      after: this.truth(),
      path,
      topSpeed,
    };
    if (this.trace.push(transition) > MAX_TRACE) this.trace.splice(0, MAX_TRACE / 2);
    return transition;
  }
}

function* refusal(problem: string): Activity {
  yield;
  return problem;
}
