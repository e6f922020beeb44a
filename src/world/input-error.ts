export interface Problem {
  readonly message: string;
  readonly file?: string;
  readonly line?: number;
}

function describe({ message, file, line }: Problem): string {
  if (file === undefined) return line === undefined ? message : `line ${line}: ${message}`;
  return line === undefined ? `${file}: ${message}` : `${file}:${line}: ${message}`;
}

/** Something that a person supplied is wrong. The command exits 2 with the message and no stack trace. */
export class InputError extends Error {
  override readonly name = 'InputError';
  readonly problems: readonly Problem[];

  constructor(problems: string | Problem | readonly Problem[]) {
    const list = typeof problems === 'string' ? [{ message: problems }] : [problems].flat();
    super(list.map(describe).join('\n'));
    this.problems = list;
  }
}

/** The text of whatever was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
