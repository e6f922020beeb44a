import { createPublicKey, hash, type KeyObject, verify } from 'node:crypto';
import { isIP } from 'node:net';
import type { Envelope } from './envelope.ts';
import { decodeBase64, KeyError, type PublicKey } from './keys.ts';

/** Where a WebAuthn credential was made. It signs for that origin only. */
export interface Passkey {
  readonly origin: string;
  /** The credential's id, in base64url. A browser finds the key by it; no check depends on it. */
  readonly credential: string;
}

export type PasskeyKey = PublicKey & { readonly passkey: Passkey };

/** RFC 5480, section 2: a P-256 key is these bytes, then the two coordinates of its uncompressed point. */
const SPKI_PREFIX = Buffer.from('3059301306072a8648ce3d020106082a8648ce3d03010703420004', 'hex');
const SPKI_LENGTH = SPKI_PREFIX.length + 64;
/** WebAuthn, section 4: a credential id has at most 1023 bytes. */
const CREDENTIAL = /^[\w-]{1,1364}$/;
const MAX_ASSERTION_BYTES = 8192;

/** WebAuthn, section 6.1: the hash of the RP id, a byte of flags, and a counter. */
const FLAGS_AT = 32;
const MIN_AUTHENTICATOR_BYTES = 37;
const USER_PRESENT = 0x01;
const USER_VERIFIED = 0x04;

/** The check at enrolment. A key has one accepted encoding, so it has one id and cannot count as two people. */
export function passkeyOf(spki: string, { origin, credential }: Passkey): PasskeyKey {
  const der = decodeBase64(spki);
  if (der?.length !== SPKI_LENGTH || !der.subarray(0, SPKI_PREFIX.length).equals(SPKI_PREFIX) || !parseKey(der)) {
    throw new KeyError('it is not an ES256 public key');
  }
  if (!isPasskeyOrigin(origin)) throw new KeyError('a passkey needs an https origin with a host name, or localhost');
  if (!CREDENTIAL.test(credential)) throw new KeyError('its credential id is not base64url');
  return { id: hash('sha256', der).slice(0, 32), spki, passkey: { origin, credential } };
}

/** Browsers offer passkeys only in a secure context, and never for an IP address. */
export function isPasskeyOrigin(origin: string): boolean {
  if (origin.length > 300 || !URL.canParse(origin)) return false;
  const { protocol, hostname, origin: normal } = new URL(origin);
  if (normal !== origin || isIP(hostname) || hostname.startsWith('[')) return false;
  return protocol === 'https:' || (protocol === 'http:' && /(^|\.)localhost$/.test(hostname));
}

/** The envelope's signature bytes are an assertion whose challenge is the SHA-256 of its signed bytes. */
export function isSignedByPasskey(envelope: Envelope, key: PasskeyKey): boolean {
  return envelope.keyId === key.id && isAssertionOf(envelope.signature, envelope.digest, key);
}

/**
 * WebAuthn, section 7.2. An assertion is the authenticator data, the client data and the signature, each in base64,
 * joined by full stops. The challenge is in base64url. The signature counter is not read: synced passkeys keep it at
 * zero, and each challenge is good only once.
 */
export function isAssertionOf(assertion: Buffer, challenge: string, { spki, passkey }: PasskeyKey): boolean {
  if (assertion.length > MAX_ASSERTION_BYTES) return false;
  const parts = assertion.toString('latin1').split('.').map(decodeBase64);
  const [authenticator, client, signature] = parts;
  const key = parseKey(Buffer.from(spki, 'base64'));
  if (parts.length !== 3 || !authenticator || !client || !signature || !key) return false;
  return (
    isAskedBy(client, passkey.origin, challenge) &&
    isVerifiedFor(authenticator, new URL(passkey.origin).hostname) &&
    verify('sha256', Buffer.concat([authenticator, hash('sha256', client, 'buffer')]), key, signature)
  );
}

/** The browser writes the origin, so a page that only looks like the console cannot get a signature that counts. */
function isAskedBy(client: Buffer, origin: string, challenge: string): boolean {
  try {
    const data = JSON.parse(client.toString()) as Record<string, unknown>;
    return data.type === 'webauthn.get' && data.challenge === challenge && data.origin === origin && !data.crossOrigin;
  } catch {
    return false;
  }
}

/** Without user verification, whoever picks up the phone could sign. */
function isVerifiedFor(authenticator: Buffer, rpId: string): boolean {
  const wanted = USER_PRESENT | USER_VERIFIED;
  return (
    authenticator.length >= MIN_AUTHENTICATOR_BYTES &&
    authenticator.subarray(0, FLAGS_AT).equals(hash('sha256', rpId, 'buffer')) &&
    (authenticator.readUInt8(FLAGS_AT) & wanted) === wanted
  );
}

/** OpenSSL refuses a point that is not on the curve. */
function parseKey(der: Buffer): KeyObject | undefined {
  try {
    const key = createPublicKey({ key: der, type: 'spki', format: 'der' });
    return key.asymmetricKeyDetails?.namedCurve === 'prime256v1' ? key : undefined;
  } catch {
    return undefined;
  }
}
