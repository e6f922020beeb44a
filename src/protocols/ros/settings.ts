import { DEFAULT_FRAME } from '../../world/geometry.ts';
import type { UntrustedSource } from '../../world/state.ts';
import type { Message } from './message.ts';
import type { Channel } from './names.ts';
import type { Frames } from './poses.ts';

/** The names that ROS 2 and Nav2 use unless they are told otherwise. */
export const STANDARD_NAMES = {
  cmd_vel: 'cmd_vel',
  goal_pose: 'goal_pose',
  navigate_to_pose: 'navigate_to_pose',
  navigate_through_poses: 'navigate_through_poses',
  follow_waypoints: 'follow_waypoints',
  backup: 'backup',
  drive_on_heading: 'drive_on_heading',
  spin: 'spin',
  gripper: 'gripper_controller/gripper_cmd',
  speed_limit: 'speed_limit',
  odom: 'odom',
  amcl_pose: 'amcl_pose',
  tf: 'tf',
  tf_static: 'tf_static',
  battery_state: 'battery_state',
} as const;
export type Role = keyof typeof STANDARD_NAMES;

export const TYPES = {
  twist: 'geometry_msgs/msg/Twist',
  twistStamped: 'geometry_msgs/msg/TwistStamped',
  pose: 'geometry_msgs/msg/PoseStamped',
  speed_limit: 'nav2_msgs/msg/SpeedLimit',
  odom: 'nav_msgs/msg/Odometry',
  amcl_pose: 'geometry_msgs/msg/PoseWithCovarianceStamped',
  tf: 'tf2_msgs/msg/TFMessage',
  tf_static: 'tf2_msgs/msg/TFMessage',
  battery_state: 'sensor_msgs/msg/BatteryState',
  image: 'sensor_msgs/msg/Image',
  text: 'std_msgs/msg/String',
} as const;

const STATE_ROLES = ['odom', 'amcl_pose', 'tf', 'tf_static', 'battery_state'] as const;

/** A message that never changes, and where it goes. */
export interface FixedMessage extends Channel {
  readonly message: Message;
}

/** A user's own mapping between a channel and an action. */
export interface CommandSetting extends Channel {
  readonly action: string;
  /** The argument that each path carries. */
  readonly fields: Readonly<Record<string, string>>;
  readonly fixed: Message;
  readonly stop?: FixedMessage;
}

export interface StateSetting extends Channel {
  readonly key: string;
  readonly field: string;
  readonly scale: number;
  /** Milliseconds for which a message stands, for a topic that is published seldom. */
  readonly lasts: number;
}

export interface SensorSetting extends Channel {
  readonly sensor: string;
  /** Its `data` is text, which the gate keeps in order to explain denials. */
  readonly source?: UntrustedSource;
}

/** A mappings file after it was read and checked. Every name is absolute. */
export interface RosSettings extends Frames {
  /** Empty, or such as `/robot1`. */
  readonly namespace: string;
  readonly distro?: string;
  /** Whether the base takes TwistStamped. */
  readonly stamped?: boolean;
  readonly base_frame?: string;
  /** A role that the robot lacks is absent. */
  readonly names: Readonly<Partial<Record<Role, string>>>;
  readonly commands: readonly CommandSetting[];
  readonly state: readonly StateSetting[];
  readonly sensors: readonly SensorSetting[];
  /** Topics that the planner may read with no grant. */
  readonly reads: readonly Channel[];
}

export const DEFAULT_DISTRO = 'jazzy';
const BATTERY_LASTS = 30_000;

/** Kilted changed Nav2's velocities and lists of poses. Distributions are named in alphabetical order. */
export const isKiltedOrLater = (distro: string): boolean => distro >= 'k';

/** Settings for a robot with the standard names, but for those in `renamed`. */
export function standardSettings(namespace = '', renamed: Partial<Record<Role, string | null>> = {}): RosSettings {
  const names: Partial<Record<Role, string>> = {};
  for (const role of Object.keys(STANDARD_NAMES) as Role[]) {
    if (renamed[role] !== null) names[role] = renamed[role] ?? `${namespace}/${STANDARD_NAMES[role]}`;
  }
  const topic = (name: string, type: string): Channel => ({ kind: 'topic', name, type });
  const battery = { key: 'battery', field: 'percentage', scale: 1, lasts: BATTERY_LASTS };
  return {
    namespace,
    frame: 'map',
    site_frame: DEFAULT_FRAME,
    names,
    commands: [],
    state: names.battery_state ? [{ ...topic(names.battery_state, TYPES.battery_state), ...battery }] : [],
    sensors: [
      { sensor: 'camera', ...topic(`${namespace}/camera/image_raw`, TYPES.image) },
      { sensor: 'scan', ...topic(`${namespace}/scan`, 'sensor_msgs/msg/LaserScan') },
    ],
    reads: STATE_ROLES.flatMap((role) => (names[role] ? topic(names[role], TYPES[role]) : [])),
  };
}
