import type { Action } from '../../world/action.ts';
import type { Velocity } from '../../world/geometry.ts';
import { isObject } from '../../world/strict-json.ts';
import type { Mapping } from './mapping.ts';
import { type Message, numberIn, pick } from './message.ts';
import { TYPES } from './settings.ts';

export const AT_REST: Velocity = { speed: 0, lateral: 0, turnRate: 0 };

const PLAIN = ['linear.x', 'linear.y', 'angular.z'] as const;
const STAMPED = ['twist.linear.x', 'twist.linear.y', 'twist.angular.z', 'header.frame_id'] as const;

/** The shape tells the two types apart: ros-mcp advertises on one connection and publishes on another. */
function readTwist(message: unknown): Action {
  const paths = isObject(message) && ('twist' in message || 'header' in message) ? STAMPED : PLAIN;
  const found = pick(message, paths);
  const args = {
    speed: numberIn(found, paths[0]),
    lateral: numberIn(found, paths[1]),
    turn_rate: numberIn(found, paths[2]),
  };
  return { action: 'drive', args };
}

export function twistMessage({ speed, lateral, turnRate }: Velocity): Message {
  return { linear: { x: speed, y: lateral, z: 0 }, angular: { x: 0, y: 0, z: turnRate } };
}

/** The driver holds a velocity itself, so this mapping only reads. */
export function velocityMapping(name: string): Mapping {
  return {
    kind: 'topic',
    name,
    type: TYPES.twist,
    otherType: TYPES.twistStamped,
    action: 'drive',
    fields: { linear: 'geometry_msgs/Vector3', angular: 'geometry_msgs/Vector3' },
    read: readTwist,
    write: () => undefined,
  };
}
