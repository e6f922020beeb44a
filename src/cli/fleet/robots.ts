import { FleetFolder } from '../../service/fleet/fleet-folder.ts';
import { InputError } from '../../world/input-error.ts';
import { quote } from '../../world/names.ts';
import type { JsonOption } from '../output.ts';

const MAX_RANGE = 100_000;

export interface FleetOption extends JsonOption {
  readonly fleet: string;
  readonly robots?: readonly string[];
}

/** Commas part names as spaces do. `agv-[01-03]` is agv-01, agv-02 and agv-03. */
export function namesIn(written: readonly string[]): string[] {
  return written
    .flatMap((each) => each.split(/[\s,]+/).filter(Boolean))
    .flatMap((name) => {
      const [, before, from = '', to, after] = /^(.*)\[(\d+)-(\d+)\](.*)$/.exec(name) ?? [];
      if (before === undefined) return name;
      const length = Number(to) - Number(from) + 1;
      if (!(length > 0 && length <= MAX_RANGE))
        throw new InputError(`${quote(name)} must count up, by at most ${MAX_RANGE}.`);
      return Array.from({ length }, (_, at) => before + `${Number(from) + at}`.padStart(from.length, '0') + after);
    });
}

export function chosen(options: FleetOption): { fleet: FleetFolder; robots: string[] } {
  const fleet = new FleetFolder(options.fleet);
  const all = new Set(fleet.robots());
  const robots = [...(options.robots ? new Set(namesIn(options.robots)) : all)];
  const unknown = robots.find((robot) => !all.has(robot));
  if (unknown !== undefined) throw new InputError(`The fleet has no robot called ${quote(unknown)}.`);
  return { fleet, robots };
}
