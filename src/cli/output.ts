import { printable } from '../world/names.ts';

export const EXIT = { ok: 0, refused: 1, usage: 2 } as const;

export interface JsonOption {
  readonly json?: boolean;
}

const forTerminal = (text: string): string => `${text.split('\n').map(printable).join('\n')}\n`;

/** Prints text for a person. Control characters are spelt out, since planners write some of it. */
export function say(text = ''): void {
  process.stdout.write(forTerminal(text));
}

export function warn(text: string): void {
  process.stderr.write(forTerminal(text));
}

/** Prints one line of JSON. JSON escapes only the ASCII controls, so the others are escaped here. */
export function sayJson(value: unknown): void {
  const escaped = JSON.stringify(value).replace(
    /[\u007f-\u009f\u200e\u200f\u2028-\u202e\u2066-\u2069]/g,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  process.stdout.write(`${escaped}\n`);
}

/** Prints a command's result, as JSON under `--json`. */
export function report({ json }: JsonOption, value: unknown, text: string): void {
  if (json) sayJson(value);
  else say(text);
}
