import { isUtf8 } from 'node:buffer';
import { hash, sign, verify } from 'node:crypto';
import canonicalize from 'canonicalize';
import { decodeBase64, keyObjectOf, type PublicKey, type SigningKey } from './keys.ts';

/** A DSSE envelope that is well formed. An attacker may have written all of it until `isSignedBy` says otherwise. */
export interface Envelope {
  readonly type: string;
  readonly payload: unknown;
  readonly keyId: string;
  readonly signature: Buffer;
  /** The bytes that the signature covers. */
  readonly signed: Buffer;
  /** Of the signed bytes, so that writing the envelope another way does not change it. */
  readonly digest: string;
}

export type ReadEnvelope =
  { readonly ok: true; readonly envelope: Envelope } | { readonly ok: false; readonly problem: string };

interface Wire {
  readonly payload: string;
  readonly payloadType: string;
  readonly signatures: readonly [{ readonly keyid: string; readonly sig: string }];
}

export const MAX_ENVELOPE_BYTES = 4 * 1024 * 1024;
const MAX_DEPTH = 32;
/** Five keys and four values. A repeated key, which `JSON.parse` hides, would add more. */
const QUOTES = 18;
const LABEL = /^[!#-[\]-~]{1,200}$/;

/** RFC 8785. Throws on what JSON cannot hold. */
export function canonical(value: unknown): string {
  const text = canonicalize(value);
  if (text === undefined) throw new TypeError('the value has no JSON form');
  return text;
}

export function digestOf(value: unknown): string {
  return hash('sha256', canonical(value), 'base64url');
}

export function seal(type: string, payload: unknown, key: SigningKey): string {
  const body = Buffer.from(canonical(payload));
  const sig = sign(null, preAuthEncoding(type, body), key.secret).toString('base64');
  const wire: Wire = {
    payload: body.toString('base64'),
    payloadType: type,
    signatures: [{ keyid: key.public.id, sig }],
  };
  return JSON.stringify(wire);
}

export function readEnvelope(text: string): ReadEnvelope {
  if (text.length > MAX_ENVELOPE_BYTES) return refuse(`it is larger than ${MAX_ENVELOPE_BYTES} bytes`);
  const wire = parseJson(text.trim());
  if (!isWire(wire) || countQuotes(text) !== QUOTES) return refuse('it is not a DSSE envelope with one signature');

  const [{ keyid: keyId, sig }] = wire.signatures;
  const body = decodeBase64(wire.payload);
  const signature = decodeBase64(sig);
  if (!body || !signature) return refuse('its payload or signature is not strict base64');

  const json = body.toString();
  const payload = parseJson(json);
  if (!isUtf8(body) || !isCanonical(payload, json)) return refuse('its payload is not canonical JSON');

  const type = wire.payloadType;
  const signed = preAuthEncoding(type, body);
  return {
    ok: true,
    envelope: { type, payload, keyId, signature, signed, digest: hash('sha256', signed, 'base64url') },
  };
}

export function isSignedBy(envelope: Envelope, key: PublicKey): boolean {
  return envelope.keyId === key.id && verify(null, envelope.signed, keyObjectOf(key), envelope.signature);
}

const refuse = (problem: string): ReadEnvelope => ({ ok: false, problem });

/** DSSE's PAE. The type is signed, so a statement of one kind cannot pass as another. */
function preAuthEncoding(type: string, body: Buffer): Buffer {
  return Buffer.concat([Buffer.from(`DSSEv1 ${Buffer.byteLength(type)} ${type} ${body.length} `), body]);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

const isLabel = (value: unknown): boolean => typeof value === 'string' && LABEL.test(value);

/** Other keys are ruled out by the count of quotes. */
function isWire(value: unknown): value is Wire {
  const { payload, payloadType, signatures } = (value ?? {}) as Record<string, unknown>;
  if (!Array.isArray(signatures) || signatures.length !== 1) return false;
  const { keyid, sig } = (signatures[0] ?? {}) as Record<string, unknown>;
  return typeof payload === 'string' && typeof sig === 'string' && isLabel(payloadType) && isLabel(keyid);
}

function countQuotes(text: string): number {
  let quotes = 0;
  for (let at = text.indexOf('"'); at !== -1; at = text.indexOf('"', at + 1)) quotes++;
  return quotes;
}

/**
 * RFC 8785 writes values as `JSON.stringify` does, which is several times quicker than `canonical`. That is enough
 * when the keys are already in order; JavaScript reorders keys that look like integers.
 */
function isCanonical(value: unknown, json: string): boolean {
  const order = { sorted: true };
  return isPlain(value, MAX_DEPTH, order) && (order.sorted ? JSON.stringify(value) : canonical(value)) === json;
}

/** Refuses deep nesting, `__proto__`, and what RFC 8785 cannot write. Notes keys that are out of order. */
function isPlain(value: unknown, depthLeft: number, order: { sorted: boolean }): boolean {
  if (typeof value === 'string') return value.isWellFormed();
  if (typeof value === 'number') return Number.isFinite(value);
  if (typeof value !== 'object' || value === null) return true;
  if (depthLeft === 0) return false;
  if (Array.isArray(value)) return value.every((item) => isPlain(item, depthLeft - 1, order));
  let previous = '';
  for (const key of Object.keys(value)) {
    if (key === '__proto__' || !key.isWellFormed()) return false;
    if (!isPlain((value as Record<string, unknown>)[key], depthLeft - 1, order)) return false;
    if (key < previous) order.sorted = false;
    previous = key;
  }
  return true;
}
