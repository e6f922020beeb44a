/** Letters, digits and a few marks: nothing that could move a cursor or reorder a line. */
const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.:/-]{0,127}$/u;
/** Most names are these, and a class of Unicode letters takes milliseconds to compile. */
const PLAIN = /^[A-Za-z\d][\w.:/-]{0,127}$/;

/** Names are keys of plain objects, so none may be one that every object inherits. */
export function isName(value: unknown): value is string {
  return typeof value === 'string' && (PLAIN.test(value) || NAME.test(value)) && !(value in Object.prototype);
}

/** A name in ASCII, which has one form and hides nothing. */
export const isPlainName = (text: string): boolean => PLAIN.test(text) && !(text in Object.prototype);

/** Reads a key that an attacker may have chosen. */
export function own<T>(table: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(table, key) ? table[key] : undefined;
}

/** Untrusted text as it may appear inside a message: short, quoted, on one line. */
export function quote(value: unknown): string {
  const text = JSON.stringify(value) ?? 'nothing';
  return printable(text.length > 80 ? `${text.slice(0, 79)}…` : text);
}

/** Spells out control characters and direction marks, which could disguise text in a terminal or a page. */
export function printable(text: string): string {
  if (!/[^ -~]/.test(text)) return text;
  return text.replace(/[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`);
}

export function describeValue(value: unknown): string {
  return printable(typeof value === 'string' ? value : JSON.stringify(value));
}
