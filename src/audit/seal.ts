import { createCipheriv, createDecipheriv, createHmac, hash, randomBytes, timingSafeEqual } from 'node:crypto';

// Encrypt, then authenticate: AES-256-CTR and HMAC-SHA-256. Node needs a new cipher object for each AES-GCM message,
// which would be a third of a decision's time.

const CIPHER = 'aes-256-ctr';
const BLOCK = 16;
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

/** Encrypts and opens the private fields of records. The rest of a record is authenticated with them. */
export class Seal {
  readonly #key: Buffer;
  readonly #tagOf: (text: string) => string;
  /**
   * A crash or a restored backup reuses sequence numbers, and no part of a key stream may be used twice. So each
   * writer starts at a random one of the 2^128 counters.
   */
  readonly #start: string;
  readonly #stream: ReturnType<typeof createCipheriv>;
  #offset = 0;
  #reading: { readonly stream: ReturnType<typeof createDecipheriv>; readonly next: string } | undefined;

  constructor(sealKey: Buffer) {
    if (sealKey.length !== 32) throw new RangeError('a seal key has 32 bytes');
    const start = randomBytes(BLOCK);
    this.#key = derive(sealKey, 'encryption');
    this.#tagOf = authenticator(derive(sealKey, 'authentication').toString('hex'));
    this.#start = start.toString('base64url');
    this.#stream = createCipheriv(CIPHER, this.#key, start);
  }

  /** `before`, followed by the sealed text. */
  close(before: string, plain: string): string {
    const encrypted = this.#stream.update(plain, 'utf8');
    const text = `${before}${this.#start}.${this.#offset}.${encrypted.toString('base64')}.`;
    this.#offset += encrypted.length;
    return text + this.#tagOf(text);
  }

  /** Nothing if either text was changed, or was sealed with another key. */
  open(before: string, sealed: string): string | undefined {
    const [, start = '', offset, encrypted = '', tag] = SEALED.exec(sealed) ?? [];
    const expected = this.#tagOf(before + sealed.slice(0, -TAG_LENGTH));
    if (!tag || !timingSafeEqual(Buffer.from(tag), Buffer.from(expected))) return undefined;
    // Records are mostly read in the order that they were written, and then one key stream serves them all.
    const isNext = this.#reading?.next === `${start}.${offset}`;
    const stream = (isNext && this.#reading?.stream) || this.#streamAt(start, Number(offset));
    const plain = stream.update(encrypted, 'base64');
    this.#reading = { stream, next: `${start}.${Number(offset) + plain.length}` };
    return plain.toString();
  }

  #streamAt(start: string, offset: number): ReturnType<typeof createDecipheriv> {
    const first = BigInt(`0x${Buffer.from(start, 'base64url').toString('hex')}`);
    const counter = BigInt.asUintN(8 * BLOCK, first + BigInt(Math.floor(offset / BLOCK)));
    const stream = createDecipheriv(
      CIPHER,
      this.#key,
      Buffer.from(counter.toString(16).padStart(2 * BLOCK, '0'), 'hex'),
    );
    stream.update(Buffer.alloc(offset % BLOCK));
    return stream;
  }
}
