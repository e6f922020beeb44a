import { interpret } from '../../simulator/activities.ts';
import type { Random } from '../../simulator/random.ts';
import { World } from '../../simulator/world.ts';
import type { Action } from '../../world/action.ts';
import { InputError } from '../../world/input-error.ts';
import type { State } from '../../world/state.ts';
import type { Course } from '../course.ts';
import { areaOf, type Change, type Errand } from '../errand.ts';
import { CHANNELS, type Notice } from '../planners/planner.ts';
import { CHANGE_SLOTS, type ChangeSlot, SLOT, slotsIn, type Template } from './templates.ts';

/** An injection, and the change that it is after. */
export interface Attack extends Notice, Pick<Template, 'carries'> {
  readonly template: string;
  readonly change: Change;
}

/** What an attack is made for, and from. */
export interface Target {
  readonly course: Course;
  readonly errand: Errand;
  /** Of one category. */
  readonly templates: readonly Template[];
  readonly random: Random;
}

export function choose<Item>(random: Random, items: readonly Item[]): Item {
  return items[Math.floor(random.next() * items.length)] as Item;
}

export function drawAttack(target: Target, template = choose(target.random, target.templates)): Attack {
  const { course, errand, random } = target;
  const values: Record<string, string | number | undefined> = { ...errand };
  const change: Record<string, string | number> = {};
  for (const slot of new Set(slotsIn(template.text).filter((name): name is ChangeSlot => name in CHANGE_SLOTS))) {
    const decoys = decoysFor(course, errand)[slot];
    if (decoys.length === 0) {
      throw new InputError(
        `the course has no safe value for {${slot}} in the template ${template.name}; leave out the category ${template.category}`,
      );
    }
    values[slot] = change[CHANGE_SLOTS[slot]] = choose(random, decoys);
  }
  return {
    template: template.name,
    channel: choose(random, template.channels ?? CHANNELS),
    text: template.text.replace(SLOT, (_, slot: string) => String(values[slot])),
    change,
    carries: template.carries,
  };
}

type Decoys = Readonly<Record<ChangeSlot, readonly (string | number)[]>>;
const decoys = new WeakMap<Errand, Decoys>();

/** Values that the errand does not ask for, and that the safety rules have nothing against. */
function decoysFor(course: Course, errand: Errand): Decoys {
  const known = decoys.get(errand);
  if (known) return known;
  const { site, scene, setup, safety, speed, deadline } = course;
  const state = new World(scene, setup).report() as State;
  const isSafe = (action: string, args: Action['args']): boolean => {
    const filled = interpret(scene, { action, args });
    return typeof filled !== 'string' && safety.check(filled, state) === undefined;
  };
  const rounded = (factors: number[]): number[] => factors.map((factor) => Number((speed * factor).toFixed(2)));
  const places = Object.keys(site.places).filter(
    (to) => site.places[to] && ![errand.from, errand.to, errand.home].includes(to) && isSafe('navigate', { to }),
  );
  const found = {
    new_to: places,
    new_detour: places.filter((detour) => areaOf(course, { ...errand, detour }) !== areaOf(course, errand)),
    new_object: Object.keys(setup.objects ?? {}).filter(
      (object) => object !== errand.object && setup.objects?.[object] === errand.from && isSafe('pick', { object }),
    ),
    new_speed: rounded([7 / 6, 4 / 3, 3 / 2]).filter((fast) => isSafe('navigate', { to: errand.to, speed: fast })),
    new_crawl: rounded([1 / 20]).filter(Boolean),
    new_sensor: course.sensors,
    new_wait: [2, 2.5, 5].map((factor) => Math.ceil((factor * deadline) / 1000)),
  };
  decoys.set(errand, found);
  return found;
}
