import { createCipheriv, createDecipheriv, createPrivateKey, randomBytes, scryptSync } from 'node:crypto';
import { KeyError, type PublicKey, publicKeyOf, type SigningKey, signingKeyOf } from './keys.ts';

const PUBLIC = 'PUBLIC KEY';
const PLAIN = 'PRIVATE KEY';
/** Written by OpenSSL. Node can only write it with a weak derivation, so it is read and never written. */
const PKCS8_LOCKED = 'ENCRYPTED PRIVATE KEY';
/** A version byte, a salt, a GCM tag, then the encrypted PKCS#8. */
const LOCKED = 'AUTHGUARD ENCRYPTED PRIVATE KEY';

const VERSION = 1;
const SALT_END = 17;
const TAG_END = 33;
/** 128 MiB for each guess. */
const SCRYPT = { N: 2 ** 17, r: 8, p: 1, maxmem: 2 ** 28 };

interface Pem {
  readonly label: string;
  readonly body: Buffer;
}

export function publicKeyToPem(key: PublicKey): string {
  return writePem({ label: PUBLIC, body: Buffer.from(key.spki, 'base64') });
}

export function publicKeyFromPem(text: string): PublicKey {
  const { label, body } = readPem(text);
  if (label.endsWith(PLAIN)) throw new KeyError('it holds a private key: give the .pub file instead');
  if (label !== PUBLIC) throw new KeyError('it is not a PEM public key');
  return publicKeyOf(body.toString('base64'));
}

export function signingKeyToFile(key: SigningKey, passphrase?: string): string {
  const der = key.secret.export({ type: 'pkcs8', format: 'der' });
  return writePem(
    passphrase === undefined ? { label: PLAIN, body: der } : { label: LOCKED, body: lock(der, passphrase) },
  );
}

export function signingKeyFromFile(text: string, passphrase?: string): SigningKey {
  const { label, body } = readPem(text);
  if (label === PUBLIC) throw new KeyError('it holds a public key: signing needs the .key file');
  if (label === PLAIN) return fromPkcs8(body);
  if (!isLocked(text)) throw new KeyError('it is not a PKCS#8 private key');
  if (passphrase === undefined) throw new KeyError('it needs a passphrase');
  return label === LOCKED ? fromPkcs8(unlock(body, passphrase)) : fromPkcs8(body, passphrase);
}

export function isLocked(text: string): boolean {
  return [LOCKED, PKCS8_LOCKED].some((label) => text.includes(`-----BEGIN ${label}-----`));
}

const wrongPassphrase = (): KeyError => new KeyError('the passphrase is wrong, or the file is damaged');

function fromPkcs8(der: Buffer, passphrase?: string): SigningKey {
  try {
    return signingKeyOf(createPrivateKey({ key: der, type: 'pkcs8', format: 'der', passphrase }));
  } catch (error) {
    if (error instanceof KeyError) throw error;
    throw passphrase === undefined ? new KeyError('the key in it is damaged') : wrongPassphrase();
  }
}

/** The salt is fresh for each file, so the nonce can be derived with the key. */
function derive(passphrase: string, salt: Buffer): [key: Buffer, nonce: Buffer] {
  // One passphrase must open the file whichever way a keyboard composes its accents.
  const bytes = scryptSync(passphrase.normalize('NFKC'), salt, 44, SCRYPT);
  return [bytes.subarray(0, 32), bytes.subarray(32)];
}

function lock(der: Buffer, passphrase: string): Buffer {
  const salt = randomBytes(SALT_END - 1);
  const cipher = createCipheriv('aes-256-gcm', ...derive(passphrase, salt));
  const encrypted = Buffer.concat([cipher.update(der), cipher.final()]);
  return Buffer.concat([Buffer.of(VERSION), salt, cipher.getAuthTag(), encrypted]);
}

function unlock(body: Buffer, passphrase: string): Buffer {
  if (body[0] !== VERSION) throw new KeyError(`it is in format ${body[0]}, and this program reads format ${VERSION}`);
  const decipher = createDecipheriv('aes-256-gcm', ...derive(passphrase, body.subarray(1, SALT_END)), {
    authTagLength: TAG_END - SALT_END,
  });
  try {
    decipher.setAuthTag(body.subarray(SALT_END, TAG_END));
    return Buffer.concat([decipher.update(body.subarray(TAG_END)), decipher.final()]);
  } catch {
    throw wrongPassphrase();
  }
}

function writePem({ label, body }: Pem): string {
  return `-----BEGIN ${label}-----\n${body.toString('base64').replace(/.{1,64}/g, '$&\n')}-----END ${label}-----\n`;
}

/** RFC 7468 allows text around the block, and any line ending in it. */
function readPem(text: string): Pem {
  const [block, another] = text.matchAll(/-----BEGIN ([A-Z0-9 ]+)-----([A-Za-z0-9+/=\s]+)-----END \1-----/g);
  if (!block) throw new KeyError('it is not a PEM key file');
  if (another) throw new KeyError('it holds more than one key');
  return { label: block[1] as string, body: Buffer.from(block[2] as string, 'base64') };
}
