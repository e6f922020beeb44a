// The lexical rules are those of the Python Language Reference, sections 2.4.1 and 2.4.5 to 2.4.6.

const DIGITS = '\\d(?:_?\\d)*';
const INTEGER = /^(?:[1-9](?:_?\d)*|0(?:_?0)*|0x(?:_?[\da-f])+|0o(?:_?[0-7])+|0b(?:_?[01])+)$/i;
const FLOAT = new RegExp(
  `^(?:(?:${DIGITS}\\.(?:${DIGITS})?|\\.${DIGITS})(?:e[+-]?${DIGITS})?|${DIGITS}e[+-]?${DIGITS})$`,
  'i',
);

/** Nothing for an imaginary number, or one that Python would refuse. */
export function numberIn(text: string): number | undefined {
  return INTEGER.test(text) || FLOAT.test(text) ? Number(text.replaceAll('_', '')) : undefined;
}

const STRING = /^([ru]?)("""|'''|"|')(.*)\2$/is;
const ESCAPE = /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|.|$)/gs;
const SIMPLE = new Map([...'\\\'"'].map((mark) => [mark, mark]))
  .set('n', '\n')
  .set('r', '\r')
  .set('t', '\t')
  .set('\n', '');

/** Nothing for bytes, for a string that is not closed, or for an escape that is rare or that Python would keep as typed. */
export function stringIn(text: string): string | undefined {
  const [, prefix, quotes, inside] = STRING.exec(text) ?? [];
  if (inside === undefined || (quotes?.length === 1 && /^(?:""|'')./s.test(text.slice(prefix?.length))))
    return undefined;
  const isRaw = prefix?.toLowerCase() === 'r';
  let isKnown = true;
  const value = inside.replace(ESCAPE, (whole, code: string) => {
    const known = code.length > 1 ? String.fromCodePoint(Number.parseInt(code.slice(1), 16)) : SIMPLE.get(code);
    isKnown &&= code !== '' && (isRaw || known !== undefined);
    return isRaw ? whole : (known ?? '');
  });
  return isKnown ? value : undefined;
}
