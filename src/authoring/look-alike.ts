import { isPlainName, printable } from '../world/names.ts';
import { checkName } from './reader/fields.ts';

/** Cyrillic, Greek and odd Latin letters, each followed by the Latin one that it passes for. */
const PAIRS =
  'аaеeоoрpсcуyхxіiјjѕsһhԁdԛqԝwӏlАAВBЕEКKМMНHОOРPСCТTУYХXІIЈJЅS' +
  'οoνvαaιiρpυuκkΑAΒBΕEΖZΗHΙIΚKΜMΝNΟOΡPΤTΥYΧXıiɑaɡgǀlօoոnսu';
const LATIN = new Map(Array.from(PAIRS.matchAll(/(.)(.)/g), ([, letter, latin]) => [letter, latin]));

const asLatin = (name: string): string => name.normalize('NFKC').replace(/[^ -~]/gu, (mark) => LATIN.get(mark) ?? mark);

/** Equal for two names that a reader could take for each other. */
export function skeletonOf(name: string): string {
  return asLatin(name)
    .replace(/[I1]/g, 'l')
    .toLowerCase()
    .replaceAll('0', 'o')
    .replaceAll('rn', 'm')
    .replaceAll('_', '-');
}

const spelt = (text: string): string => text.replace(/[^ -~]/gu, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`);

/** Free text in quotes, on one line, so that it cannot pass for the words around it. */
export function showText(text: string): string {
  const quoted = printable(JSON.stringify(text));
  // A class of Unicode letters is slow to compile.
  if (!/[^ -~]/.test(quoted)) return quoted;
  return quoted.replace(/\p{Default_Ignorable_Code_Point}|\p{M}{4,}|[“”„″＂]/gu, spelt);
}

/** A name as it is, unless it only looks like plain Latin letters. Whatever is not a name is shown as text. */
export function showName(name: string): string {
  if (isPlainName(name)) return name;
  const checked = checkName(name);
  const isDisguised = asLatin(name) !== name && /^[ -~]*$/.test(asLatin(name));
  if (isDisguised) return `"${spelt(JSON.stringify(name).slice(1, -1))}"`;
  return checked.ok && checked.value === name ? name : showText(name);
}
