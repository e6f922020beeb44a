import { ROS_ACTIONS } from '../protocols/ros/behaviours.ts';
import type { Mapping } from '../protocols/ros/mapping.ts';
import { mappingsOf } from '../protocols/ros/mappings.ts';
import type { Message } from '../protocols/ros/message.ts';
import { type RosSettings, TYPES } from '../protocols/ros/settings.ts';
import { telemetryOf } from '../protocols/ros/telemetry.ts';
import { type Action, type FilledAction, isStop } from '../world/action.ts';
import { type ActionType, type Args, BUILT_IN_ACTIONS } from '../world/action-types.ts';
import { behaviourAsDrive } from '../world/behaviours.ts';
import type { State } from '../world/state.ts';
import { pictureOf } from './picture.ts';
import type { Transition, World } from './world.ts';

const FOR_EVER = 86_400;
const MOTION = 0;

interface Task {
  readonly mapping: Mapping;
  readonly done: (transition: Pick<Transition, 'outcome' | 'detail'>) => void;
}

/** A simulated robot that takes commands as a ROS 2 robot with Nav2 does. Nothing checks them. */
export class RosRobot {
  readonly world: World;
  readonly settings: RosSettings;
  readonly mappings: readonly Mapping[];
  /** As Nav2 has it: 0 is no limit. */
  speedLimit = 0;
  readonly #tasks = new Map<number, Task>();
  #lastId = MOTION;
  #inView = '';

  constructor(world: World, settings: RosSettings) {
    this.world = world;
    this.settings = settings;
    this.mappings = mappingsOf(settings, { actions: { ...ROS_ACTIONS, ...world.scene.site.actions } });
  }

  /** Throws `Misfit`. Like many bases, this one keeps its last velocity until it gets another. */
  command(mapping: Mapping, message: unknown, done: Task['done'] = () => {}): void {
    const action = mapping.read(message);
    const isNavigating = this.#tasks.get(MOTION)?.mapping.action !== 'drive';
    if (action.action === 'stop') this.cancel(() => true);
    // A zero on the velocity topic does not cancel a goal.
    else if (isStop(action)) this.cancel((_, id) => id === MOTION && !isNavigating);
    else {
      const type =
        this.world.scene.site.actions[action.action] ?? (ROS_ACTIONS as Record<string, ActionType>)[action.action];
      const id = type?.motion ? MOTION : ++this.#lastId;
      if (action.action !== 'drive' || isNavigating) this.cancel((_, other) => other === id);
      this.#tasks.set(id, { mapping, done });
      this.world.begin(id, this.#bodily(action, type as ActionType));
      return;
    }
    done({ outcome: 'succeeded' });
  }

  /** Returns how many tasks it ended. */
  cancel(isMeant: (mapping: Mapping, id: number) => boolean): number {
    const meant = [...this.#tasks].filter(([id, { mapping }]) => isMeant(mapping, id));
    for (const [id, { done }] of meant) {
      this.#tasks.delete(id);
      this.world.stop(id);
      done({ outcome: 'stopped' });
    }
    return meant.length;
  }

  /** Lets one tick pass. Returns the actions that ended, as calls to make once the new state has been published. */
  tick(): (() => void)[] {
    const ended = this.world.tick();
    this.#inView = this.world.observe().at(-1)?.text ?? this.#inView;
    return ended.map((transition) => {
      const task = this.#tasks.get(transition.id);
      this.#tasks.delete(transition.id);
      return () => task?.done(transition);
    });
  }

  /** What each topic carries now. A picture is drawn only if it is wanted. */
  messages(isWanted: (topic: string) => boolean): Map<string, Message> {
    const report = Object.entries(this.world.report()).filter(([, value]) => value !== null);
    const state = Object.fromEntries(report) as State;
    const messages = telemetryOf(state, this.settings, Date.now());
    for (const { name, type, source } of this.settings.sensors) {
      if (source && this.#inView) messages.set(name, { data: this.#inView });
      else if (type === TYPES.image && isWanted(name)) messages.set(name, pictureOf(this.world));
    }
    return messages;
  }

  #bodily(action: Action, type: ActionType): Action | FilledAction {
    const held = action.action === 'drive' ? { ...action.args, seconds: FOR_EVER } : behaviourAsDrive(action);
    if (held) return { action: 'drive', args: held, type: { ...BUILT_IN_ACTIONS.drive, args: {} }, targets: [] };
    if (action.action === 'grip') return { action: 'grip', args: action.args as Args, type, targets: [] };
    const isLimited = action.action === 'navigate' && this.speedLimit > 0;
    return isLimited ? { ...action, args: { speed: this.speedLimit, ...action.args } } : action;
  }
}
