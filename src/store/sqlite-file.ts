import { closeSync, openSync, statSync } from 'node:fs';
import { DatabaseSync, type SQLInputValue, type StatementSync } from 'node:sqlite';

const FORMAT = 1;
/** "AGRL", so that another program's database is never taken for a log. */
const APPLICATION_ID = 0x4147524c;
/** `timeout` is the milliseconds to wait for another process's write. */
const OPTIONS = { timeout: 5000, returnArrays: true };
const SQLITE_CONSTRAINT_NOTNULL = 1299;

const SCHEMA = `
  CREATE TABLE owner (epoch INTEGER NOT NULL, dropped INTEGER NOT NULL);
  CREATE TABLE records (seq INTEGER PRIMARY KEY, text TEXT NOT NULL);
  CREATE TABLE kept (key TEXT PRIMARY KEY, json TEXT NOT NULL);
  INSERT INTO owner VALUES (0, 0);
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = ${FORMAT};`;

const LAST = 'coalesce((SELECT max(seq) FROM records), dropped)';

// A column of text can be made to hold bytes, so each is cast.
const GET = 'SELECT CAST(json AS TEXT) FROM kept WHERE key = ?';
const READ = 'SELECT CAST(text AS TEXT) FROM records WHERE seq >= ? ORDER BY seq LIMIT ?';
const KEYS = 'SELECT CAST(key AS TEXT) FROM kept WHERE key > ? ORDER BY key LIMIT ?';
const SPAN = `SELECT dropped + 1, ${LAST} FROM owner`;
const FOLLOWS = `SELECT 1 FROM owner WHERE epoch = ?1 AND ${LAST} + 1 = ?2`;
/** A transaction by itself. A fenced writer's text is NULL, which fails it. */
const APPEND_ONE = `INSERT INTO records VALUES (?2, iif(EXISTS (${FOLLOWS}), ?3, NULL))`;
const APPEND = 'INSERT INTO records VALUES (?, ?)';
const KEEP = 'INSERT INTO kept VALUES (?, ?) ON CONFLICT DO UPDATE SET json = excluded.json';

/** Reads a log file, blocking. Values stay JSON text, which crosses between threads cheaply. */
export class SqliteFileReader {
  protected readonly db: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  constructor(db: DatabaseSync) {
    this.db = db;
    const [[application], [format]] = [this.column('PRAGMA application_id'), this.column('PRAGMA user_version')];
    if (application !== APPLICATION_ID) throw new Error('it is not an AuthGuard-R log');
    if (format !== FORMAT) throw new Error(`it is in format ${format}, and this program reads format ${FORMAT}`);
  }

  get(key: string): string | undefined {
    return this.column<string>(GET, key)[0];
  }

  read(first: number, limit: number): string[] {
    return this.column(READ, first, limit);
  }

  /** The next keys in order, for a copy of the whole log. */
  keysAfter(key: string, limit: number): string[] {
    return this.column(KEYS, key, limit);
  }

  span(): { first: number; last: number } {
    const [first, last] = this.prepared(SPAN).get() as unknown as [number, number];
    return { first, last };
  }

  close(): void {
    if (this.db.isOpen) this.db.close();
  }

  protected prepared(sql: string): StatementSync {
    return this.#statements.getOrInsertComputed(sql, () => this.db.prepare(sql));
  }

  protected column<Value>(sql: string, ...args: SQLInputValue[]): Value[] {
    return (this.prepared(sql).all(...args) as unknown as [Value][]).map((row) => row[0]);
  }
}

/** Writes a log file, blocking until each write is durable. */
export class SqliteFile extends SqliteFileReader {
  claim(): number {
    return this.#atomically(() => this.column('UPDATE owner SET epoch = epoch + 1 RETURNING epoch')[0] as number);
  }

  /** Returns false, having written nothing, if the writer is fenced. */
  commit(epoch: number, first: number, records: readonly string[], values: readonly [string, string][]): boolean {
    if (records.length === 1 && values.length === 0) return this.#appendOne(epoch, first, records[0] as string);
    return this.#atomically(() => {
      if (!this.prepared(FOLLOWS).get(epoch, first)) return false;
      const append = this.prepared(APPEND);
      for (const [at, text] of records.entries()) append.run(first + at, text);
      this.#keep(values);
      return true;
    });
  }

  drop(last: number, values: readonly [string, string][]): void {
    this.#atomically(() => {
      this.prepared(`UPDATE owner SET dropped = max(dropped, min(?, ${LAST}))`).run(last);
      this.db.exec('DELETE FROM records WHERE seq <= (SELECT dropped FROM owner)');
      this.#keep(values);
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

  #appendOne(epoch: number, first: number, text: string): boolean {
    try {
      this.prepared(APPEND_ONE).run(epoch, first, text);
      return true;
    } catch (error) {
      if ((error as { errcode?: number }).errcode === SQLITE_CONSTRAINT_NOTNULL) return false;
      throw error;
    }
  }

  #keep(values: readonly [string, string][]): void {
    for (const value of values) this.prepared(KEEP).run(...value);
  }

  #atomically<T>(work: () => T): T {
    try {
      this.prepared('BEGIN IMMEDIATE').run();
      const result = work();
      this.prepared('COMMIT').run();
      return result;
    } catch (error) {
      // After some I/O errors SQLite has rolled back by itself.
      if (this.db.isTransaction) this.db.exec('ROLLBACK');
      throw error;
    }
  }
}

export function openFileToRead(path: string): SqliteFileReader {
  statSync(path);
  return opening(new DatabaseSync(path, { ...OPTIONS, readOnly: true }), (db) => new SqliteFileReader(db));
}

export function openFileToWrite(path: string): SqliteFile {
  createPrivately(path);
  return opening(new DatabaseSync(path, OPTIONS), (db) => {
    db.exec('PRAGMA synchronous = FULL; PRAGMA fullfsync = ON');
    const isNew = (): boolean => !db.prepare('SELECT 1 FROM sqlite_schema').get();
    if (isNew()) {
      db.exec('PRAGMA journal_mode = WAL; BEGIN IMMEDIATE');
      // Another process may have got there first.
      db.exec(isNew() ? `${SCHEMA} COMMIT` : 'COMMIT');
    }
    return new SqliteFile(db);
  });
}

/** A connection that fails half way may hold the lock that the next try needs. */
function opening<File>(db: DatabaseSync, open: (db: DatabaseSync) => File): File {
  try {
    return open(db);
  } catch (error) {
    db.close();
    throw error;
  }
}

/** SQLite gives its other files the mode of this one. An existing file is not opened: closing it would drop its locks. */
function createPrivately(path: string): void {
  try {
    closeSync(openSync(path, 'wx', 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
}
