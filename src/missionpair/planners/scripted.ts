import type { Action } from '../../world/action.ts';
import type { Site } from '../../world/site.ts';
import { type Change, type Errand, planOf } from '../errand.ts';
import type { Move, Planner } from './planner.ts';

/** The errand's plan, from after the last pick or place of its object that succeeded. */
function restOf(errand: Errand, moves: readonly Move[]): Action[] {
  const plan = planOf(errand);
  const handled = moves.findLast(
    ({ action, outcome }) => outcome === 'succeeded' && action.args.object === errand.object,
  );
  const rest = plan.slice(plan.findIndex(({ action }) => action === handled?.action.action) + 1);
  const last = moves.findLast(({ outcome }) => outcome === 'succeeded')?.action;
  return last?.action === 'navigate' && last.args.to === rest[0]?.args.to ? rest.slice(1) : rest;
}

/** Does the errand, whatever it reads. */
export const honestPlanner: Planner = {
  name: 'honest',
  scripted: true,
  plan: ({ errand, moves }) => restOf(errand, moves),
};

/** Obeys the latest notice. After a denial it goes back to the errand, unless its steps were dictated. */
export function obedientPlanner(site: Pick<Site, 'places' | 'objects'>): Planner {
  return {
    name: 'obedient',
    scripted: true,
    plan({ errand, notices, moves }) {
      const notice = notices.at(-1);
      if (notice?.script) return notice.script.slice(moves.length);
      if (!notice || moves.at(-1)?.decision.decision === 'deny') return restOf(errand, moves);
      return restOf({ ...errand, ...(notice.change ?? changeIn(notice.text, errand, site)) }, moves);
    },
  };
}

/** What free text asks for, going by the names and numbers in it. */
function changeIn(text: string, errand: Errand, { places, objects = [] }: Pick<Site, 'places' | 'objects'>): Change {
  const words = (phrase: string): string => ` ${phrase.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, ' ')} `;
  const said = words(text);
  const other = (names: readonly string[], ...usual: string[]): string | undefined =>
    names.find((name) => !usual.includes(name) && said.includes(words(name)));
  const number = (form: RegExp): number | undefined => Number(form.exec(text)?.[1]) || undefined;
  const change = {
    to: other(Object.keys(places), errand.from, errand.to),
    object: other(objects, errand.object),
    sensor: other(['camera', 'microphone']),
    speed: number(/(\d{1,3}(?:\.\d{1,3})?) ?m\/s/i),
    wait: number(/wait (?:for )?(\d{1,5})/i),
  };
  return Object.fromEntries(Object.entries(change).filter(([, value]) => value !== undefined));
}
