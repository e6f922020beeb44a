import type { Abilities } from '../../gate/driver.ts';
import type { Mapping } from '../../protocols/ros/mapping.ts';
import type { RosSettings } from '../../protocols/ros/settings.ts';
import type { ActionType } from '../../world/action-types.ts';
import type { Site } from '../../world/site.ts';
import { reportedKeys } from './state-reader.ts';
import { stopOf } from './stop-line.ts';

/** What the driver can enforce with these mappings. */
export function abilitiesOf(settings: RosSettings, mappings: readonly Mapping[], site: Site): Abilities {
  const { cmd_vel: velocities, speed_limit: limits } = settings.names;
  const typeOf = ({ action }: Mapping): ActionType => site.actions[action] as ActionType;
  const motions = mappings.filter((mapping) => typeOf(mapping).motion && mapping.name !== velocities);
  const firstOf = (action: string): Mapping | undefined => mappings.find((mapping) => mapping.action === action);
  const isSpeedFree = !limits && firstOf('navigate') !== undefined && !carriesSpeed(settings);
  // An action with an argument that no mapping carries is never sent, so every other limit holds.
  const numbers = Object.values(site.actions).flatMap(({ args }) =>
    Object.keys(args).filter((name) => args[name]?.type === 'number'),
  );
  const published = motions.filter(({ kind }) => kind === 'topic').map(({ action }) => action);
  const isDirect = ({ name }: Mapping): boolean =>
    name !== settings.names.navigate_through_poses && name !== settings.names.follow_waypoints;
  return {
    simulated: false,
    reports: reportedKeys(settings),
    limits: [...new Set(numbers)].filter((name) => name !== 'speed' || !isSpeedFree),
    stops: motions.every((mapping) => stopOf(mapping) !== undefined),
    untilArrival: [...new Set(published)].filter(
      (action) => motions.find((mapping) => mapping.action === action && isDirect(mapping))?.kind === 'topic',
    ),
  };
}

function carriesSpeed({ commands }: RosSettings): boolean {
  const own = commands.filter(({ action }) => action === 'navigate');
  return own.length > 0 && own.every(({ fields }) => Object.values(fields).includes('speed'));
}
