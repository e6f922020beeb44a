import { randomBytes } from 'node:crypto';
import { Database } from './postgres-database.ts';

/** Of the row `log`. Only the database's clock is read, so the replicas' clocks need not agree. */
export const IS_FREE =
  'NOT EXISTS (SELECT FROM authguard_replicas held WHERE held.id = log.holder AND expires > now())';

const RENEW = `
  INSERT INTO authguard_replicas VALUES ($1, $2, $3, now() + $4 * interval '1 millisecond')
  ON CONFLICT (id) DO UPDATE SET expires = excluded.expires`;
const SURVEY = `
  SELECT replica.id, url, coalesce(array_agg(log.id) FILTER (WHERE log.id IS NOT NULL), '{}') AS logs
  FROM authguard_replicas replica LEFT JOIN authguard_logs log ON holder = replica.id
  WHERE fleet = $1 AND expires > now() GROUP BY replica.id ORDER BY replica.id`;
const NUMBER = 'SELECT id, name FROM authguard_logs WHERE name = ANY($1)';
// The holder is compared with the one first seen: a row that was taken meanwhile is checked again against an old
// snapshot of the replicas, in which its new holder may be missing.
const ACQUIRE = `
  WITH free AS (SELECT id, holder FROM authguard_logs log WHERE id = ANY($2) AND ${IS_FREE} LIMIT $3)
  UPDATE authguard_logs log SET holder = $1, epoch = epoch + 1 FROM free
  WHERE log.id = free.id AND log.holder IS NOT DISTINCT FROM free.holder RETURNING log.id`;
const RELEASE = 'UPDATE authguard_logs SET holder = NULL WHERE holder = $1 AND id = ANY($2)';
const LEAVE = "DELETE FROM authguard_replicas WHERE id = $1 OR expires < now() - interval '1 day'";

export interface Replica {
  readonly id: string;
  readonly url: string;
  /** The numbers of the logs that it holds. */
  readonly logs: readonly number[];
}

/** The replicas of a fleet whose leases are good. */
export async function replicasOf(store: string, fleet: string): Promise<Replica[]> {
  const database = await Database.use(store, false);
  return database.query<Replica>(SURVEY, [fleet]).finally(() => database.release());
}

/** One replica's lease. It covers all the robots that the replica holds, so one small write renews them all. */
export class Lease {
  readonly id = randomBytes(8).toString('hex');
  /** Milliseconds. */
  readonly length: number;
  readonly #database: Database;
  readonly #fleet: string;
  #until = -Infinity;
  #since = Infinity;

  static async open(store: string, fleet: string, length: number): Promise<Lease> {
    return new Lease(await Database.use(store, true), fleet, length);
  }

  private constructor(database: Database, fleet: string, length: number) {
    this.#database = database;
    this.#fleet = fleet;
    this.length = length;
  }

  /** Counted from before the renewal was sent, so it ends here no later than it does in the database. */
  get isValid(): boolean {
    return performance.now() < this.#until;
  }

  /** After an outage every lease has run out. Waiting one length lets the others renew before they are robbed. */
  get isSettled(): boolean {
    return this.isValid && performance.now() - this.#since >= this.length;
  }

  /** `url` is where the other replicas reach this one. */
  async renew(url: string): Promise<void> {
    const sent = performance.now();
    await this.#query('renew', RENEW, this.id, this.#fleet, url, this.length);
    if (!this.isValid) this.#since = this.#until === -Infinity ? -Infinity : performance.now();
    this.#until = sent + this.length;
  }

  /** The replicas whose leases are good. */
  survey(): Promise<Replica[]> {
    return this.#query('survey', SURVEY, this.#fleet);
  }

  async numbersOf(names: readonly string[]): Promise<Map<string, number>> {
    const rows = await this.#query<{ id: number; name: string }>('number', NUMBER, names);
    return new Map(rows.map(({ id, name }) => [name, id]));
  }

  /** Takes up to `most` of these logs from nobody, or from a replica whose lease has run out, and fences that one. */
  async acquire(logs: readonly number[], most: number): Promise<number[]> {
    return (await this.#query<{ id: number }>('acquire', ACQUIRE, this.id, logs, most)).map(({ id }) => id);
  }

  async release(logs: readonly number[]): Promise<void> {
    await this.#query('release', RELEASE, this.id, logs);
  }

  /** Frees all that it holds at once. If the database is away, the lease runs out instead. */
  async close(): Promise<void> {
    this.#until = 0;
    await this.#query('leave', LEAVE, this.id).catch(() => {});
    await this.#database.release();
  }

  #query<Row>(name: string, text: string, ...values: unknown[]): Promise<Row[]> {
    return this.#database.query(text, values, name, 'lease');
  }
}
