import { generateKeyPairSync, hash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { readEnvelope } from '../../src/signing/envelope.ts';
import { generateKey, KeyError } from '../../src/signing/keys.ts';
import { isAssertionOf, isSignedByPasskey, passkeyOf } from '../../src/signing/passkey.ts';
import { softPasskey } from '../support/passkey.ts';

const phone = softPasskey();
const sealed = (changes?) => readEnvelope(phone.seal('note', { a: 1 }, changes)).envelope;

describe('a passkey signature', () => {
  it('holds when its challenge is the hash of the signed bytes', () => {
    const challenge = hash('sha256', 'DSSEv1 4 note 7 {"a":1}', 'base64url');
    expect(isSignedByPasskey(sealed({ challenge }), phone.key)).toBe(true);
  });

  it.each([
    ['another origin', { origin: 'https://gate.example.evil' }],
    ['another port', { origin: 'https://gate.example:8443' }],
    ['another RP id', { rpId: 'example' }],
    ['a frame in another page', { crossOrigin: true }],
    ['a registration', { type: 'webauthn.create' }],
    ['another challenge', { challenge: hash('sha256', 'other', 'base64url') }],
    ['no user verification', { flags: 0x01 }],
    ['no user presence', { flags: 0x04 }],
  ])('fails with %s', (_, changes) => {
    expect(isSignedByPasskey(sealed(changes), phone.key)).toBe(false);
  });

  it('fails with client data that is no JSON, with a further part, or when it is huge', () => {
    const holds = (text) => isAssertionOf(Buffer.from(text), 'c', phone.key);
    const good = phone.assert('c').toString();
    expect([holds(good), holds(good.replace(/\..*\./, '.AAAA.')), holds(`${good}.AAAA`)]).toEqual([true, false, false]);
    expect(holds(phone.assert('c', { padding: 'x'.repeat(8192) }))).toBe(false);
  });

  it('cannot be enrolled for a host that only begins as localhost, or with a bad credential id', () => {
    const enrols = (change) => () => passkeyOf(phone.key.spki, { ...phone.key.passkey, ...change });
    expect(enrols({ origin: 'http://localhost.example' })).toThrow('needs an https origin');
    expect(enrols({ origin: 'ws://localhost' })).toThrow('needs an https origin');
    expect(enrols({ credential: 'a b' })).toThrow('not base64url');
  });

  it('fails for another payload, type or key', () => {
    const { signature } = sealed();
    for (const other of [phone.seal('note', { a: 2 }), phone.seal('memo', { a: 1 })]) {
      expect(isSignedByPasskey({ ...readEnvelope(other).envelope, signature }, phone.key)).toBe(false);
    }
    expect(isSignedByPasskey(sealed(), { ...softPasskey().key, id: phone.key.id })).toBe(false);
  });

  it('fails, without throwing, when it is cut short or any byte is changed', () => {
    const whole = phone.assert('abc');
    expect(isAssertionOf(whole, 'abc', phone.key)).toBe(true);
    for (let at = 0; at < whole.length; at++) {
      const changed = Buffer.from(whole);
      changed[at] ^= 1;
      expect(isAssertionOf(changed, 'abc', phone.key)).toBe(false);
      expect(isAssertionOf(whole.subarray(0, at), 'abc', phone.key)).toBe(false);
    }
  });
});

describe('enrolment', () => {
  const { spki, passkey } = phone.key;

  it.each(['http://localhost:7410', 'https://gate.example:8443'])('takes the origin %s', (origin) => {
    expect(passkeyOf(spki, { ...passkey, origin }).id).toBe(phone.key.id);
  });

  it.each(['http://gate.example', 'https://10.0.0.1', 'https://[::1]', 'https://gate.example/', 'null'])(
    'refuses the origin %s',
    (origin) => expect(() => passkeyOf(spki, { ...passkey, origin })).toThrow(KeyError),
  );

  it('refuses other algorithms, a point off the curve and a second spelling of a key', () => {
    const der = Buffer.from(spki, 'base64');
    const p384 = generateKeyPairSync('ec', { namedCurve: 'P-384' }).publicKey.export({ type: 'spki', format: 'der' });
    const offCurve = Buffer.from(der);
    offCurve[90] ^= 1;
    const hybrid = Buffer.from(der);
    hybrid[26] = 6 + (der[90] & 1);
    const padded = Buffer.concat([der, Buffer.of(0)]);
    for (const bad of [p384, offCurve, hybrid, padded, Buffer.from(generateKey().public.spki, 'base64')]) {
      expect(() => passkeyOf(bad.toString('base64'), passkey)).toThrow(KeyError);
    }
  });
});
