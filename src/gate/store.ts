/** One atomic, durable write. */
export interface Commit {
  readonly epoch: number;
  /** The sequence number of the first record. Records are numbered from 1. */
  readonly first: number;
  /** Each record's stored text. */
  readonly records: readonly string[];
  /** JSON values to keep by key: the snapshot, spent tokens, tree nodes. They are never changed after the call. */
  readonly values: readonly (readonly [key: string, value: unknown])[];
}

/** What reading a log needs. */
export interface LogReader {
  /** The value last committed under the key. */
  get(key: string): Promise<unknown>;
  /** Up to `limit` records in order, from sequence number `first`. Archived records are not here. */
  read(first: number, limit: number): Promise<string[]>;
  /** The sequence numbers held: `first` is 1 unless records were archived, and `last` is 0 in a new log. */
  span(): Promise<{ readonly first: number; readonly last: number }>;
  close(): Promise<void>;
}

/** One robot's log. Calls take effect in the order in which they are made. */
export interface Store extends LogReader {
  /** Becomes the owner, and returns an epoch higher than any before. */
  claim(): Promise<number>;
  /** Rejects, with nothing written, with `Fenced` unless the epoch is the latest and `first` follows the last record. */
  commit(commit: Commit): Promise<void>;
  /** Removes the records up to and including `last`, which have been archived, and keeps `values` in the same write. */
  drop(last: number, values: Commit['values']): Promise<void>;
}

/** Another process has claimed the robot. */
export class Fenced extends Error {
  override readonly name = 'Fenced';
}
