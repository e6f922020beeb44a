import { type Commit, Fenced, type LogReader, type Store } from '../gate/store.ts';
import { STARTED_BY_KEY } from './keyed.ts';
import { Database } from './postgres-database.ts';
import { IS_FREE } from './postgres-leases.ts';
import { encodeValues, parseValue } from './values.ts';

const FIND = 'SELECT n, id FROM unnest($1::text[]) WITH ORDINALITY given(name, n) JOIN authguard_logs USING (name)';
const CREATE = 'INSERT INTO authguard_logs (name) VALUES ($1) ON CONFLICT (name) DO UPDATE SET name = $1 RETURNING id';
const CLAIM = `
  UPDATE authguard_logs log SET epoch = epoch + 1, holder = replica
  FROM unnest($1::int[], $2::text[]) WITH ORDINALITY given(id, replica, n)
  WHERE log.id = given.id AND CASE WHEN replica IS NULL THEN ${IS_FREE} ELSE holder = replica END RETURNING n, epoch`;
const FREE = `SELECT FROM authguard_logs log WHERE id = $1 AND ${IS_FREE}`;
const GET = `
  SELECT n, (SELECT json FROM authguard_values WHERE log = given.log AND key = given.key COLLATE "C")
  FROM unnest($1::int[], $2::text[]) WITH ORDINALITY given(log, key, n)`;
const READ = 'SELECT text FROM authguard_records WHERE log = $1 AND seq >= $2 ORDER BY seq LIMIT $3';
const KEYED = `
  SELECT text FROM authguard_records WHERE log = $1 AND seq >= $2 AND ${STARTED_BY_KEY} ORDER BY seq DESC LIMIT $3`;
const SPAN =
  'SELECT n, dropped, last FROM unnest($1::int[]) WITH ORDINALITY given(id, n) JOIN authguard_logs USING (id)';
const DROP = `
  WITH log AS (
    UPDATE authguard_logs SET dropped = greatest(dropped, least($2, last)) WHERE id = $1 RETURNING dropped
  ), gone AS (
    DELETE FROM authguard_records WHERE log = $1 AND seq <= (SELECT dropped FROM log)
  ) INSERT INTO authguard_values SELECT $1, * FROM unnest($3::text[], $4::text[])
  ON CONFLICT (log, key) DO UPDATE SET json = excluded.json`;
const ERASE = `
  WITH records AS (DELETE FROM authguard_records WHERE log = $1), kept AS (DELETE FROM authguard_values WHERE log = $1)
  UPDATE authguard_logs SET epoch = epoch + 1, dropped = $2, last = $2 WHERE id = $1`;

const nothing = (): void => {};

/** Opens the log of this name, or creates it. A `replica` can claim it only while the robot is leased to that replica. */
export function openPostgresStore(url: string, name: string, replica?: string): Promise<PostgresStore> {
  return open(url, name, true, replica);
}

/** Needs only the right to SELECT. */
export function openPostgresReader(url: string, name: string): Promise<LogReader> {
  return open(url, name, false);
}

async function open(url: string, name: string, mayCreate: boolean, replica?: string): Promise<PostgresStore> {
  const database = await Database.use(url, mayCreate);
  try {
    let log = await database.gather<{ id: number }>(FIND, [name], 'find');
    if (!log && mayCreate) [log] = await database.query<{ id: number }>(CREATE, [name]);
    if (!log) throw new Error(`${database.name}: it does not hold the log ${name}`);
    return new PostgresStore(database, log.id, replica);
  } catch (error) {
    await database.release();
    throw error;
  }
}

export class PostgresStore implements Store {
  readonly #database: Database;
  readonly #log: number;
  readonly #replica: string | null;
  #last: Promise<unknown> = Promise.resolve();
  #closing: Promise<void> | undefined;

  constructor(database: Database, log: number, replica?: string) {
    this.#database = database;
    this.#log = log;
    this.#replica = replica ?? null;
  }

  async claim(): Promise<number> {
    const row = await this.#gather<{ epoch: string }>('claim', CLAIM, this.#replica);
    if (row) return Number(row.epoch);
    throw new Fenced('another replica of its fleet holds this robot');
  }

  /** Whether a replica other than this one has a good lease on the robot. */
  async isLeased(): Promise<boolean> {
    return this.#replica === null && (await this.#query('free', FREE)).length === 0;
  }

  async commit(commit: Commit): Promise<void> {
    const isWritten = await this.#inTurn(() => this.#database.writer.write(this.#log, commit));
    if (!isWritten) throw new Fenced('another process has claimed this robot');
  }

  async get(key: string): Promise<unknown> {
    const row = await this.#gather<{ json: string | null }>('get', GET, key);
    return parseValue(row?.json ?? undefined);
  }

  async read(first: number, limit: number): Promise<string[]> {
    return (await this.#query<{ text: string }>('read', READ, first, limit)).map(({ text }) => text);
  }

  /** The latest decisions from `first` on that have an idempotency key and are no denials. A takeover has no time for more. */
  async keyed(first: number, most: number): Promise<string[]> {
    return (await this.#query<{ text: string }>('keyed', KEYED, first, most)).map(({ text }) => text).reverse();
  }

  async span(): Promise<{ first: number; last: number }> {
    const row = await this.#gather<{ dropped: string; last: string }>('span', SPAN);
    if (!row) throw new Error(`${this.#database.name}: the log is gone`);
    return { first: Number(row.dropped) + 1, last: Number(row.last) };
  }

  async drop(last: number, values: Commit['values']): Promise<void> {
    const kept = new Map(encodeValues(values));
    await this.#query('drop', DROP, last, [...kept.keys()], [...kept.values()]);
  }

  /** Empties the log, for a copy of one whose first `dropped` records were archived. */
  async erase(dropped: number): Promise<void> {
    await this.#query('erase', ERASE, dropped);
  }

  close(): Promise<void> {
    this.#closing ??= this.#last.then(() => this.#database.release());
    return this.#closing;
  }

  #query<Row>(name: string, text: string, ...values: unknown[]): Promise<Row[]> {
    return this.#inTurn(() => this.#database.query<Row>(text, [this.#log, ...values], name));
  }

  #gather<Row>(name: string, text: string, ...values: unknown[]): Promise<Row | undefined> {
    return this.#inTurn(() => this.#database.gather<Row>(text, [this.#log, ...values], name));
  }

  #inTurn<Result>(call: () => Promise<Result>): Promise<Result> {
    if (this.#closing) return Promise.reject(new Error(`${this.#database.name}: the log is closed`));
    const result = this.#last.then(call);
    // It must not hold on to the rows.
    this.#last = result.then(nothing, nothing);
    return result;
  }
}
