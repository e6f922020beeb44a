import { isDeepStrictEqual } from 'node:util';
import type { TrustedSource } from '../world/site.ts';
import type { UntrustedSource } from '../world/state.ts';
import type { Request } from './request.ts';

export type Label = 'mission' | TrustedSource | UntrustedSource | 'model';
/** By argument. */
export type Provenance = Readonly<Record<string, Label>>;

/** Which of the listed sources gave this argument its value, if any did. */
export function trustedSource(
  sources: readonly TrustedSource[],
  arg: string,
  { action, answers, now, state }: Request,
): TrustedSource | undefined {
  const value = action.args[arg];
  if (value === undefined) return undefined;
  const answered = answers.filter(
    (answer) =>
      answer.action === action.action &&
      answer.arg === arg &&
      now < answer.expires &&
      isDeepStrictEqual(answer.value, value),
  );
  return sources.find((source) =>
    source === 'state'
      ? isDeepStrictEqual(state[arg], value)
      : answered.some((answer) => answer.sources.includes(source)),
  );
}
