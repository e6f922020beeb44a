import { createHash, generateKeyPairSync } from 'node:crypto';
import { ED25519_TORSION_SUBGROUP, ed25519 } from '@noble/curves/ed25519.js';
import { expect, it } from 'vitest';
import { generateKey, KeyError, keyObjectOf, pointOf, publicKeyOf, publicKeyOfPoint } from '../../src/signing/keys.ts';

const key = generateKey().public;
const spkiOf = (type) => generateKeyPairSync(type).publicKey.export({ type: 'spki', format: 'der' }).toString('base64');

it('names a key by a fingerprint of its DER', () => {
  expect(key.id).toBe(createHash('sha256').update(key.spki, 'base64').digest('hex').slice(0, 32));
  expect(publicKeyOf(key.spki)).toEqual(key);
  expect(publicKeyOfPoint(pointOf(key))).toEqual(key);
  expect(generateKey().public.id).not.toBe(key.id);
});

it.each([spkiOf('x25519'), spkiOf('ed448'), '', `${key.spki}\n`, key.spki.slice(0, -1)])(
  'does not enrol %j',
  (spki) => {
    expect(() => publicKeyOf(spki)).toThrow(new KeyError('it is not an Ed25519 public key'));
  },
);

it.each(ED25519_TORSION_SUBGROUP)('does not enrol the small-order point %s', (hex) => {
  expect(() => publicKeyOfPoint(Buffer.from(hex, 'hex'))).toThrow('weak or damaged');
});

it("does not enrol another spelling of a key's point, or bytes that are no point", () => {
  const shifted = ed25519.Point.fromBytes(pointOf(key)).add(ed25519.Point.fromHex(ED25519_TORSION_SUBGROUP[1]));
  for (const point of [
    Buffer.from(shifted.toBytes()),
    Buffer.concat([pointOf(key), Buffer.of(0)]),
    Buffer.alloc(32, 255),
  ]) {
    expect(() => publicKeyOfPoint(point)).toThrow(expect.objectContaining({ name: 'KeyError' }));
  }
});

it('verifies with no other type of key, even one that skipped enrolment', () => {
  expect(() => keyObjectOf({ id: 'x', spki: spkiOf('ed448') })).toThrow('not an Ed25519');
});

it('keeps parsed keys, but not without bound', () => {
  const first = keyObjectOf(key);
  keyObjectOf(generateKey().public);
  expect(keyObjectOf({ ...key })).toBe(first);
  for (let count = 0; count < 1024; count++) keyObjectOf(generateKey().public);
  expect(keyObjectOf(key)).not.toBe(first);
});
