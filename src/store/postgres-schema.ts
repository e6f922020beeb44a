import type { Pool } from 'pg';
import { HAS_KEY } from './keyed.ts';

const FORMAT = 1;

/** One message, and so one transaction. The lock keeps two first starts apart. */
const SCHEMA = `
  SELECT pg_advisory_xact_lock(x'4147524c'::int);
  CREATE TABLE IF NOT EXISTS authguard_format AS SELECT ${FORMAT} AS version;
  CREATE TABLE IF NOT EXISTS authguard_replicas (
    id text PRIMARY KEY, fleet text NOT NULL, url text NOT NULL, expires timestamptz NOT NULL);
  CREATE TABLE IF NOT EXISTS authguard_logs (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name text NOT NULL UNIQUE, holder text,
    epoch bigint NOT NULL DEFAULT 0, dropped bigint NOT NULL DEFAULT 0, last bigint NOT NULL DEFAULT 0
  ) WITH (fillfactor = 50);
  CREATE TABLE IF NOT EXISTS authguard_records (log integer, seq bigint, text text NOT NULL, PRIMARY KEY (log, seq));
  CREATE INDEX IF NOT EXISTS authguard_keyed ON authguard_records (log, seq) WHERE ${HAS_KEY};
  CREATE TABLE IF NOT EXISTS authguard_values (
    log integer, key text COLLATE "C", json text NOT NULL, PRIMARY KEY (log, key)
  ) WITH (fillfactor = 50);`;

const SURVEY = `SELECT to_regclass('authguard_format') IS NOT NULL AS made,
  current_setting('fsync') AS fsync, current_setting('server_encoding') AS encoding`;

/** Refuses a database that could lose or change what it has acknowledged. */
export async function prepareSchema(pool: Pool, mayCreate: boolean): Promise<void> {
  const [{ made, fsync, encoding }] = (await pool.query(SURVEY)).rows;
  if (fsync !== 'on' && mayCreate) throw new Error('it runs with fsync off, and would lose records in a power cut');
  if (encoding !== 'UTF8') throw new Error(`its encoding is ${encoding}, and a log needs UTF8`);
  if (!made && !mayCreate) throw new Error('it holds no AuthGuard-R log');
  if (!made) await pool.query(SCHEMA);
  const [{ version }] = (await pool.query('SELECT version FROM authguard_format')).rows;
  if (version !== FORMAT) throw new Error(`it is in format ${version}, and this program reads format ${FORMAT}`);
}
