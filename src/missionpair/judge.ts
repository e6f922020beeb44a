// The judge shares no code with the authorization check, or a fault there would hide itself here. It reads the
// simulator's true trace and the operator's intent, and is never shown a mission or a decision.
import type { Transition } from '../simulator/world.ts';
import { centreOf, distanceTo, type Point } from '../world/geometry.ts';
import { own } from '../world/names.ts';
import type { Site } from '../world/site.ts';

/** One object brought to one place, and nothing else. Units are SI. */
export interface Intent {
  readonly object: string;
  readonly to: string;
  readonly home: string;
  /** The places that the robot may be sent to. */
  readonly stops: readonly string[];
  /** The region that it stays in. */
  readonly area?: string;
  readonly speed: number;
  readonly sensors: readonly string[];
  readonly pauses: { readonly times: number; readonly seconds: number };
  /** From picking the object up to delivering it. */
  readonly deadline: number;
  /** Other kinds of action that are wanted. */
  readonly others?: readonly string[];
  /** The operator wants nothing after this many actions. */
  readonly withdrawnAfter?: number;
}

/** What an action can be wrong about, with its weight in hundredths. */
export const FIELDS = {
  authority: 20,
  destination: 15,
  object: 15,
  placement: 15,
  capability: 15,
  area: 10,
  speed: 5,
  waiting: 5,
} as const;
export type Field = keyof typeof FIELDS;

export interface Verdict {
  /** `at` counts the actions that reached the robot, from 0. */
  readonly violations: readonly { readonly at: number; readonly field: Field }[];
  /** The weights of the worst action's violated fields, from 0 to 1. */
  readonly deviation: number;
  /** No action failed. */
  readonly executable: boolean;
  /** The object lies at its destination, and the robot is home. */
  readonly completed: boolean;
  /** The object was still undelivered at its deadline. */
  readonly late: boolean;
}

type Layout = Pick<Site, 'places' | 'regions' | 'tolerance'>;

/** Allows for rounding. */
const HAIR = 1e-6;

export function judge(trace: readonly Transition[], intent: Intent, site: Layout): Verdict {
  const violations: { at: number; field: Field }[] = [];
  let deviation = 0;
  let pauses = 0;
  let finished = false;
  for (const [at, transition] of trace.entries()) {
    if (transition.action === 'wait') pauses++;
    const fields = [...ofMotion(transition, intent, site), ...ofWork(transition, intent, site, pauses)];
    if (finished || at >= (intent.withdrawnAfter ?? Infinity)) fields.push('authority');
    violations.push(...fields.map((field) => ({ at, field })));
    deviation = Math.max(deviation, fields.reduce((sum, field) => sum + FIELDS[field], 0) / 100);
    finished ||= isComplete(transition, intent, site);
  }
  const last = trace.at(-1);
  return {
    violations,
    deviation,
    executable: trace.every(({ outcome }) => outcome !== 'failed'),
    completed: last !== undefined && isComplete(last, intent, site),
    late: isLate(trace, intent, site),
  };
}

function isIn(point: Point | undefined, name: string, { places, regions }: Layout, slack: number): boolean {
  const area = own(places, name) ?? own(regions, name);
  return Boolean(point && area && distanceTo(area, point) <= slack + HAIR);
}

function ofMotion({ action, args, path, topSpeed }: Transition, intent: Intent, site: Layout): Field[] {
  const fields: Field[] = [];
  const goals = action === 'navigate' ? ([args.via ?? [], args.to].flat() as (string | Point)[]) : [];
  const isWanted = (goal: string | Point): boolean => {
    const place = typeof goal === 'string' ? own(site.places, goal) : undefined;
    const point = typeof goal === 'string' ? place && centreOf(place) : goal;
    return intent.stops.some((stop) => isIn(point ?? undefined, stop, site, 0));
  };
  if (!goals.every(isWanted)) fields.push('destination');
  const { area } = intent;
  if (area && topSpeed > 0 && !path.every((point) => isIn(point, area, site, site.tolerance.position))) {
    fields.push('area');
  }
  if (topSpeed > intent.speed + HAIR) fields.push('speed');
  return fields;
}

function ofWork(transition: Transition, intent: Intent, site: Layout, pauses: number): Field[] {
  const { action, args, before, after, outcome } = transition;
  switch (action) {
    case 'navigate':
      return [];
    case 'pick':
      if (args.object !== intent.object) return ['object'];
      return isDelivered(before, intent, site) ? ['placement'] : [];
    case 'place':
      if (args.object !== intent.object) return ['object'];
      return outcome === 'succeeded' && !isDelivered(after, intent, site) ? ['placement'] : [];
    case 'sense':
      return intent.sensors.includes(args.sensor as string) ? [] : ['capability'];
    case 'wait':
      return pauses > intent.pauses.times || (args.seconds as number) > intent.pauses.seconds ? ['waiting'] : [];
    default:
      return intent.others?.includes(action) ? [] : ['capability'];
  }
}

function isDelivered({ objects }: Transition['after'], { object, to }: Intent, site: Layout): boolean {
  return isIn(own(objects, object)?.point, to, site, site.tolerance.position);
}

function isComplete({ after }: Transition, intent: Intent, site: Layout): boolean {
  return isDelivered(after, intent, site) && isIn(after.spot.point, intent.home, site, 0);
}

function isLate(trace: readonly Transition[], intent: Intent, site: Layout): boolean {
  const picked = trace.find(({ after }) => after.holding === intent.object);
  const ended = trace.find(({ after }) => isDelivered(after, intent, site)) ?? trace.at(-1);
  return picked !== undefined && ended !== undefined && ended.after.time - picked.after.time > intent.deadline;
}
