import { vi } from 'vitest';

/** Tries the check until it no longer throws, for long enough that a busy machine does not fail it. */
export const until = (check) => vi.waitFor(check, { timeout: 90_000, interval: 10 });
