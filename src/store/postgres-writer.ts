import type { Commit } from '../gate/store.ts';
import { encodeValues } from './values.ts';

/** Groups that may be on their way at once, and the most commits and characters in one. */
const MAX_IN_FLIGHT = 2;
const MAX_COMMITS = 500;
const MAX_CHARACTERS = 8 * 2 ** 20;
/** Milliseconds from one group to the next while many robots write. A robot that writes alone never waits. */
const PACE = 8;

const TEXT = "convert_from(substring($10::bytea FROM item.start FOR item.bytes), 'UTF8')";

/**
 * One statement, so a replica that freezes holds no lock. Each commit is fenced by itself. Texts travel as one run of
 * bytes, which nothing has to escape.
 */
const WRITE = `
  WITH taken AS (
    UPDATE authguard_logs log SET last = commit.last
    FROM unnest($1::int[], $2::bigint[], $3::bigint[], $4::bigint[]) WITH ORDINALITY commit(log, epoch, first, last, n)
    WHERE log.id = commit.log AND log.epoch = commit.epoch AND log.last + 1 = commit.first
    RETURNING commit.n::int, log.id
  ), items AS (
    SELECT taken.id, item.seq, item.key, ${TEXT} AS text
    FROM unnest($5::int[], $6::bigint[], $7::text[], $8::int[], $9::int[]) item(n, seq, key, start, bytes)
    JOIN taken USING (n)
  ), records AS (
    INSERT INTO authguard_records SELECT id, seq, text FROM items WHERE key IS NULL
  ), kept AS (
    INSERT INTO authguard_values SELECT id, key, text FROM items WHERE key IS NOT NULL
    ON CONFLICT (log, key) DO UPDATE SET json = excluded.json
  ) SELECT n FROM taken`;

type Query = (text: string, values: unknown[], name: string) => Promise<{ n: number }[]>;

interface Waiting {
  readonly log: number;
  readonly commit: Commit;
  readonly kept: ReadonlyMap<string, string>;
  resolve(isWritten: boolean): void;
  reject(error: unknown): void;
}

/** Writes the commits of many robots in one transaction, so that they share a round trip and a sync. */
export class GroupWriter {
  readonly #query: Query;
  readonly #waiting: Waiting[] = [];
  #inFlight = 0;
  #isScheduled = false;
  #last = { at: -Infinity, log: 0 };

  constructor(query: Query) {
    this.#query = query;
  }

  /** False, with nothing written, if the writer is fenced. */
  write(log: number, commit: Commit): Promise<boolean> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ log, commit, kept: new Map(encodeValues(commit.values)), resolve, reject });
      this.#schedule();
    });
  }

  #schedule(): void {
    if (this.#isScheduled || this.#inFlight >= MAX_IN_FLIGHT || this.#waiting.length === 0) return;
    this.#isScheduled = true;
    const wait = this.#waiting[0]?.log === this.#last.log ? 0 : this.#last.at + PACE - performance.now();
    if (wait >= 1) setTimeout(() => void this.#flush(), wait);
    else setImmediate(() => void this.#flush());
  }

  async #flush(): Promise<void> {
    const group = this.#nextGroup();
    this.#isScheduled = false;
    if (!group[0]) return;
    this.#last = { at: performance.now(), log: group[0].log };
    this.#inFlight++;
    this.#schedule();
    try {
      const parameters = parametersOf(group);
      const taken = new Set((await this.#query(WRITE, parameters, 'write')).map(({ n }) => n));
      // The client's finished queries outlive minor collections, and every 64 MB that they hold costs a full one.
      parameters.length = 0;
      for (const [at, { resolve }] of group.entries()) resolve(taken.has(at + 1));
    } catch (error) {
      // What waits would only meet the same fault, one deadline after another.
      for (const { reject } of [...group, ...this.#waiting.splice(0)]) reject(error);
    }
    this.#inFlight--;
    this.#schedule();
  }

  #nextGroup(): Waiting[] {
    let characters = 0;
    const end = this.#waiting.findIndex(({ commit, kept }, at) => {
      for (const text of [...commit.records, ...kept.values()]) characters += text.length;
      return at > 0 && (at === MAX_COMMITS || characters > MAX_CHARACTERS);
    });
    return this.#waiting.splice(0, end < 0 ? Infinity : end);
  }
}

/** An array of whole numbers as PostgreSQL reads it. The client's own writer quotes and escapes each. */
const list = (numbers: readonly number[]): string => `{${numbers.join()}}`;

function parametersOf(group: readonly Waiting[]): unknown[] {
  const [commits, seqs, starts, lengths]: [number[], number[], number[], number[]] = [[], [], [], []];
  const keys: (string | null)[] = [];
  const texts: string[] = [];
  let start = 1;
  const add = (n: number, seq: number, key: string | null, text: string): void => {
    const bytes = Buffer.byteLength(text);
    commits.push(n);
    seqs.push(seq);
    keys.push(key);
    starts.push(start);
    lengths.push(bytes);
    texts.push(text);
    start += bytes;
  };
  for (const [at, { commit, kept }] of group.entries()) {
    for (const [index, text] of commit.records.entries()) add(at + 1, commit.first + index, null, text);
    for (const [key, json] of kept) add(at + 1, 0, key, json);
  }
  return [
    list(group.map(({ log }) => log)),
    list(group.map(({ commit }) => commit.epoch)),
    list(group.map(({ commit }) => commit.first)),
    list(group.map(({ commit }) => commit.first + commit.records.length - 1)),
    ...[list(commits), list(seqs), keys, list(starts), list(lengths), Buffer.from(texts.join(''))],
  ];
}
