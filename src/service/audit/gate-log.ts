import { type Checkpoint, checkCheckpoint, checkCosignature, type NamedKey } from '../../audit/checkpoint.ts';
import type { Head } from '../../audit/tree.ts';
import type { LogReader } from '../../gate/store.ts';
import type { PublicKey } from '../../signing/keys.ts';
import { readNote, witnessedPath } from '../anchors/anchor-file.ts';

/** What auditing needs of a gate. */
export interface GateLog {
  readonly log: LogReader;
  /** The key that signs its checkpoints. */
  readonly key: PublicKey;
  /** The path of its anchor file. */
  readonly anchor: string;
  readonly witness?: NamedKey;
  /** Asks the witness itself how it contradicts the log. */
  readonly askWitness?: (head: Head) => Promise<string | undefined>;
}

/** A checkpoint whose signature has been verified. */
export interface Anchored extends Checkpoint {
  readonly file: string;
  readonly note: string;
  /** When the witness cosigned it, if it did. */
  readonly cosigned?: number;
}

/** A check of the log failed, as opposed to the user's input being wrong. */
export class AuditFailure extends Error {
  override readonly name = 'AuditFailure';
}

export async function readAnchored(file: string, key: PublicKey, witness?: NamedKey): Promise<Anchored> {
  const note = await readNote(file);
  if (note === undefined) throw new AuditFailure(`the anchor ${file} is missing`);
  const checkpoint = checkCheckpoint(note, key);
  if (!checkpoint) throw new AuditFailure(`${file} is not a checkpoint signed by the key ${key.id}`);
  return { ...checkpoint, file, note, cosigned: witness && checkCosignature(note, witness) };
}

/** The gate's latest checkpoint, and the latest one of the same history that its witness has cosigned. */
export async function anchorsOf({
  anchor,
  key,
  witness,
}: GateLog): Promise<{ latest: Anchored; witnessed?: Anchored }> {
  // In this order, so that a running gate cannot make the cosigned one the newer.
  const copy =
    witness && (await readNote(witnessedPath(anchor))) && (await readAnchored(witnessedPath(anchor), key, witness));
  const latest = await readAnchored(anchor, key);
  return { latest, witnessed: copy && copy.cosigned !== undefined && copy.origin === latest.origin ? copy : undefined };
}
