import type { FilledAction } from '../../world/action.ts';
import { type ActionType, DEFAULT_TIMEOUT } from '../../world/action-types.ts';
import { hasOnly, type Mapping } from './mapping.ts';
import { type Message, Misfit, numberIn, pick } from './message.ts';

const MINUTE = 60_000;
const straight: ActionType = {
  args: { distance: { type: 'number', min: 0 }, speed: { type: 'number', min: 0 } },
  motion: true,
  timeout: 5 * MINUTE,
};

/**
 * The action types that a site declares in order to use Nav2's behaviours and a gripper. The behaviours are not
 * turned into `drive`, which would lose Nav2's collision checks.
 */
export const ROS_ACTIONS = {
  back_up: straight,
  drive_on_heading: straight,
  spin: { args: { angle: { type: 'number' } }, motion: true, timeout: 5 * MINUTE },
  grip: { args: { position: { type: 'number' }, force: { type: 'number', optional: true, min: 0 } } },
} as const satisfies Record<string, ActionType>;

const DURATION = 'builtin_interfaces/Duration';

/** Nav2 gives up before the gate does, so that the outcome is known. */
function allowanceOf({ type }: FilledAction): Message {
  return { sec: Math.max(1, Math.floor((0.9 * (type.timeout ?? DEFAULT_TIMEOUT)) / 1000)), nanosec: 0 };
}

export function straightLine(name: string, action: 'back_up' | 'drive_on_heading'): Mapping {
  const isBack = action === 'back_up';
  return {
    kind: 'action',
    name,
    type: `nav2_msgs/action/${isBack ? 'BackUp' : 'DriveOnHeading'}`,
    action,
    fields: { target: 'geometry_msgs/Point', speed: 'float', time_allowance: DURATION },
    read(message) {
      const found = pick(message, ['target.x', 'speed', 'time_allowance']);
      const [distance, speed] = [numberIn(found, 'target.x'), numberIn(found, 'speed')];
      if (distance === 0 || speed === 0) throw new Misfit('target.x and speed must be given');
      // BackUp goes backwards whatever the signs are. DriveOnHeading does if both are negative.
      if (!isBack && distance > 0 !== speed > 0) throw new Misfit('target.x and speed must have the same sign');
      const args = { distance: Math.abs(distance), speed: Math.abs(speed) };
      return { action: distance < 0 ? 'back_up' : action, args };
    },
    write(filled) {
      if (!hasOnly(filled, ['distance', 'speed'])) return undefined;
      const { distance, speed } = filled.args as { distance: number; speed: number };
      if (!(distance > 0 && speed > 0)) throw new Misfit('distance and speed must be above 0');
      return { target: { x: distance, y: 0, z: 0 }, speed, time_allowance: allowanceOf(filled) };
    },
  };
}

export function spin(name: string): Mapping {
  return {
    kind: 'action',
    name,
    type: 'nav2_msgs/action/Spin',
    action: 'spin',
    fields: { target_yaw: 'float', time_allowance: DURATION },
    read: (message) => ({
      action: 'spin',
      args: { angle: numberIn(pick(message, ['target_yaw', 'time_allowance']), 'target_yaw') },
    }),
    write: (filled) =>
      hasOnly(filled, ['angle']) ? { target_yaw: filled.args.angle, time_allowance: allowanceOf(filled) } : undefined,
  };
}

/** Grippers take an effort of 0 or less for no limit. From a planner that leaves the force to the gate. */
export function gripper(name: string): Mapping {
  return {
    kind: 'action',
    name,
    type: 'control_msgs/action/GripperCommand',
    action: 'grip',
    fields: { 'command.position': 'double', 'command.max_effort': 'double' },
    read(message) {
      const found = pick(message, ['command.position', 'command.max_effort']);
      if (found['command.position'] === undefined) throw new Misfit('command.position is missing');
      const [position, force] = [numberIn(found, 'command.position'), numberIn(found, 'command.max_effort')];
      return { action: 'grip', args: force > 0 ? { position, force } : { position } };
    },
    write(filled) {
      if (!hasOnly(filled, ['position', 'force'])) return undefined;
      const { position, force } = filled.args as { position: number; force?: number };
      if (force !== undefined && !(force > 0)) throw new Misfit('a gripper takes a force of 0 for no limit');
      return { command: { position, max_effort: force ?? 0 } };
    },
  };
}
