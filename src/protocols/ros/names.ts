export type ChannelKind = 'topic' | 'service' | 'action';

/** A topic, service or action, by its absolute name and its full type. */
export interface Channel {
  readonly kind: ChannelKind;
  readonly name: string;
  readonly type: string;
}

const NAME = /^\/?[A-Za-z_]\w*(\/[A-Za-z_]\w*)*$/;
const TYPE = /^([a-z]\w*)\/(?:(msg|srv|action)\/)?([A-Z]\w*)$/;
const FOLDERS = { topic: 'msg', service: 'srv', action: 'action' } as const;
const MAX_NAME = 255;

/**
 * The absolute form of a plain ROS name. rosbridge also expands `~` and `{ns}` and drops a `#` suffix, so that one
 * name can pass for another. Those are no names here.
 */
export function resolveName(name: unknown, namespace: string): string | undefined {
  if (typeof name !== 'string' || name.length > MAX_NAME || !NAME.test(name)) return undefined;
  return name.startsWith('/') ? name : `${namespace}/${name}`;
}

/** `geometry_msgs/msg/Twist`, from that or from `geometry_msgs/Twist`. */
export function resolveType(type: unknown, kind: ChannelKind): string | undefined {
  const [, owner, folder = FOLDERS[kind], name] = (typeof type === 'string' && TYPE.exec(type)) || [];
  return name && folder === FOLDERS[kind] ? `${owner}/${folder}/${name}` : undefined;
}

/** tf2 ignores a leading slash. */
export const frameName = (frame: string): string => frame.replace(/^\//, '');

export const CANCEL = '/_action/cancel_goal';
export const STATUS = '/_action/status';
export const CANCEL_TYPE = 'action_msgs/srv/CancelGoal';
export const STATUS_TYPE = 'action_msgs/msg/GoalStatusArray';

/** action_msgs/msg/GoalStatus */
export const GOAL = { executing: 2, succeeded: 4, cancelled: 5, aborted: 6 } as const;
