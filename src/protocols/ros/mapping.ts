import { isDeepStrictEqual } from 'node:util';
import type { Action, FilledAction } from '../../world/action.ts';
import type { ActionType, ArgKind } from '../../world/action-types.ts';
import type { Point } from '../../world/geometry.ts';
import { own } from '../../world/names.ts';
import { build, type Message, pick } from './message.ts';
import type { Channel } from './names.ts';
import { type Frames, readPose, readPoses, writePoses } from './poses.ts';
import type { CommandSetting, FixedMessage } from './settings.ts';

/** What a message for the robot depends on, beside the action. */
export interface Situation {
  readonly distro: string;
  readonly pose?: Point;
}

/** Turns a planner's message into an action, and a checked action into a new message. Both throw `Misfit`. */
export interface Mapping extends Channel {
  readonly action: string;
  /** Another type that a planner may use on this channel. */
  readonly otherType?: string;
  /** The ROS type of each field that a planner may set. */
  readonly fields: Readonly<Record<string, string>>;
  /** What ends it, where cancelling a goal does not. */
  readonly stop?: FixedMessage;
  read(message: unknown): Action;
  /** Nothing if this channel cannot carry all of the action. */
  write(action: FilledAction, situation: Situation): Message | undefined;
}

const FIELD_TYPES: Partial<Record<ArgKind, string>> = {
  number: 'double',
  boolean: 'boolean',
  place: 'geometry_msgs/PoseStamped',
  route: 'geometry_msgs/PoseStamped[]',
};

/** Nav2 gets the speed as a limit, apart from the goal. The gate itself times a drive. */
const KEPT_APART = { navigate: 'speed', drive: 'seconds' };

/** Whether the action has only these arguments, apart from those at their default. */
export function hasOnly({ action, args, type }: FilledAction, carried: readonly string[]): boolean {
  return Object.entries(args).every(
    ([name, value]) =>
      carried.includes(name) || own(KEPT_APART, action) === name || isDeepStrictEqual(value, type.args[name]?.default),
  );
}

/** A mapping in which each field carries one argument. A place is a PoseStamped, and a route a list of them. */
export function fieldMapping(setting: CommandSetting, type: ActionType, frames: Frames): Mapping {
  const { action, fixed } = setting;
  const fields = Object.entries(setting.fields).map(([path, arg]) => ({ path, arg, kind: type.args[arg]?.type }));
  const paths = fields.map(({ path }) => path);
  return {
    ...setting,
    fields: Object.fromEntries(fields.map(({ path, kind = 'text' }) => [path, FIELD_TYPES[kind] ?? 'string'])),
    read(message) {
      const found = pick(message, paths, fixed);
      const args: Message = {};
      for (const { path, arg, kind } of fields) {
        const value = found[path];
        if (value === undefined) continue;
        if (kind === 'place') args[arg] = readPose(value, frames, path);
        else args[arg] = kind === 'route' ? readPoses(value, frames, path) : value;
      }
      return { action, args };
    },
    write(filled, { pose }) {
      if (!hasOnly(filled, Object.values(setting.fields))) return undefined;
      const values = { ...fixed };
      for (const { path, arg, kind } of fields) {
        if (filled.args[arg] === undefined) continue;
        const targets = filled.targets.filter((target) => target.arg === arg);
        const poses = writePoses(targets, frames, pose);
        values[path] = kind === 'route' ? poses : (poses[0] ?? filled.args[arg]);
      }
      return build(values);
    },
  };
}
