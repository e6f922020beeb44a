import type { Action, FilledAction } from '../../world/action.ts';
import { quote } from '../../world/names.ts';
import { isObject } from '../../world/strict-json.ts';
import { hasOnly, type Mapping } from './mapping.ts';
import { type Message, Misfit, pick, valueAt } from './message.ts';
import { CANCEL, CANCEL_TYPE } from './names.ts';
import { type Frames, readPose, readPoses, writePoses } from './poses.ts';
import { isKiltedOrLater, type RosSettings, STANDARD_NAMES, TYPES } from './settings.ts';

const POSE = 'geometry_msgs/PoseStamped';

const isDirect = (action: FilledAction): boolean => hasOnly(action, ['to']);
const isRoute = (action: FilledAction): boolean => !isDirect(action) && hasOnly(action, ['to', 'via']);

/** From Kilted, NavigateThroughPoses wraps its list in a nav_msgs/Goals. */
function readRoute(message: unknown, frames: Frames): Action {
  const path = isObject(valueAt(message, 'poses')) ? 'poses.goals' : 'poses';
  const { [path]: list, 'poses.header.frame_id': frame } = pick(message, [path, 'poses.header.frame_id']);
  if (frame && frame !== frames.frame) throw new Misfit(`poses.header.frame_id must be ${quote(frames.frame)}`);
  const via = readPoses(list, frames, path);
  const to = via.pop();
  if (!to) throw new Misfit(`${path} is empty`);
  return { action: 'navigate', args: { to, via } };
}

export function navigateToPose(name: string, frames: Frames): Mapping {
  return {
    kind: 'action',
    name,
    type: 'nav2_msgs/action/NavigateToPose',
    action: 'navigate',
    fields: { pose: POSE },
    read: (message) => ({ action: 'navigate', args: { to: readPose(pick(message, ['pose']).pose, frames, 'pose') } }),
    write: (action, { pose }) => (isDirect(action) ? { pose: writePoses(action.targets, frames, pose)[0] } : undefined),
  };
}

export function followWaypoints(name: string, frames: Frames): Mapping {
  return {
    kind: 'action',
    name,
    type: 'nav2_msgs/action/FollowWaypoints',
    action: 'navigate',
    fields: { poses: `${POSE}[]` },
    read: (message) => readRoute(message, frames),
    write: (action, { pose }) => (isRoute(action) ? { poses: writePoses(action.targets, frames, pose) } : undefined),
  };
}

export function navigateThroughPoses(name: string, frames: Frames): Mapping {
  const waypoints = followWaypoints(name, frames);
  return {
    ...waypoints,
    type: 'nav2_msgs/action/NavigateThroughPoses',
    write(action, situation) {
      const goal = waypoints.write(action, situation);
      if (!goal || !isKiltedOrLater(situation.distro)) return goal;
      return { poses: { header: { frame_id: frames.frame }, goals: goal.poses } };
    },
  };
}

/** Nav2 makes a NavigateToPose goal of it, so that is what has to be cancelled. */
export function goalPose(name: string, settings: RosSettings): Mapping {
  const navigator = settings.names.navigate_to_pose ?? `${settings.namespace}/${STANDARD_NAMES.navigate_to_pose}`;
  return {
    kind: 'topic',
    name,
    type: TYPES.pose,
    action: 'navigate',
    fields: { '': POSE },
    stop: { kind: 'service', name: navigator + CANCEL, type: CANCEL_TYPE, message: {} },
    read: (message) => ({ action: 'navigate', args: { to: readPose(message, settings, '') } }),
    write: (action, { pose }) => (isDirect(action) ? writePoses(action.targets, settings, pose)[0] : undefined),
  };
}

/** To Nav2 a limit of 0 is no limit, so that is what an action with no speed gets, and no other action may. */
export function speedLimitMessage(speed: number | undefined): Message {
  if (speed !== undefined && !(speed > 0)) throw new Misfit('Nav2 takes a speed of 0 for no limit');
  return { header: {}, percentage: false, speed_limit: speed ?? 0 };
}
