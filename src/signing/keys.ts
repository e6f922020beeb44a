import { createPublicKey, generateKeyPairSync, hash, type KeyObject } from 'node:crypto';
import { createRequire } from 'node:module';

export interface PublicKey {
  /** A fingerprint of `spki`. */
  readonly id: string;
  /** SubjectPublicKeyInfo: DER, in base64. */
  readonly spki: string;
}

export interface SigningKey {
  readonly public: PublicKey;
  readonly secret: KeyObject;
}

/** A key, or a key file, cannot be used. The message is for the person who supplied it. */
export class KeyError extends Error {
  override readonly name = 'KeyError';
}

/** RFC 8410, section 4: an Ed25519 key is these twelve bytes, then the point. */
const SPKI_PREFIX = Buffer.from('302a300506032b6570032100', 'hex');
const MAX_CACHED = 1024;

export function generateKey(): SigningKey {
  return signingKeyOf(generateKeyPairSync('ed25519').privateKey);
}

export function signingKeyOf(secret: KeyObject): SigningKey {
  if (secret.asymmetricKeyType !== 'ed25519') throw new KeyError('it is not an Ed25519 key');
  return { public: identify(createPublicKey(secret).export({ type: 'spki', format: 'der' })), secret };
}

/** The check at enrolment. A key has one accepted encoding, so it has one id and cannot count as two people. */
export function publicKeyOf(spki: string): PublicKey {
  const der = decodeBase64(spki);
  if (!der?.subarray(0, SPKI_PREFIX.length).equals(SPKI_PREFIX)) throw new KeyError('it is not an Ed25519 public key');
  if (!hasPrimeOrder(der.subarray(SPKI_PREFIX.length))) {
    throw new KeyError('it is a weak or damaged Ed25519 key: anyone might sign for it');
  }
  return identify(der);
}

/** The same check, for a key given as its 32 bytes. */
export function publicKeyOfPoint(point: Buffer): PublicKey {
  return publicKeyOf(Buffer.concat([SPKI_PREFIX, point]).toString('base64'));
}

export function pointOf(key: PublicKey): Buffer {
  return Buffer.from(key.spki, 'base64').subarray(SPKI_PREFIX.length);
}

const keyObjects = new Map<string, KeyObject>();

/** Parsing a key costs more than verifying with it, so the result is kept. */
export function keyObjectOf(key: PublicKey): KeyObject {
  const known = keyObjects.get(key.spki);
  if (known) return known;
  const parsed = createPublicKey({ key: Buffer.from(key.spki, 'base64'), type: 'spki', format: 'der' });
  if (parsed.asymmetricKeyType !== 'ed25519') throw new KeyError('it is not an Ed25519 public key');
  if (keyObjects.size === MAX_CACHED) keyObjects.clear();
  keyObjects.set(key.spki, parsed);
  return parsed;
}

/** Node's decoder skips junk, which would give one value many spellings. */
export function decodeBase64(text: string): Buffer | undefined {
  const bytes = Buffer.from(text, 'base64');
  return bytes.toString('base64') === text ? bytes : undefined;
}

function identify(der: Buffer): PublicKey {
  return { id: hash('sha256', der).slice(0, 32), spki: der.toString('base64') };
}

/** OpenSSL accepts points of small order, for which one signature fits every message. */
function hasPrimeOrder(encoded: Buffer): boolean {
  // Loaded here because it is slow to import, and only enrolment needs it.
  const { ed25519 }: typeof import('@noble/curves/ed25519.js') = createRequire(import.meta.url)(
    '@noble/curves/ed25519.js',
  );
  try {
    const point = ed25519.Point.fromBytes(encoded);
    return !point.isSmallOrder() && point.isTorsionFree();
  } catch {
    return false;
  }
}
