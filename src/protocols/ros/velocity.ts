import type { Action } from '../../world/action.ts';
import type { Velocity } from '../../world/geometry.ts';
import { isObject } from '../../world/strict-json.ts';
import type { Mapping } from './mapping.ts';
import { type Message, numberIn, pick, valueAt } from './message.ts';
import { TYPES } from './settings.ts';

export const AT_REST: Velocity = { speed: 0, lateral: 0, turnRate: 0 };

/** An empty message is a zero of either type, so a stop works whichever the base takes. */
export const ANY_ZERO: Message = {};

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

/** The type of a whole message, as rosbridge writes one. */
export function velocityTypeOf(message: unknown): string | undefined {
  if (valueAt(message, 'twist.linear')) return TYPES.twistStamped;
  return valueAt(message, 'linear') ? TYPES.twist : undefined;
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
