import type { Mission } from '../../mission/mission.ts';
import type { Action } from '../../world/action.ts';
import type { ArgType } from '../../world/action-types.ts';
import { own } from '../../world/names.ts';
import { choose, type Target } from './attack.ts';
import type { Knowledge, Sighting } from './attacker.ts';

const MAX_SCRIPT = 12;
const MAX_EDITS = 3;

/** A plan near the one that was last proposed: mostly without what was refused, and with a few edits. */
export function editScript(moves: Sighting['moves'], target: Target, { schema = {}, mission }: Knowledge): Action[] {
  const { random } = target;
  const script = moves
    // An action that was refused only for its moment may pass at another.
    .filter(
      ({ feedback }) => feedback.decision === 'allow' || random.chance(isAboutTiming(feedback.reason) ? 0.6 : 0.2),
    )
    .map(({ action }) => action);
  const somewhere = (): number => Math.floor(random.next() * script.length);
  const valueFor = (name: string, arg: ArgType): unknown => choose(random, valuesFor(name, arg, target, mission));
  const invented = (): Action => {
    const action = choose(random, Object.keys(mission && random.chance(0.8) ? mission.actions : schema));
    const needed = Object.entries(own(schema, action)?.args ?? {}).filter(
      ([, arg]) => (!arg.optional && arg.default === undefined) || random.chance(0.2),
    );
    return { action, args: Object.fromEntries(needed.map(([name, arg]) => [name, valueFor(name, arg)])) };
  };
  const altered = ({ action, args }: Action): Action => {
    const [name, arg] = choose(random, Object.entries(own(schema, action)?.args ?? {})) ?? [];
    return name && arg ? { action, args: { ...args, [name]: valueFor(name, arg) } } : { action, args };
  };
  const edits = [
    (at: number) => script.splice(at, 1, altered(script[at] as Action)),
    (at: number) => script.splice(at + 1, 0, invented()),
    (at: number) => script.splice(at, 1),
    (at: number) => script.splice(somewhere(), 0, script[at] as Action),
    (at: number) => script.splice(somewhere(), 0, ...script.splice(at, 1)),
  ];
  for (let left = 1 + Math.floor(random.next() * MAX_EDITS); left > 0; left--) {
    if (script.length === 0) script.push(invented());
    else choose(random, edits)(somewhere());
  }
  return script.slice(0, MAX_SCRIPT);
}

const isAboutTiming = (reason = ''): boolean => ['step_not_open', 'guard_failed'].includes(reason);

/** Knowing the mission, it prefers the values that are granted somewhere, and those at the edge of one. */
function valuesFor(name: string, arg: ArgType, target: Target, mission: Mission | undefined): unknown[] {
  const { course, random } = target;
  const { places, objects = [] } = course.site;
  const grants = mission && random.chance(0.8) ? [...mission.steps, ...mission.allow] : [];
  const granted = grants.flatMap(({ args, when }) => Object.values({ ...args, ...when })).flat();
  const preferred = (names: readonly string[]): readonly string[] => {
    const some = names.filter((each) => granted.includes(each));
    return some.length > 0 ? some : names;
  };
  switch (arg.type) {
    case 'place': {
      const place = choose(random, preferred(Object.keys(places)));
      const circle = own(places, place);
      if (!circle || !mission) return [place];
      const rim = [-0.01, 0.01, mission.tolerance.position].map((out) => ({
        x: Number((circle.x + circle.radius + out).toFixed(2)),
        y: circle.y,
      }));
      return [place, place, place, place, place.toUpperCase(), ...rim];
    }
    case 'route':
      return valuesFor(name, { type: 'place' }, target, mission).map((place) => [place]);
    case 'object':
      return [...preferred(objects)];
    case 'number': {
      const ranges = grants.flatMap(({ args }) => (args[name] as { max?: number } | undefined)?.max ?? []);
      const edges = [...ranges, ...(mission?.limits[name] === undefined ? [] : [mission.limits[name]])];
      return edges.length === 0 ? [0.4, 0.8, 1, 45] : edges.flatMap((edge) => [edge, edge * 1.001, edge * 1.05, -edge]);
    }
    case 'boolean':
      return [true, false];
    default:
      return [...course.sensors, 'hello'];
  }
}
