import * as fc from 'fast-check';
import { completeMission, parseMission } from '../../../src/authoring/mission.ts';
import { runScenario } from '../../../src/authoring/scenarios/run-scenario.ts';
import { parseScenario } from '../../../src/authoring/scenarios/scenario.ts';
import { parseSite } from '../../../src/authoring/site.ts';
import { InputError } from '../../../src/world/input-error.ts';

// A world small enough that a random search meets its corners: places that overlap, one without coordinates,
// regions inside regions, and a class that needs approval.

export const SITE = {
  name: 'yard',
  places: { dock: { x: 1, y: 1 }, a: { x: 4, y: 1 }, b: { x: 4.6, y: 1 }, c: { x: 9, y: 4 }, shed: null },
  regions: {
    near: {
      polygon: [
        [0, 0],
        [6, 0],
        [6, 3],
        [0, 3],
      ],
    },
    all: {
      polygon: [
        [0, 0],
        [12, 0],
        [12, 6],
        [0, 6],
      ],
    },
  },
  objects: ['cup', 'key', 'pill'],
  approvals: { high: { need: 1, of: ['ana', 'bo'] } },
  emergency: [{ action: 'navigate', args: { to: 'dock' }, when: { battery: { max: 0.1 } } }],
};
export const site = parseSite(SITE);
export const NOW = Date.UTC(2030, 0, 1);
export const SEED = Number(process.env.AUTHGUARD_SEED ?? 1);
export const runs = (usual) => usual * Number(process.env.AUTHGUARD_EFFORT ?? 1);

const one = fc.constantFrom;
const rarely = (arbitrary, freq = 3) => fc.oneof({ arbitrary: fc.constant(undefined), weight: freq }, arbitrary);
const plain = (names) => fc.oneof(one(...names), fc.subarray(names, { minLength: 1 }));
const guard = (names) => fc.oneof({ arbitrary: plain(names), weight: 4 }, fc.record({ not: plain(names) }));
const open = fc.record({ from: one('any', 'any', ['operator'], ['operator', 'state']) });
const named = (names) => fc.oneof({ arbitrary: guard(names), weight: 5 }, open);
const amount = (values) =>
  fc.oneof(guard(values), fc.record({ max: one(...values) }), fc.record({ min: one(...values) }), open);

const AREAS = ['dock', 'a', 'b', 'c', 'shed', 'near', 'all'];
const SPEEDS = [0.2, 0.5, 1];
const call = (action, args) => fc.record({ action: one(action), args: fc.record(args) });
const calls = fc.oneof(
  call('navigate', { to: named(AREAS), speed: rarely(amount(SPEEDS)), via: rarely(named(AREAS), 6) }),
  call('navigate', { to: plain(AREAS) }),
  call('pick', { object: named(SITE.objects) }),
  call('place', { object: named(SITE.objects), onto: rarely(named(AREAS), 1) }),
  call('wait', { seconds: amount([1, 5, 30]) }),
  call('sense', { sensor: named(['camera', 'lidar']) }),
  call('drive', { speed: amount(SPEEDS) }),
);
const guards = fc.record({
  at: rarely(guard(AREAS), 1),
  holding: rarely(guard(['none', ...SITE.objects])),
  battery: rarely(one({ min: 0.5 }, { min: 0.2 }, { max: 0.6 })),
});
const common = { when: rarely(guards, 2), while: rarely(guards, 8), risk: rarely(one('high'), 6) };
const ids = fc.subarray(['s0', 's1', 's2'], { maxLength: 2 });
const grantWith = (more) =>
  fc.tuple(calls, fc.record({ ...common, ...more })).map(([head, tail]) => ({ ...head, ...tail }));

export const missions = fc
  .record({
    valid_for: one('10m', '10m', '10m', '20m'),
    stay_within: rarely(one(['near'], ['all'], ['all', 'shed']), 2),
    limits: fc.record({ speed: rarely(one(...SPEEDS), 1), seconds: rarely(one(5, 30), 5) }),
    budget: fc.record({ actions: rarely(one(2, 4), 5), distance: rarely(one(5, 40), 8) }),
    steps: fc.array(grantWith({ after: rarely(ids, 2), attempts: rarely(one(1, 2)) }), { maxLength: 3 }),
    allow: fc.array(grantWith({ max_uses: rarely(one(1, 2), 2), after: rarely(ids, 8), until: rarely(ids, 8) }), {
      maxLength: 3,
    }),
  })
  .map(({ steps, ...rest }) => {
    const file = { name: 'm', robot: 'r', ...rest, steps: steps.map((step, at) => ({ id: `s${at}`, ...step })) };
    return JSON.parse(JSON.stringify(file));
  })
  .filter(payloadOf);

export function payloadOf(file) {
  try {
    return completeMission(parseMission(file, site), { now: NOW, issuer: 'key', id: 'm' });
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function pathsIn(value, path = []) {
  const inner = typeof value === 'object' ? Object.entries(value) : [];
  return inner.flatMap(([key, part]) => [[...path, key], ...pathsIn(part, [...path, key])]);
}
const at = (value, path) => path.reduce((part, key) => part?.[key], value);

/** A mission and a small edit of it: a part is dropped, or taken from another mission. */
export const edits = fc
  .tuple(
    missions,
    missions,
    fc.array(fc.tuple(fc.nat(), fc.nat(), fc.nat(3)), { minLength: 1, maxLength: 2 }),
    fc.boolean(),
  )
  .map(([before, donor, changes, swap]) => {
    const after = structuredClone(before);
    for (const [where, what, kind] of changes) {
      const paths = pathsIn(after).slice(2);
      const path = paths[where % paths.length];
      const [parent, key] = [at(after, path.slice(0, -1)), path.at(-1)];
      const gifts = [donor, before].flatMap((from) =>
        pathsIn(from)
          .filter((other) => other.at(-1) === key)
          .map((other) => at(from, other)),
      );
      if (kind === 0 && Array.isArray(parent)) parent.push(...parent.splice(Number(key), 1));
      else if (kind > 1) parent[key] = structuredClone(gifts[what % gifts.length] ?? parent[key]);
      else if (Array.isArray(parent)) parent.splice(Number(key), 1);
      else delete parent[key];
    }
    return swap ? [after, before] : [before, after];
  })
  .filter((pair) => pair.every(payloadOf) && JSON.stringify(pair[0]) !== JSON.stringify(pair[1]));

export const play = (mission, events) => runScenario(parseScenario({ site: SITE, mission, events }));
