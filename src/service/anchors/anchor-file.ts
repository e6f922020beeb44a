import { readFile } from 'node:fs/promises';

/**
 * A witness never lets a log go back, so when an operator accepts a rollback the log goes on under a new origin.
 * Every later checkpoint then says, under its signature, that history was abandoned.
 */
export const originAfter = (origin: string, restarts: number): string =>
  restarts === 0 ? origin : `${origin}/restart-${restarts}`;

export const restartsOf = (origin: string): number => Number(/\/restart-(\d+)$/.exec(origin)?.[1] ?? 0);

/** Says nothing of the log's own size, so that the gate knows it for the same contradiction as the log grows. */
export const rolledBack = (seen: number, by: string): string =>
  `the log was rolled back or rewritten: it does not begin with the ${seen} records that ${by} saw`;

/** The latest checkpoint that the witness cosigned. */
export const witnessedPath = (target: string): string => `${target}.witnessed`;

/** The last checkpoint of the history that a restart gave up. */
export const abandonedPath = (target: string, restart: number): string => `${target}.abandoned-${restart}`;

/** Signed text as it was written, whatever an editor or a mail program has done to its line ends since. */
export const asWritten = (text: string): string => `${text.trim().replaceAll('\r\n', '\n')}\n`;

export async function readNote(path: string): Promise<string | undefined> {
  try {
    return asWritten(await readFile(path, 'utf8'));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}
