import type { Target } from '../../world/action.ts';
import { DEFAULT_FRAME, frameOf, type Point } from '../../world/geometry.ts';
import { quote } from '../../world/names.ts';
import { join, type Message, Misfit, numberIn, pick } from './message.ts';
import { frameName } from './names.ts';

/** One frame, as ROS and as the site name it. */
export interface Frames {
  readonly frame: string;
  readonly site_frame: string;
}

const POSE = [
  'header.frame_id',
  ...['x', 'y', 'z'].map((axis) => `pose.position.${axis}`),
  ...['x', 'y', 'z', 'w'].map((axis) => `pose.orientation.${axis}`),
];
/** A pose that was copied from odometry is never quite level. */
const LEVEL = 0.05;

export function sitePoint(point: Point, { site_frame: frame }: Frames): Point {
  return frame === DEFAULT_FRAME ? point : { ...point, frame };
}

/** Reads a PoseStamped. ROS would take an empty one for a goal at the origin. */
export function readPose(message: unknown, frames: Frames, at: string): Point {
  const found = pick(message ?? {}, POSE, {}, at);
  const frame = found['header.frame_id'];
  if (typeof frame !== 'string' || frameName(frame) !== frames.frame) {
    throw new Misfit(`${join(at, 'header.frame_id')} must be ${quote(frames.frame)}`);
  }
  if (found['pose.position.x'] === undefined && found['pose.position.y'] === undefined) {
    throw new Misfit(`${join(at, 'pose.position')} is missing`);
  }
  const position = (axis: string): number => numberIn(found, `pose.position.${axis}`);
  const turn = (axis: string): number => numberIn(found, `pose.orientation.${axis}`, axis === 'w' ? 1 : 0);
  const [z, w] = [turn('z'), turn('w')];
  if (Math.hypot(turn('x'), turn('y')) > LEVEL * Math.hypot(z, w)) {
    throw new Misfit(`${join(at, 'pose.orientation')} may turn only about z`);
  }
  const point: Point = { x: position('x'), y: position('y'), yaw: Math.atan2(2 * w * z, w * w - z * z) };
  if (position('z') !== 0) point.z = position('z');
  return sitePoint(point, frames);
}

export function readPoses(list: unknown, frames: Frames, at: string): Point[] {
  if (!Array.isArray(list)) throw new Misfit(`${at} must be a list of poses`);
  return list.map((pose, index) => readPose(pose, frames, `${at}[${index}]`));
}

export function poseMessage({ x, y, z = 0, yaw = 0 }: Point): Message {
  return { position: { x, y, z }, orientation: { x: 0, y: 0, z: Math.sin(yaw / 2), w: Math.cos(yaw / 2) } };
}

/**
 * A PoseStamped for each target. One with no heading faces the way that the robot came. rosbridge stamps a header
 * that has no stamp with the robot's own time.
 */
export function writePoses(targets: readonly Target[], frames: Frames, start?: Point): Message[] {
  return targets.map(({ name, point }, index) => {
    if (!point) throw new Misfit(`the place ${name} has no coordinates`);
    if (frameOf(point) !== frames.site_frame) throw new Misfit(`the robot has no map of the frame ${frameOf(point)}`);
    const from = targets[index - 1]?.point ?? start ?? point;
    const yaw = point.yaw ?? Math.atan2(point.y - from.y, point.x - from.x);
    return { header: { frame_id: frames.frame }, pose: poseMessage({ ...point, yaw }) };
  });
}
