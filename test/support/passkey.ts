import { generateKeyPairSync, hash, randomBytes, sign } from 'node:crypto';
import { canonical, readEnvelope } from '../../src/signing/envelope.ts';
import { passkeyOf } from '../../src/signing/passkey.ts';

/** An authenticator in software. `changes` makes it misbehave. */
export function softPasskey(origin = 'https://gate.example') {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const spki = publicKey.export({ type: 'spki', format: 'der' }).toString('base64');
  const key = passkeyOf(spki, { origin, credential: randomBytes(16).toString('base64url') });

  function assert(challenge, { rpId = new URL(origin).hostname, flags = 0x05, ...changes } = {}) {
    const client = Buffer.from(JSON.stringify({ type: 'webauthn.get', challenge, origin, ...changes }));
    const authenticator = Buffer.concat([hash('sha256', rpId, 'buffer'), Buffer.from([flags, 0, 0, 0, 0])]);
    const signature = sign('sha256', Buffer.concat([authenticator, hash('sha256', client, 'buffer')]), privateKey);
    return Buffer.from([authenticator, client, signature].map((part) => part.toString('base64')).join('.'));
  }

  function seal(payloadType, payload, changes = {}) {
    const wire = (sig) =>
      JSON.stringify({
        payload: Buffer.from(canonical(payload)).toString('base64'),
        payloadType,
        signatures: [{ keyid: key.id, sig }],
      });
    return wire(assert(readEnvelope(wire('')).envelope.digest, changes).toString('base64'));
  }

  return { key, assert, seal };
}
