import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/**
 * Lets the heap grow to five times what is live before V8 marks all of it, which holds up commands and stops. Left to
 * itself it does so three times a second while images pass through, every few MB of an export, and for 0.2 s every 20 s
 * among 1,000 robots.
 */
export function collectSeldom(): void {
  setFlagsFromString('--heap-growing-percent=400');
}

/** Gives back what starting left behind, about 8 MB, which V8 would keep for half a minute. For a robot at rest. */
export function collectNow(): void {
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')({ type: 'major', flavor: 'last-resort' });
  setFlagsFromString('--no-expose-gc');
}
