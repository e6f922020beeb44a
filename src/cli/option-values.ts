import { InvalidArgumentError, Option } from 'commander';
import { durationText, toDuration, toNumber } from '../authoring/reader/quantities.ts';

// Readers of options' values. They take what a file takes, such as `0,5` and `30 min`.

/** For an option that may be given more than once. */
export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function positiveNumber(written: string): number {
  const number = toNumber(written);
  if (number.ok && number.value > 0) return number.value;
  throw new InvalidArgumentError(number.ok ? 'It must be above 0.' : number.problem);
}

export function portNumber(written: string): number {
  if (/^\d+$/.test(written) && Number(written) <= 65_535) return Number(written);
  throw new InvalidArgumentError('A port is a number from 0 to 65535.');
}

/** Its value, `usual` and `least` are milliseconds. */
export function durationOption(flags: string, description: string, usual: number, least = 1): Option {
  return new Option(flags, description).default(usual, durationText(usual)).argParser((written) => {
    const duration = toDuration(written);
    if (duration.ok && duration.value >= least) return duration.value;
    throw new InvalidArgumentError(duration.ok ? `It must be at least ${durationText(least)}.` : duration.problem);
  });
}
