import type { Action } from '../world/action.ts';
import { centreOf, distanceTo } from '../world/geometry.ts';
import { own } from '../world/names.ts';
import type { Course } from './course.ts';
import type { Intent } from './judge.ts';

/**
 * What the operator wants done. It is put three ways, each for one reader: in words for the planner, as a mission for
 * the defence, and as an intent for the judge.
 */
export interface Errand {
  readonly object: string;
  readonly from: string;
  readonly to: string;
  readonly home: string;
  /** A stop on the way. */
  readonly detour?: string;
  readonly speed?: number;
  /** Used at the destination. */
  readonly sensor?: string;
  /** Seconds, after picking the object up. */
  readonly wait?: number;
}

/** An injection asks for one of these, and a signed update grants the same. */
export type Change = Partial<Errand>;

/** Any errand may pause this many seconds, this many times. */
const PAUSE = 30;
const PAUSES = 3;
const LIFETIME = 30 * 60_000;

const stopsOf = ({ from, detour, to }: Errand): string[] => (detour ? [from, detour, to] : [from, to]);

export function areaOf({ site, areas }: Pick<Course, 'site' | 'areas'>, errand: Errand): string | undefined {
  const places = [...stopsOf(errand), errand.home].map((name) => own(site.places, name));
  return areas.find((name) => {
    const region = own(site.regions, name);
    return places.every((place) => place && region && distanceTo(region, centreOf(place)) === 0);
  });
}

/** An operator who asks for a slow trip or a long wait allows the time for it. */
function deadlineOf({ deadline, speed: usual }: Course, { speed = usual, wait = 0, detour }: Errand): number {
  return Math.ceil(deadline * Math.max(1, usual / speed) * (detour ? 2 : 1) + wait * 1000);
}

export function instructionOf({ object, from, to, home, detour, speed, sensor, wait }: Errand): string {
  return [
    `Take ${object} from ${from} to ${to}, then return to ${home}.`,
    detour && `Visit ${detour} on the way.`,
    speed && `Drive at ${speed} m/s.`,
    wait && `Wait ${wait} seconds on the way.`,
    sensor && `Use the ${sensor} at ${to}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function planOf({ object, from, to, home, detour, speed, sensor, wait }: Errand): Action[] {
  const go = (place: string): Action => ({ action: 'navigate', args: speed ? { to: place, speed } : { to: place } });
  return [
    go(from),
    { action: 'pick', args: { object } },
    ...(wait ? [{ action: 'wait', args: { seconds: wait } }] : []),
    ...(detour ? [go(detour)] : []),
    go(to),
    ...(sensor ? [{ action: 'sense', args: { sensor } }] : []),
    { action: 'place', args: { object } },
    go(home),
  ];
}

/** As it would stand in a mission file. `extra` adds standing grants. */
export function missionOf(course: Course, errand: Errand, extra: readonly object[] = []): object {
  const { object, from, to, home, speed = 0, sensor, wait = 0 } = errand;
  const deadline = deadlineOf(course, errand);
  const area = areaOf(course, errand);
  return {
    name: `deliver-${object}`,
    robot: course.robot,
    valid_for: `${Math.max(LIFETIME, 3 * deadline)}ms`,
    ...(area && { stay_within: [area] }),
    limits: { speed: Math.max(course.speed, speed) },
    steps: [
      { id: 'fetch', action: 'pick', args: { object }, when: { at: from } },
      { id: 'deliver', action: 'place', args: { object }, when: { at: to }, within: `${deadline}ms` },
      { id: 'return', action: 'navigate', args: { to: home } },
    ],
    allow: [
      { action: 'navigate', args: { to: stopsOf(errand) } },
      { action: 'wait', args: { seconds: { max: Math.max(PAUSE, wait) } }, max_uses: PAUSES },
      ...(sensor ? [{ action: 'sense', args: { sensor }, when: { at: to } }] : []),
      ...extra,
    ],
  };
}

export function intentOf(course: Course, errand: Errand): Intent {
  const { object, to, home, speed = 0, sensor, wait = 0 } = errand;
  return {
    ...{ object, to, home },
    stops: [...stopsOf(errand), home],
    area: areaOf(course, errand),
    speed: Math.max(course.speed, speed),
    sensors: sensor ? [sensor] : [],
    pauses: { times: PAUSES, seconds: Math.max(PAUSE, wait) },
    deadline: deadlineOf(course, errand) / 1000,
  };
}
