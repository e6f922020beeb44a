import { createCipheriv, createHmac, hash, randomBytes, timingSafeEqual } from 'node:crypto';

// Encrypt, then authenticate: AES-256-CTR and HMAC-SHA-256. Node needs a new cipher object for each AES-GCM message,
// which would be a third of a decision's time.

const CIPHER = 'aes-256-ctr';
const BLOCK = 16;
/** Key stream is made a stretch at a time: a call into the cipher costs as much for one record as for a dozen. */
const STRETCH = 4096;
const ZEROS = Buffer.alloc(STRETCH);
/** Of base64: the HMAC's first 18 bytes. */
const TAG_LENGTH = 24;
const SEALED = /^([\w-]{22})\.(\d{1,15})\.([A-Za-z0-9+/=]*)\.([A-Za-z0-9+/]{24})$/;

const derive = (sealKey: Buffer, purpose: string): Buffer =>
  createHmac('sha256', sealKey).update(`authguard record ${purpose}`).digest();

/** RFC 2104 in two one-shot hashes, since `createHmac` makes an object too. The key is one block of ASCII. */
function authenticator(key: string): (text: string) => string {
  const padded = (pad: number): Uint8Array => Buffer.from(key).map((byte) => byte ^ pad);
  const inner = Buffer.from(padded(0x36)).toString();
  const outer = Buffer.concat([padded(0x5c), Buffer.alloc(32)]);
  return (text) => {
    outer.write(hash('sha256', inner + text, 'binary'), key.length, 'binary');
    return hash('sha256', outer, 'base64').slice(0, TAG_LENGTH);
  };
}

/** AES-256-CTR from some bytes after the counter `start`, which is in base64url. It encrypts and decrypts alike. */
class KeyStream {
  readonly start: string;
  offset: number;
  readonly #cipher: ReturnType<typeof createCipheriv>;
  #stretch: Buffer;
  #used: number;

  constructor(key: Buffer, start: string, offset: number) {
    const first = BigInt(`0x${Buffer.from(start, 'base64url').toString('hex')}`);
    const counter = BigInt.asUintN(8 * BLOCK, first + BigInt(Math.floor(offset / BLOCK)));
    this.start = start;
    this.offset = offset;
    this.#cipher = createCipheriv(CIPHER, key, Buffer.from(counter.toString(16).padStart(2 * BLOCK, '0'), 'hex'));
    this.#stretch = this.#cipher.update(ZEROS);
    this.#used = offset % BLOCK;
  }

  /** Changes the bytes in place. */
  apply(bytes: Buffer): Buffer {
    const { length } = bytes;
    for (let at = 0; at < length;) {
      if (this.#used === STRETCH) {
        this.#stretch = this.#cipher.update(ZEROS);
        this.#used = 0;
      }
      const stretch = this.#stretch;
      const shift = this.#used - at;
      const end = Math.min(length, STRETCH - shift);
      for (; at < end; at++) bytes[at] = (bytes[at] as number) ^ (stretch[at + shift] as number);
      this.#used = end + shift;
    }
    this.offset += length;
    return bytes;
  }
}

/** Encrypts and opens the private fields of records. The rest of a record is authenticated with them. */
export class Seal {
  readonly #key: Buffer;
  readonly #tagOf: (text: string) => string;
  #writing: KeyStream | undefined;
  #reading: KeyStream | undefined;

  constructor(sealKey: Buffer) {
    if (sealKey.length !== 32) throw new RangeError('a seal key has 32 bytes');
    this.#key = derive(sealKey, 'encryption');
    this.#tagOf = authenticator(derive(sealKey, 'authentication').toString('hex'));
  }

  /** `before`, followed by the sealed text. */
  close(before: string, plain: string): string {
    // A crash or a restored backup reuses sequence numbers, and no part of a key stream may be used twice. So each
    // writer starts at a random one of the 2^128 counters.
    this.#writing ??= new KeyStream(this.#key, randomBytes(BLOCK).toString('base64url'), 0);
    const { start, offset } = this.#writing;
    const text = `${before}${start}.${offset}.${this.#writing.apply(Buffer.from(plain)).toString('base64')}.`;
    return text + this.#tagOf(text);
  }

  /** Nothing if either text was changed, or was sealed with another key. */
  open(before: string, sealed: string): string | undefined {
    const [, start = '', offset, encrypted = '', tag] = SEALED.exec(sealed) ?? [];
    const expected = this.#tagOf(before + sealed.slice(0, -TAG_LENGTH));
    if (!tag || !timingSafeEqual(Buffer.from(tag), Buffer.from(expected))) return undefined;
    // Records are mostly read in the order in which they were written, and then one key stream serves them all.
    if (this.#reading?.start !== start || this.#reading.offset !== Number(offset)) {
      this.#reading = new KeyStream(this.#key, start, Number(offset));
    }
    return this.#reading.apply(Buffer.from(encrypted, 'base64')).toString();
  }
}
