import { setImmediate as nextTurn } from 'node:timers/promises';
import pg from 'pg';
import { InputError, messageOf } from '../world/input-error.ts';
import { prepareSchema } from './postgres-schema.ts';
import { GroupWriter } from './postgres-writer.ts';

/** Milliseconds. Shorter than the gate's own deadline, so that a dead connection is dropped before it reloads. */
const DEADLINE = 4000;
const READERS = 4;
const LOCAL = /^(?:|localhost|127(?:\.\d+){3}|\[::1\]|%2f.*)$/i;

export type Lane = 'read' | 'write' | 'lease';

function checkPostgresUrl(url: string): URL {
  if (/^postgres(?:ql)?:\/\//i.test(url) && URL.canParse(url)) return new URL(url);
  throw new InputError('The address of a store is a URL such as postgres://USER@HOST:5432/DATABASE.');
}

const databases = new Map<string, Database>();

/** A process's few connections to one database, whatever the number of robots. */
export class Database {
  /** The address without its credentials, for messages. */
  readonly name: string;
  readonly writer = new GroupWriter((text, values, name) => this.query(text, values, name, 'write'));
  readonly #url: string;
  /** Apart, so that neither an audit nor a queue of commits can hold up the renewal of a lease. */
  readonly #pools: Readonly<Record<Lane, pg.Pool>>;
  #prepared: Promise<void> | undefined;
  #users = 0;
  readonly #gathering = new Map<string, { calls: unknown[][]; rows: Promise<Map<number, unknown>> }>();

  /** Each call needs its `release`. */
  static async use(url: string, mayCreate: boolean): Promise<Database> {
    const database = databases.getOrInsertComputed(url, () => new Database(url));
    database.#users++;
    try {
      database.#prepared ??= prepareSchema(database.#pools.read, mayCreate);
      await database.#prepared;
      return database;
    } catch (error) {
      database.#prepared = undefined;
      await database.release();
      throw database.#named(error);
    }
  }

  private constructor(url: string) {
    const { host, hostname, pathname, searchParams } = checkPostgresUrl(url);
    const target = encodeURIComponent(searchParams.get('host') ?? '') || hostname || (process.env.PGHOST ?? '');
    this.#url = url;
    this.name = `postgres://${host}${pathname}`;
    const pool = (max: number): pg.Pool =>
      new pg.Pool({
        connectionString: url,
        // Whoever can change the traffic can change whom the gate trusts. An `sslmode` in the URL overrides this.
        ssl: LOCAL.test(target) || target.startsWith('/') ? undefined : true,
        ...{ max, application_name: 'authguard', allowExitOnIdle: true, keepAlive: true, idleTimeoutMillis: 60_000 },
        ...{ connectionTimeoutMillis: DEADLINE, query_timeout: DEADLINE },
        onConnect: (client) => client.query(SESSION),
      }).on('error', () => {});
    this.#pools = { read: pool(READERS), write: pool(2), lease: pool(1) };
  }

  /** A statement with a `name` is planned once for each connection. */
  async query<Row>(text: string, values: unknown[], name?: string, lane: Lane = 'read'): Promise<Row[]> {
    try {
      return (await this.#pools[lane].query({ text, values, name })).rows;
    } catch (error) {
      throw this.#named(error);
    }
  }

  /**
   * Asks once for all who call in this turn, as the gates of a takeover do. The statement takes an array for each value,
   * and gives each caller at most one row, whose `n` is that caller's place in the arrays.
   */
  async gather<Row>(text: string, values: unknown[], name: string): Promise<Row | undefined> {
    let group = this.#gathering.get(name);
    if (!group) {
      const calls: unknown[][] = [];
      const rows = nextTurn().then(() => {
        this.#gathering.delete(name);
        const columns = values.map((_, at) => calls.map((call) => call[at]));
        return this.query<{ n: string }>(text, columns, name);
      });
      group = { calls, rows: rows.then((all) => new Map(all.map((row) => [Number(row.n), row]))) };
      this.#gathering.set(name, group);
    }
    const n = group.calls.push(values);
    return (await group.rows).get(n) as Row | undefined;
  }

  async release(): Promise<void> {
    if (--this.#users > 0) return;
    databases.delete(this.#url);
    await Promise.all(Object.values(this.#pools).map((pool) => pool.end()));
  }

  #named(error: unknown): Error {
    return new Error(`${this.name}: ${messageOf(error) || (error as NodeJS.ErrnoException).code}`);
  }
}

/**
 * A role's or a server's default must not weaken a commit; a stricter one is kept. Each statement is planned once, and
 * by key, since a plan made while the tables were small has to last when they are large.
 */
const SESSION = `
  SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') <> 'remote_apply';
  SET default_transaction_isolation = 'read committed';
  SET jit = off;
  SET plan_cache_mode = force_generic_plan;
  SET enable_seqscan = off`;
