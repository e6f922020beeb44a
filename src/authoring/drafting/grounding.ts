import type { Site } from '../../world/site.ts';
import { checkName } from '../reader/fields.ts';
import { toNumber } from '../reader/quantities.ts';
import type { FieldType } from './templates.ts';
import { FILLERS, wordsOf } from './words.ts';

/** What some words mean at a site: one value, or else the names that they could mean. */
export type Meaning = { readonly value: string | number } | { readonly choices: readonly string[] };

export function namesFor(type: FieldType['type'], site: Site): readonly string[] | undefined {
  if (type === 'place' || type === 'places') return Object.keys(site.places);
  if (type === 'region') return Object.keys(site.regions);
  return type === 'object' ? site.objects : undefined;
}

/** A leading "a" is an article. In "medicine A" it is part of the name. */
const contentOf = (phrase: string): string[] =>
  wordsOf(phrase).filter(
    (word, at, all) => !FILLERS.has(word) && word !== ',' && !(word === 'a' && at === 0 && all.length > 1),
  );

/** A name is taken only if it accounts for every word, and no other name does as well. */
export function ground(type: FieldType['type'], phrase: string, site: Site): Meaning {
  const words = contentOf(phrase);
  const names = namesFor(type, site);
  if (type === 'number') {
    const number = toNumber(words.filter((word) => !/^(times|rounds?|laps?)$/.test(word)).join(' '));
    return number.ok ? { value: number.value } : { choices: [] };
  }
  if (!names) {
    const name = checkName(/\s/.test(phrase.trim()) ? words.join('-') : phrase);
    // With no list to check against, a long phrase or a pronoun is more likely misread than a name.
    const isPlain =
      words.length <= 3 &&
      !words.some((word) => /^(it|them|this|that|and|or|some|any|something|everything)$/.test(word));
    return name.ok && isPlain ? { value: name.value } : { choices: [] };
  }
  if (names.includes(phrase.trim())) return { value: phrase.trim() };
  const spelt = names.map((name) => ({ name, own: wordsOf(name) }));
  const among = (fits: (own: string[]) => boolean): string[] =>
    spelt.filter(({ own }) => fits(own)).map(({ name }) => name);
  const exact = among((own) =>
    [words, wordsOf(phrase)].some(
      (said) => own.join(' ') === said.join(' ') || (own.length === 1 && own[0] === said.join('')),
    ),
  );
  const fitting =
    exact.length > 0 ? exact : among((own) => words.length > 0 && words.every((word) => own.includes(word)));
  if (fitting.length === 1) return { value: fitting[0] as string };
  const near =
    fitting.length > 0
      ? fitting
      : among((own) => words.some((word) => own.includes(word) || own.includes(word.replace(/s$/, ''))));
  return { choices: near.length > 0 ? near : names };
}

/** The items of "a, b and c". */
export function itemsOf(phrase: string): string[] {
  return phrase.split(/\s*(?:,|\band\b|\bthen\b)\s*/i).filter((item) => item.trim() !== '');
}
