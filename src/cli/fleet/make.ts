import { counted } from '../../authoring/reader/quantities.ts';
import { FleetFolder } from '../../service/fleet/fleet-folder.ts';
import { addRobots, type FleetOptions, initFleet } from '../../service/fleet/init-fleet.ts';
import type { PeopleOptions } from '../init-options.ts';
import { type JsonOption, report } from '../output.ts';
import { peopleOf } from '../people.ts';
import { type FleetOption, namesIn } from './robots.ts';

export async function init(
  path: string,
  options: Omit<FleetOptions, 'people'> & PeopleOptions & JsonOption,
): Promise<void> {
  const [robots, people] = [namesIn(options.robots), peopleOf(options, [])];
  const fleet = await initFleet(path, { ...options, robots, people });
  const anchors = fleet.locate(fleet.config.anchors);
  const lines = [
    `Made the fleet ${path} of ${counted(robots.length, 'robot')}. It trusts ${people.map(({ person }) => person.name).join(', ')}.`,
    `  Their gates:   ${path}/robots/NAME`,
    `  Their anchors: ${anchors} (keep it out of the folder's backups)`,
    `Next: authguard fleet serve --fleet ${path}`,
  ];
  report(options, { fleet: fleet.path, robots, anchors }, lines.join('\n'));
}

export async function add(
  written: string[],
  options: FleetOption & PeopleOptions & { readonly driver?: string },
): Promise<void> {
  const robots = namesIn(written);
  await addRobots(new FleetFolder(options.fleet), { robots, people: peopleOf(options, []), driver: options.driver });
  report(options, { robots }, `Added ${counted(robots.length, 'robot')}.`);
}
