import { closeSync, openSync, statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import Database from 'libsql';

const FORMAT = 1;
/** "AGRL", so that another program's database is never taken for a log. */
const APPLICATION_ID = 0x4147524c;
/** Milliseconds to wait for another process's write. */
const BUSY_TIMEOUT = 5000;
/** The most records to a statement: a call into libsql costs more than a row does. */
const GROUP = 16;

const SCHEMA = `
  CREATE TABLE owner (epoch INTEGER NOT NULL, dropped INTEGER NOT NULL);
  CREATE TABLE records (seq INTEGER PRIMARY KEY, text TEXT NOT NULL);
  CREATE TABLE kept (key TEXT PRIMARY KEY, json TEXT NOT NULL);
  INSERT INTO owner VALUES (0, 0);
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = ${FORMAT};`;

const LAST = 'coalesce((SELECT max(seq) FROM records), dropped)';

// Text is fetched as bytes, and a page as one value: libsql is slow for each row, and aborts on invalid UTF-8.
const GET = 'SELECT CAST(json AS BLOB) FROM kept WHERE key = ?';
const READ = `
  SELECT CAST(coalesce(group_concat(text, ''), '') AS BLOB), json_group_array(octet_length(text))
  FROM (SELECT text FROM records WHERE seq >= ? ORDER BY seq LIMIT ?)`;
const KEYS =
  'SELECT CAST(json_group_array(key) AS BLOB) FROM (SELECT key FROM kept WHERE key > ? ORDER BY key LIMIT ?)';
const SPAN = `SELECT dropped + 1, ${LAST} FROM owner`;
const FOLLOWS = `SELECT 1 FROM owner WHERE epoch = ?1 AND ${LAST} + 1 = ?2`;

/** A fenced writer's first text is NULL, which fails the whole statement. */
function appending(count: number): string {
  const rows = Array.from(
    { length: count },
    (_, at) => `(?2 + ${at}, ${at === 0 ? `iif(EXISTS (${FOLLOWS}), ?3, NULL)` : `?${at + 3}`})`,
  );
  return `INSERT INTO records VALUES ${rows}`;
}

/** Reads a log file, blocking. Values stay JSON text, which crosses between threads cheaply. */
export class SqliteFileReader {
  protected readonly db: Database.Database;
  readonly #queries = new Map<string, Database.Statement<unknown[]>>();

  constructor(db: Database.Database) {
    const [application, format] = [scalar(db, 'PRAGMA application_id'), scalar(db, 'PRAGMA user_version')];
    if (application !== APPLICATION_ID) throw new Error('it is not an AuthGuard-R log');
    if (format !== FORMAT) throw new Error(`it is in format ${format}, and this program reads format ${FORMAT}`);
    this.db = db;
  }

  get(key: string): string | undefined {
    return (this.row(GET, [key]) as [Buffer] | undefined)?.[0].toString();
  }

  read(first: number, limit: number): string[] {
    const [bytes, lengths] = this.row(READ, [first, limit]) as [Buffer, string];
    let end = 0;
    return (JSON.parse(lengths) as number[]).map((length) => {
      end += length;
      return bytes.toString('utf8', end - length, end);
    });
  }

  /** The next keys in order, for a copy of the whole log. */
  keysAfter(key: string, limit: number): string[] {
    return JSON.parse((this.row(KEYS, [key, limit]) as [Buffer])[0].toString());
  }

  span(): { first: number; last: number } {
    const [first, last] = this.row(SPAN, []) as [number, number];
    return { first, last };
  }

  close(): void {
    this.db.close();
  }

  /** A query that has failed is thrown away: libsql would run it again with its old arguments, and answer for those. */
  protected row(sql: string, args: unknown[]): unknown {
    const query = this.#queries.get(sql) ?? this.db.prepare(sql).raw();
    try {
      this.#queries.set(sql, query);
      return query.get(args);
    } catch (error) {
      this.#queries.delete(sql);
      throw error;
    }
  }
}

/** Writes a log file, blocking until each write is durable. */
export class SqliteFile extends SqliteFileReader {
  readonly #begin = this.db.prepare('BEGIN IMMEDIATE');
  readonly #end = this.db.prepare('COMMIT');
  /** By their number of records. */
  readonly #appends = new Map<number, Database.Statement<unknown[]>>();
  readonly #keep = this.db.prepare('INSERT INTO kept VALUES (?, ?) ON CONFLICT DO UPDATE SET json = excluded.json');

  claim(): number {
    return this.#atomically(() => {
      this.db.exec('UPDATE owner SET epoch = epoch + 1');
      return scalar(this.db, 'SELECT epoch FROM owner');
    });
  }

  /** Returns false, having written nothing, if the writer is fenced. */
  commit(epoch: number, first: number, records: readonly string[], values: readonly [string, string][]): boolean {
    // One statement is a transaction by itself.
    if (values.length === 0 && records.length > 0 && records.length <= GROUP)
      return this.#append(epoch, first, records);
    return this.#atomically(() => {
      if (!this.row(FOLLOWS, [epoch, first])) return false;
      for (let at = 0; at < records.length; at += GROUP) this.#append(epoch, first + at, records.slice(at, at + GROUP));
      for (const value of values) this.#keep.run(value);
      return true;
    });
  }

  drop(last: number, values: readonly [string, string][]): void {
    this.#atomically(() => {
      this.db.prepare(`UPDATE owner SET dropped = max(dropped, min(?, ${LAST}))`).run([last]);
      this.db.exec('DELETE FROM records WHERE seq <= (SELECT dropped FROM owner)');
      for (const value of values) this.#keep.run(value);
    });
  }

  /** Empties the write-ahead log if nobody else is using it, so that a copy of the main file alone is whole. */
  override close(): void {
    try {
      this.db.exec('PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)');
    } catch {
      // Every commit is durable as it is, and the next owner recovers it.
    }
    super.close();
  }

  #append(epoch: number, first: number, records: readonly string[]): boolean {
    const append = this.#appends.get(records.length) ?? this.db.prepare(appending(records.length));
    try {
      this.#appends.set(records.length, append);
      append.run([epoch, first, ...records]);
      return true;
    } catch (error) {
      this.#appends.delete(records.length);
      if ((error as { code?: string }).code === 'SQLITE_CONSTRAINT_NOTNULL' && !this.db.inTransaction) return false;
      throw error;
    }
  }

  #atomically<T>(work: () => T): T {
    try {
      this.#begin.run([]);
      const result = work();
      this.#end.run([]);
      return result;
    } catch (error) {
      // After some I/O errors SQLite has rolled back by itself.
      if (this.db.inTransaction) this.db.exec('ROLLBACK');
      throw error;
    }
  }
}

export function openFileToRead(path: string): SqliteFileReader {
  statSync(path);
  return new SqliteFileReader(connect(path, 'ro'));
}

export function openFileToWrite(path: string): SqliteFile {
  createPrivately(path);
  const db = connect(path, 'rw');
  db.exec('PRAGMA synchronous = FULL; PRAGMA fullfsync = ON');
  const isNew = (): boolean => scalar(db, 'SELECT count(*) FROM sqlite_schema') === 0;
  if (isNew()) {
    db.exec('PRAGMA journal_mode = WAL; BEGIN IMMEDIATE');
    // Another process may have got there first.
    db.exec(isNew() ? `${SCHEMA} COMMIT` : 'COMMIT');
  }
  return new SqliteFile(db);
}

/**
 * Names SQLite's own file layer. libsql's default wraps that for encryption and loses read errors: one of them
 * during a checkpoint would copy the wrong page into the log.
 */
function connect(path: string, mode: 'ro' | 'rw'): Database.Database {
  const vfs = process.platform === 'win32' ? 'win32' : 'unix';
  const db = new Database(`${pathToFileURL(path).href}?mode=${mode}&vfs=${vfs}`);
  db.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT}`);
  return db;
}

/** SQLite gives its other files the mode of this one. An existing file is not opened: closing it would drop its locks. */
function createPrivately(path: string): void {
  try {
    closeSync(openSync(path, 'wx', 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
}

function scalar(db: Database.Database, sql: string): number {
  return (db.prepare(sql).raw().get([]) as [number])[0];
}
