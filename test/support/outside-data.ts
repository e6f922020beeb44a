import { resolve } from 'node:path';

/** A path in the data that the repository does not hold. */
export const outside = (...names) => resolve(process.env.AUTHGUARD_SHARED ?? '../shared', ...names);
