import { decodeBase64, type PublicKey } from '../signing/keys.ts';
import { type Checkpoint, checkCheckpoint } from './checkpoint.ts';
import { checkInclusion } from './proof.ts';
import { type Hash, leafHash } from './tree.ts';

/** That one record is in a log. It shows nothing of the other records but hashes. */
export interface RecordProof {
  readonly seq: number;
  /** The record's stored text. */
  readonly text: string;
  readonly hashes: readonly Hash[];
  /** The signed checkpoint. */
  readonly note: string;
}

export const PROOF_HEADER = 'c2sp.org/tlog-proof@v1';
const PROOF = /^extra (\S+)\nindex (0|[1-9]\d{0,14})\n((?:\S+\n){0,63})\n(.+)$/s;

/** c2sp.org/tlog-proof, with the record as its extra data. */
export function writeProof({ seq, text, hashes, note }: RecordProof): string {
  return [PROOF_HEADER, `extra ${Buffer.from(text).toString('base64')}`, `index ${seq - 1}`, ...hashes, '', note].join(
    '\n',
  );
}

export function readProof(file: string): RecordProof | undefined {
  const match = file.startsWith(`${PROOF_HEADER}\n`) && PROOF.exec(file.slice(PROOF_HEADER.length + 1));
  if (!match) return undefined;
  const [extra, index, hashes, note] = match.slice(1) as [string, string, string, string];
  const text = decodeBase64(extra)?.toString();
  return text === undefined
    ? undefined
    : { seq: Number(index) + 1, text, hashes: hashes.split('\n').slice(0, -1), note };
}

/** The checkpoint that holds the record, if the key signed it and the proof leads to it. */
export function checkProof({ seq, text, hashes, note }: RecordProof, key: PublicKey): Checkpoint | undefined {
  const checkpoint = checkCheckpoint(note, key);
  return checkpoint && checkInclusion(seq - 1, leafHash(text), hashes, checkpoint) ? checkpoint : undefined;
}
