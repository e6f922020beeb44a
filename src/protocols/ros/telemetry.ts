import type { State } from '../../world/state.ts';
import type { Message } from './message.ts';
import { poseMessage } from './poses.ts';
import type { RosSettings } from './settings.ts';
import { AT_REST, twistMessage } from './velocity.ts';

export function stampOf(milliseconds: number): Message {
  return { sec: Math.floor(milliseconds / 1000), nanosec: Math.floor(milliseconds % 1000) * 1e6 };
}

/** The standard topics of a robot that has a state and no ROS, by name. A topic whose state is unknown is absent. */
export function telemetryOf(state: State, settings: RosSettings, now: number): Map<string, Message> {
  const { names, frame, base_frame: child = 'base_link' } = settings;
  const { pose, battery, speed = 0 } = state;
  const header = { stamp: stampOf(now), frame_id: frame };
  const messages = new Map<string | undefined, Message>();
  if (pose) {
    const where = poseMessage(pose);
    const transform = { translation: where.position, rotation: where.orientation };
    const twist = twistMessage({ ...AT_REST, speed });
    messages.set(names.odom, { header, child_frame_id: child, pose: { pose: where }, twist: { twist } });
    messages.set(names.amcl_pose, { header, pose: { pose: where } });
    messages.set(names.tf, { transforms: [{ header, child_frame_id: child, transform }] });
  }
  if (battery !== undefined) messages.set(names.battery_state, { header, percentage: battery, present: true });
  messages.delete(undefined);
  return messages as Map<string, Message>;
}
