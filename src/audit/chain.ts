import { Seal } from './seal.ts';
import { type Hash, type Head, leafHash, Tree } from './tree.ts';

export { EMPTY_HEAD, type Head } from './tree.ts';

export const RECORD_VERSION = 1;
/** Subtrees of at least 2^6 records are stored. A proof hashes smaller ones again from the records. */
export const LOWEST_STORED_LEVEL = 6;

const SEALED = ',"sealed":"';

export interface LogRecord {
  readonly seq: number;
  /** Milliseconds since 1970. */
  readonly time: number;
  readonly kind: string;
  /** The private fields, if the record has any and the seal key was given. */
  readonly secret?: Record<string, unknown>;
  readonly [field: string]: unknown;
}

export const nodeKey = (level: number, index: number): string => `tree/${level}/${index}`;

/** How the text of a record must begin. */
export const recordStart = (seq: number, prev: Hash): string =>
  `{"v":${RECORD_VERSION},"seq":${seq},"prev":"${prev}","time":`;

/** Writes records. Each names the hash of the one before it, and is a leaf of the tree. */
export class Chain {
  readonly #tree: Tree;
  readonly #seal: Seal;
  readonly #nodes: [string, unknown][] = [];

  constructor(head: Head, sealKey: Buffer) {
    this.#seal = new Seal(sealKey);
    this.#tree = new Tree(head, (level, index, node) => {
      if (level >= LOWEST_STORED_LEVEL) this.#nodes.push([nodeKey(level, index), node]);
    });
  }

  get size(): number {
    return this.#tree.size;
  }

  /** Returns the record's stored text: one line of JSON. If it throws, the chain is unchanged. */
  append(time: number, open: object, secret?: object): string {
    if (!Number.isFinite(time) || !('kind' in open) || open.kind === undefined || usesReservedName(open)) {
      throw new TypeError('a record needs a time and a kind, and may not set v, seq, prev, time, sealed or secret');
    }
    const clear = `${recordStart(this.size + 1, this.#tree.last)}${time},${JSON.stringify(open).slice(1, -1)}`;
    const text = secret === undefined ? `${clear}}` : `${this.#seal.close(clear + SEALED, JSON.stringify(secret))}"}`;
    this.#tree.add(leafHash(text));
    return text;
  }

  head(): Head {
    return this.#tree.head();
  }

  /** The tree nodes completed since the last call, to be committed with their records. */
  takeNodes(): [string, unknown][] {
    return this.#nodes.splice(0);
  }
}

function usesReservedName(open: object): boolean {
  return 'v' in open || 'seq' in open || 'prev' in open || 'time' in open || 'sealed' in open || 'secret' in open;
}

const seals = new WeakMap<Buffer, Seal>();

/** Throws if the text is not a record, or if its private fields do not open with the key. */
export function readRecord(text: string, sealKey?: Buffer): LogRecord {
  const { v, prev: _prev, sealed, ...record } = JSON.parse(text);
  if (v !== RECORD_VERSION) throw new Error(`a record is in format ${v}, and this program reads ${RECORD_VERSION}`);
  if (sealKey === undefined || sealed === undefined) return record;
  const seal = seals.getOrInsertComputed(sealKey, () => new Seal(sealKey));
  const start = text.lastIndexOf(SEALED) + SEALED.length;
  const plain = text.endsWith('"}') ? seal.open(text.slice(0, start), text.slice(start, -2)) : undefined;
  if (plain === undefined) {
    throw new Error(`the private fields of record ${record.seq} do not open: it was changed, or the key is another's`);
  }
  record.secret = JSON.parse(plain);
  return record;
}
