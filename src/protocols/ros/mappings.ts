import type { ActionType } from '../../world/action-types.ts';
import { own } from '../../world/names.ts';
import type { Site } from '../../world/site.ts';
import { gripper, ROS_ACTIONS, spin, straightLine } from './behaviours.ts';
import { fieldMapping, type Mapping } from './mapping.ts';
import { followWaypoints, goalPose, navigateThroughPoses, navigateToPose } from './navigation.ts';
import type { Role, RosSettings } from './settings.ts';
import { velocityMapping } from './velocity.ts';

const STANDARD: readonly [Role, (name: string, settings: RosSettings) => Mapping][] = [
  ['cmd_vel', velocityMapping],
  ['navigate_to_pose', navigateToPose],
  ['navigate_through_poses', navigateThroughPoses],
  ['follow_waypoints', followWaypoints],
  ['goal_pose', goalPose],
  ['backup', (name) => straightLine(name, 'back_up')],
  ['drive_on_heading', (name) => straightLine(name, 'drive_on_heading')],
  ['spin', spin],
  ['gripper', gripper],
];

/** A site may have an action of the same name that means something else. */
function declares({ actions }: Pick<Site, 'actions'>, action: string): boolean {
  const [declared, needed] = [own(actions, action), own<ActionType>(ROS_ACTIONS, action)];
  if (!declared || !needed) return declared !== undefined;
  const hasArgs = Object.entries(needed.args).every(
    ([name, { optional }]) => optional || declared.args[name]?.type === 'number',
  );
  return hasArgs && (declared.motion === true || !needed.motion);
}

/** Every mapping for this robot and site. The driver takes the first that can carry an action: a user's own come first. */
export function mappingsOf(settings: RosSettings, site: Pick<Site, 'actions'>): Mapping[] {
  const mapped = settings.commands.map((command) =>
    fieldMapping(command, site.actions[command.action] as ActionType, settings),
  );
  const standard = STANDARD.flatMap(([role, make]) => {
    const name = settings.names[role];
    return name === undefined || mapped.some((mapping) => mapping.name === name) ? [] : make(name, settings);
  });
  return [...mapped, ...standard.filter(({ action }) => declares(site, action))];
}
