import { createDecipheriv, createPublicKey, generateKeyPairSync, scryptSync } from 'node:crypto';
import { expect, it } from 'vitest';
import {
  isLocked,
  publicKeyFromPem,
  publicKeyToPem,
  signingKeyFromFile,
  signingKeyToFile,
} from '../../src/signing/key-file.ts';
import { generateKey } from '../../src/signing/keys.ts';

const key = generateKey();
const [pub, plain, locked] = [publicKeyToPem(key.public), signingKeyToFile(key), signingKeyToFile(key, 'caf\u00e9')];
const bodyOf = (pem) => Buffer.from(pem.replace(/-----.*/g, ''), 'base64');
const withBody = (pem, body) => pem.replace(/\n[^-]+/, `\n${body.toString('base64')}\n`);

it('writes the PEM that OpenSSL writes', () => {
  expect(pub).toBe(createPublicKey(key.secret).export({ type: 'spki', format: 'pem' }));
  expect(plain).toBe(key.secret.export({ type: 'pkcs8', format: 'pem' }));
  expect([pub, plain, locked].map(isLocked)).toEqual([false, false, true]);
});

it('reads files with a BOM, CRLF and a comment', () => {
  const saved = (pem) => `\ufeffthe operator's key\r\n${pem.replaceAll('\n', '\r\n')}\r\n`;
  expect(publicKeyFromPem(saved(pub))).toEqual(key.public);
  expect(signingKeyFromFile(saved(plain), 'not needed').public).toEqual(key.public);
});

it('opens a locked key with its passphrase, however the accents are composed, and with no other', () => {
  expect(signingKeyFromFile(locked, 'cafe\u0301').public).toEqual(key.public);
  expect(() => signingKeyFromFile(locked, 'cafe')).toThrow('the passphrase is wrong');
  expect(() => signingKeyFromFile(locked)).toThrow('it needs a passphrase');
});

it('locks with scrypt at 128 MiB and AES-256-GCM, as documented', () => {
  const body = bodyOf(locked);
  const derived = scryptSync('caf\u00e9', body.subarray(1, 17), 44, { N: 131072, r: 8, p: 1, maxmem: 2 ** 28 });
  const decipher = createDecipheriv('aes-256-gcm', derived.subarray(0, 32), derived.subarray(32));
  decipher.setAuthTag(body.subarray(17, 33));
  expect(Buffer.concat([decipher.update(body.subarray(33)), decipher.final()])).toEqual(bodyOf(plain));
  expect(locked).toMatch(/^-----BEGIN AUTHGUARD ENCRYPTED PRIVATE KEY-----\n.{64}\n/);
  expect(() => signingKeyFromFile(withBody(locked, Buffer.of(2)), 'x')).toThrow('it is in format 2');
});

it('reads a key that OpenSSL encrypted', () => {
  const pem = key.secret.export({ type: 'pkcs8', format: 'pem', cipher: 'aes-256-cbc', passphrase: 'right' });
  expect(signingKeyFromFile(pem, 'right').public).toEqual(key.public);
  expect(() => signingKeyFromFile(pem, 'wrong')).toThrow('the passphrase is wrong');
});

const other = (type, options?) => generateKeyPairSync(type, options).privateKey;

it.each([
  [publicKeyFromPem, plain, 'give the .pub file'],
  [publicKeyFromPem, locked, 'give the .pub file'],
  [publicKeyFromPem, pub + pub, 'more than one key'],
  [publicKeyFromPem, pub.replaceAll('PUBLIC KEY', 'CERTIFICATE'), 'not a PEM public key'],
  [publicKeyFromPem, pub.slice(0, -9), 'not a PEM key file'],
  [signingKeyFromFile, pub, 'signing needs the .key file'],
  [signingKeyFromFile, withBody(plain, Buffer.of(1, 2, 3)), 'the key in it is damaged'],
  [signingKeyFromFile, other('ed448').export({ type: 'pkcs8', format: 'pem' }), 'not an Ed25519 key'],
  [signingKeyFromFile, other('ec', { namedCurve: 'P-256' }).export({ type: 'sec1', format: 'pem' }), 'not a PKCS#8'],
])('says what is wrong with a file (%#)', (read, text, message) => {
  expect(() => read(text)).toThrow(message);
});
