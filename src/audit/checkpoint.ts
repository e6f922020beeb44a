import { hash, sign, verify } from 'node:crypto';
import {
  decodeBase64,
  KeyError,
  keyObjectOf,
  type PublicKey,
  pointOf,
  publicKeyOfPoint,
  type SigningKey,
} from '../signing/keys.ts';
import type { TreeHead } from './proof.ts';
import { isHash } from './tree.ts';

/** c2sp.org/tlog-checkpoint. The origin names the log, and is also the name of the key that signs it. */
export interface Checkpoint extends TreeHead {
  readonly origin: string;
}

/** A key as c2sp.org/signed-note knows it. */
export interface NamedKey {
  readonly name: string;
  readonly key: PublicKey;
}

/** The signature types of c2sp.org/signed-note. */
export const LOG_SIGNATURE = 0x01;
export const COSIGNATURE = 0x04;
type SignatureType = typeof LOG_SIGNATURE | typeof COSIGNATURE;

export const MAX_NOTE_LENGTH = 100_000;
const KEY_ID_BYTES = 4;
const TIME_BYTES = 8;
const NAME = String.raw`[^\s\p{Cc}+]+`;
const NOTE = new RegExp(String.raw`^((${NAME})\n(0|[1-9]\d{0,14})\n(.+)\n)\n((?:— ${NAME} \S+\n){1,100})$`, 'u');

interface Note extends Checkpoint {
  /** The signed lines. */
  readonly text: string;
  readonly signatures: string;
}

export function signCheckpoint({ origin, size, root }: Checkpoint, key: SigningKey): string {
  const text = `${origin}\n${size}\n${root}\n`;
  const id = keyIdOf({ name: origin, key: key.public }, LOG_SIGNATURE);
  const note = `${text}\n— ${origin} ${Buffer.concat([id, sign(null, Buffer.from(text), key.secret)]).toString('base64')}\n`;
  if (!parseNote(note)) throw new TypeError('a checkpoint needs a size, a root, and an origin without spaces or "+"');
  return note;
}

/** The checkpoint in a note, if the key signed it. */
export function checkCheckpoint(note: string, key: PublicKey): Checkpoint | undefined {
  const parsed = parseNote(note);
  if (!parsed) return undefined;
  const { origin, size, root, text } = parsed;
  const signature = signatureBy(parsed, { name: origin, key }, LOG_SIGNATURE);
  return signature && verify(null, Buffer.from(text), keyObjectOf(key), signature) ? { origin, size, root } : undefined;
}

/** When the witness cosigned the note, in milliseconds since 1970, if it did. See c2sp.org/tlog-cosignature. */
export function checkCosignature(note: string, witness: NamedKey): number | undefined {
  const parsed = parseNote(note);
  const signature = parsed && signatureBy(parsed, witness, COSIGNATURE);
  if (signature?.length !== TIME_BYTES + 64) return undefined;
  const seconds = signature.readBigUInt64BE();
  const message = Buffer.from(`cosignature/v1\ntime ${seconds}\n${parsed?.text}`);
  const valid = verify(null, message, keyObjectOf(witness.key), signature.subarray(TIME_BYTES));
  return valid ? Number(seconds) * 1000 : undefined;
}

/** The one-line form, or vkey, in which logs and witnesses are configured with each other's keys. */
export function writeVerifierKey(named: NamedKey, type: SignatureType): string {
  return `${named.name}+${keyIdOf(named, type).toString('hex')}+${typedKey(named.key, type).toString('base64')}`;
}

export function readVerifierKey(text: string, type: SignatureType): NamedKey {
  const [, name, encoded] = new RegExp(String.raw`^(${NAME})\+\w+\+(.+)$`, 'u').exec(text.trim()) ?? [];
  const bytes = decodeBase64(encoded ?? '');
  if (bytes?.[0] !== type) throw new KeyError(`it is not a verifier key of type ${type}, written NAME+ID+KEY`);
  const named = { name: name as string, key: publicKeyOfPoint(bytes.subarray(1)) };
  if (writeVerifierKey(named, type) !== text.trim()) throw new KeyError('its id does not fit its name and key');
  return named;
}

const typedKey = (key: PublicKey, type: SignatureType): Buffer => Buffer.concat([Buffer.of(type), pointOf(key)]);

function keyIdOf({ name, key }: NamedKey, type: SignatureType): Buffer {
  const input = Buffer.concat([Buffer.from(`${name}\n`), typedKey(key, type)]);
  return hash('sha256', input, 'buffer').subarray(0, KEY_ID_BYTES);
}

function parseNote(note: string): Note | undefined {
  const match = note.length <= MAX_NOTE_LENGTH && NOTE.exec(note);
  if (!match) return undefined;
  const [text, origin, size, root, signatures] = match.slice(1) as [string, string, string, string, string];
  return isHash(root) ? { origin, size: Number(size), root, text, signatures } : undefined;
}

/** Signatures of other keys are ignored, even those that share this one's name. */
function signatureBy(note: Note, signer: NamedKey, type: SignatureType): Buffer | undefined {
  const id = keyIdOf(signer, type);
  for (const line of note.signatures.split('\n')) {
    const [, name, encoded] = line.split(' ');
    const bytes = name === signer.name ? decodeBase64(encoded as string) : undefined;
    if (bytes?.subarray(0, KEY_ID_BYTES).equals(id)) return bytes.subarray(KEY_ID_BYTES);
  }
  return undefined;
}
