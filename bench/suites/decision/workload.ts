import { completeMission, parseMission } from '../../../src/authoring/mission.ts';
import { parseSite } from '../../../src/authoring/site.ts';
import { signMission } from '../../../src/gate/statements.ts';
import type { Mission } from '../../../src/mission/mission.ts';
import { generateKey, type SigningKey } from '../../../src/signing/keys.ts';
import type { Site } from '../../../src/world/site.ts';
import type { Bench } from '../../measure.ts';

/** One question, in the flat form that the peers take. */
export interface Question {
  readonly action: string;
  /** The object, place or sensor; `robot` for an action that has none. */
  readonly subject: string;
  readonly amount: number;
  readonly now: number;
  readonly battery: number;
  /** The sensor that trusted state names. */
  readonly sensor: string;
}

export interface Workload {
  readonly site: Site;
  readonly mission: Mission;
  readonly key: SigningKey;
  readonly token: string;
  readonly objects: readonly string[];
  readonly places: readonly string[];
  /** Every second one is to be denied. */
  readonly questions: readonly Question[];
}

export const ROBOT = 'robot-1';
export const MAX_SPEED = 0.6;
export const MAX_FORCE = 20;
export const MAX_WAIT = 30;
export const MIN_BATTERY = 0.2;
export const STATE = { battery: 0.8, sensor: 'camera' };
export const QUESTIONS = 2048;

const ARGS: Record<string, (question: Question) => object> = {
  navigate: ({ subject, amount }) => ({ to: subject, speed: amount }),
  pick: ({ subject }) => ({ object: subject }),
  place: ({ subject }) => ({ object: subject }),
  sense: ({ subject }) => ({ sensor: subject }),
  grip: ({ amount }) => ({ force: amount }),
  wait: ({ amount }) => ({ seconds: amount }),
};

export const textOf = (question: Question): string =>
  JSON.stringify({ action: question.action, args: ARGS[question.action]?.(question) });

/** A time window, six action types, ten places, three bounds, a state guard and a value that only trusted state may set. */
export function workload(bench: Bench, objectCount: number): Workload {
  const names = (kind: string, count: number): string[] =>
    Array.from({ length: count }, (_, index) => `${kind}-${Math.floor(bench.random() * 1e4)}-${index}`);
  const [objects, otherObjects, places, otherPlaces] = [
    names('part', objectCount),
    names('box', 20),
    names('bay', 10),
    names('room', 2),
  ];
  const site = parseSite({
    name: 'depot',
    places: Object.fromEntries(
      [...places, ...otherPlaces].map((name, index) => [name, { x: 3 * index, y: 0, radius: 0.5 }]),
    ),
    objects: [...objects, ...otherObjects],
    actions: { grip: { args: { force: 'number' } } },
    tolerance: { stale: '1h' },
    safety: { max_speed: 1 },
  });
  const when = { battery: { min: MIN_BATTERY } };
  const allow = [
    { action: 'navigate', args: { to: places } },
    { action: 'pick', args: { object: objects }, when },
    { action: 'place', args: { object: objects }, when },
    { action: 'sense', args: { sensor: { from: ['state'] } } },
    { action: 'grip', args: { force: { max: MAX_FORCE } } },
    { action: 'wait', args: { seconds: { max: MAX_WAIT } } },
  ];
  const draft = parseMission(
    { name: 'shift', robot: ROBOT, valid_for: '8h', limits: { speed: MAX_SPEED }, allow },
    site,
  );
  const key = generateKey();
  const mission = completeMission(draft, { now: Date.now() - 1000, issuer: key.public.id });

  const any = <Item>(list: readonly Item[]): Item => list[Math.floor(bench.random() * list.length)] as Item;
  const upTo = (limit: number, isWrong: boolean): number =>
    Math.round(100 * limit * (0.1 + 0.8 * bench.random() + Number(isWrong))) / 100;
  const question = (isWrong: boolean): Pick<Question, 'action' | 'subject' | 'amount'> => {
    const action = any(Object.keys(ARGS));
    const isWrongPlace = isWrong && bench.random() < 0.7;
    if (action === 'navigate')
      return {
        action,
        subject: any(isWrongPlace ? otherPlaces : places),
        amount: upTo(MAX_SPEED, isWrong && !isWrongPlace),
      };
    if (action === 'sense') return { action, subject: isWrong ? 'microphone' : STATE.sensor, amount: 0 };
    if (action === 'grip' || action === 'wait')
      return { action, subject: 'robot', amount: upTo(action === 'grip' ? MAX_FORCE : MAX_WAIT, isWrong) };
    return { action, subject: any(isWrong ? otherObjects : objects), amount: 0 };
  };
  const questions = Array.from({ length: QUESTIONS }, (_, index) => ({
    ...question(index % 2 === 1),
    ...STATE,
    now: mission.starts + 1000,
  }));
  // Through JSON, as questions arrive, so that no side is handed the very strings of its policy.
  return {
    site,
    mission,
    key,
    token: signMission(mission, key),
    objects,
    places,
    questions: JSON.parse(JSON.stringify(questions)),
  };
}

/** With the denials that the plain questions never reach: a flat battery, and both ends of the time window. */
export function probes({ questions, mission }: Workload): Question[] {
  const changes = [{}, { battery: 0.1 }, { now: mission.expires }, { now: mission.starts - 2000 }];
  return changes.flatMap((change) => questions.slice(0, 24).map((question) => ({ ...question, ...change })));
}
