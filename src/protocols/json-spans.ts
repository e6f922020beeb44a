// Finds where JSON values begin and end without parsing them. Parsing would repair what the gate must see and
// deny: it keeps only the last of a repeated key, and writes an overflowing number back as null.

export interface Span {
  readonly text: string;
  /** Where the text starts in the whole input. */
  readonly offset: number;
}

export interface Member extends Span {
  /** Absent in an array, and where the key is broken. */
  readonly key?: string;
}

/** The index of the quote that closes the string opened at `start`. A line break ends a broken one. */
function endOfString(text: string, start: number): number {
  let at = start + 1;
  while (at < text.length && text[at] !== '"' && text[at] !== '\n') at += text[at] === '\\' ? 2 : 1;
  return at;
}

/** The index after the bracket that closes the one at `start`, or -1. `comma` hears of each comma directly inside. */
export function endOfValue(text: string, start: number, comma?: (at: number) => void): number {
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    const mark = text[at];
    if (mark === '"') at = endOfString(text, at);
    else if (mark === '{' || mark === '[') depth++;
    else if (mark === ',' && depth === 1) comma?.(at);
    else if ((mark === '}' || mark === ']') && --depth === 0) return at + 1;
  }
  return -1;
}

export function trimmed(text: string, offset: number): Span {
  return { text: text.trim(), offset: offset + text.length - text.trimStart().length };
}

/** The value of a JSON string, if that is what the text is. */
export function stringIn(text: string | undefined): string | undefined {
  try {
    return text?.startsWith('"') ? (JSON.parse(text) as string) : undefined;
  } catch {
    return undefined;
  }
}

/** The members of an array or object as they were written, or nothing unless the span is exactly one of those. */
export function membersOf({ text, offset }: Span): Member[] | undefined {
  const brackets = `${text[0]}${text.at(-1)}`;
  const cuts = [0];
  if (brackets !== '[]' && brackets !== '{}') return undefined;
  if (endOfValue(text, 0, (at) => cuts.push(at)) !== text.length) return undefined;
  const members = cuts.map((cut, index) => trimmed(text.slice(cut + 1, cuts[index + 1] ?? -1), offset + cut + 1));
  if (members.length === 1 && members[0]?.text === '') return [];
  return brackets === '[]' ? members : members.map(withKey);
}

function withKey(member: Span): Member {
  const end = endOfString(member.text, 0) + 1;
  const rest = trimmed(member.text.slice(end), member.offset + end);
  if (!rest.text.startsWith(':')) return member;
  return { key: stringIn(member.text.slice(0, end)), ...trimmed(rest.text.slice(1), rest.offset + 1) };
}
