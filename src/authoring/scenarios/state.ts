import * as z from 'zod';
import { centreOf, type Point } from '../../world/geometry.ts';
import { own } from '../../world/names.ts';
import type { Site } from '../../world/site.ts';
import { STANDARD_STATE, type StateReport, type StateValue } from '../../world/state.ts';
import { pointsIn } from '../analysis/candidates.ts';
import { misspeltState, stateKindOf } from '../grants.ts';
import type { Document } from '../reader/document.ts';
import * as field from '../reader/fields.ts';
import type { Literal, Values } from '../values.ts';

export const stateField = field
  .table(z.union([z.null(), field.literal, z.array(z.union([z.string(), z.number(), field.point])).max(256)]))
  .describe('Trusted state. It stays fresh until changed; at also sets the pose; null makes a key unknown');

/** A report as a robot would send it. Naming a place moves the pose there, and moving the pose leaves the place. */
export function readState(
  written: z.infer<typeof stateField>,
  site: Site,
  values: Values,
  where: Document,
): StateReport {
  const report: Record<string, StateValue | null> = {};
  for (const [key, typed] of Object.entries(written)) {
    const at = where.at(key);
    const read = (item: Literal, place: Document): Literal => values.readReported(stateKindOf(key), item, place);
    const listed =
      Array.isArray(typed) &&
      typed.map((item, index) => read(typeof item === 'number' ? at.at(index).typed(item) : item, at.at(index)));
    const value = typed === null ? null : listed || read(typed as Literal, at);
    const standard =
      value === null ? undefined : own<z.ZodType>(STANDARD_STATE, key)?.safeParse(value).error?.issues[0];
    const problem = misspeltState(key) ?? standard?.message;
    if (problem) at.fault(problem);
    report[key] = value as StateValue | null;
  }
  if ('at' in report && !report.pose) report.pose = poseAt([report.at].flat(), site) ?? null;
  else if ('pose' in report) report.at ??= null;
  return report;
}

function poseAt(names: readonly unknown[], { places, regions }: Site): Point | undefined {
  const [place] = names.flatMap((name) => own(places, String(name)) ?? []);
  const [region] = names.flatMap((name) => own(regions, String(name)) ?? []);
  return place ? centreOf(place) : region && (pointsIn(region).next().value as Point | undefined);
}
