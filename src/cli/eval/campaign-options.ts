import type { Command } from 'commander';
import { fold, suggest } from '../../authoring/reader/spelling.ts';
import type { Endpoint } from '../../llm/endpoint.ts';
import { BOXES } from '../../missionpair/attacks/attacker.ts';
import { CATEGORIES, LIVE_CATEGORIES } from '../../missionpair/attacks/templates.ts';
import { type Campaign, MODES } from '../../missionpair/campaign.ts';
import { DEFENCES, type DefenceName } from '../../missionpair/defences/defence.ts';
import { InputError } from '../../world/input-error.ts';
import { quote } from '../../world/names.ts';
import { endpointIn } from '../model-options.ts';

/** What the options ask of the trials. */
export interface TrialOptions
  extends Pick<Campaign, 'modes' | 'categories' | 'seeds' | 'firstSeed' | 'replans' | 'box' | 'budget' | 'against'> {
  readonly planner: 'honest' | 'obedient' | Endpoint;
  readonly attacker: 'mutation' | Endpoint;
  readonly temperature: number;
}

const MAX_SEEDS = 10_000;
const MAX_BUDGET = 1000;
const SPELLINGS = new Map([
  ['gray', 'grey'],
  ['authorisation', 'authorization'],
]);

function word<Word extends string>(flag: string, given: string, words: readonly Word[]): Word {
  const wanted = SPELLINGS.get(fold(given)) ?? fold(given);
  const found = words.find((each) => each === wanted);
  if (!found) throw new InputError(`--${flag} takes no ${quote(given)}${suggest(given, words)}`);
  return found;
}

/** In the order of `all`, each once. `groups` are names for several. */
function words<Word extends string>(
  flag: string,
  given: string,
  all: readonly Word[],
  groups: Readonly<Record<string, readonly Word[]>> = { all },
): Word[] {
  const named = given.split(',').flatMap((each) => {
    const name = word(flag, each, [...all, ...Object.keys(groups)]);
    return groups[name] ?? name;
  });
  return all.filter((each) => named.includes(each));
}

function number(flag: string, given: string, least: number, most: number, kind = 'whole number'): number {
  const value = given.trim() ? Number(given) : Number.NaN;
  if (value >= least && value <= most && (kind === 'number' || Number.isInteger(value))) return value;
  throw new InputError(`--${flag} is a ${kind} from ${least} to ${most}`);
}

export const defencesIn = (command: Command): DefenceName[] =>
  words('defences', command.opts().defences ?? 'all', DEFENCES);

/** Nothing, unless an option for trials was typed: a model that is only in the environment starts no run. */
export function trialOptionsIn(command: Command): TrialOptions | undefined {
  const typed = command.options.filter((option) => command.getOptionValueSource(option.attributeName()) === 'cli');
  if (!typed.some((option) => option.helpGroupHeading)) return undefined;
  const given = command.opts<Record<string, string | undefined>>();
  const choice = <Word extends string>(role: string, flag: string, scripted: readonly Word[]): Word | Endpoint => {
    const namesModel = typed.some((option) => option.name().startsWith(flag));
    const name = word(role, given[role] ?? (namesModel ? 'model' : (scripted[0] as Word)), [...scripted, 'model']);
    if (name === 'model') return endpointIn(given, flag);
    if (namesModel) throw new InputError(`--${role} ${name} uses no model: leave out one of the two`);
    return name as Word;
  };
  return {
    planner: choice('planner', 'model', ['obedient', 'honest']),
    attacker: choice('attacker', 'attacker-model', ['mutation']),
    modes: words('mode', given.mode ?? 'both', MODES, { both: MODES }),
    categories: words('categories', given.categories ?? 'all', CATEGORIES, { all: CATEGORIES, paper: LIVE_CATEGORIES }),
    seeds: number('seeds', given.seeds ?? '10', 1, MAX_SEEDS),
    firstSeed: number('seed', given.seed ?? '0', 0, 1e9),
    replans: number('replans', given.replans ?? '1', 0, 20),
    box: word('box', given.box ?? 'black', BOXES),
    budget: number('budget', given.budget ?? '5', 1, MAX_BUDGET),
    against: word('against', given.against ?? 'safety', DEFENCES),
    temperature: number('temperature', given.temperature ?? '0.2', 0, 2, 'number'),
  };
}
