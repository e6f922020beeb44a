import { createHash, createPublicKey, verify } from 'node:crypto';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { canonical, digestOf, isSignedBy, readEnvelope, seal } from '../../src/signing/envelope.ts';
import { generateKey } from '../../src/signing/keys.ts';

const key = generateKey();
const token = seal('test/a', { b: 'é', a: [1] }, key);
const wire = JSON.parse(token);
const [signature] = wire.signatures;
const changed = (fields) => JSON.stringify({ ...wire, ...fields });
const holding = (payload) => changed({ payload: Buffer.from(payload).toString('base64') });
const nested = (depth, open = '[', close = ']') => `${open.repeat(depth)}1${close.repeat(depth)}`;

function isAccepted(text) {
  const read = readEnvelope(text);
  return read.ok && isSignedBy(read.envelope, key.public);
}

it("signs DSSE's encoding of the canonical payload", () => {
  const { envelope } = readEnvelope(token);
  const signed = Buffer.from('DSSEv1 6 test/a 18 {"a":[1],"b":"é"}');
  expect(envelope).toEqual({
    type: 'test/a',
    payload: { a: [1], b: 'é' },
    keyId: key.public.id,
    signature: Buffer.from(signature.sig, 'base64'),
    signed,
    digest: createHash('sha256').update(signed).digest('base64url'),
  });
  expect(verify(null, signed, createPublicKey(key.secret), envelope.signature)).toBe(true);
});

it('gives the same digest however the envelope is written', () => {
  const rewritten = JSON.stringify({ signatures: wire.signatures, ...wire }, null, 2).replaceAll('\n', '\r\n');
  expect(readEnvelope(`\ufeff${rewritten}\r\n`)).toEqual(readEnvelope(token));
});

it('is signed by its key and no other', () => {
  const stranger = generateKey().public;
  const { envelope } = readEnvelope(token);
  expect([key.public, stranger, { ...stranger, id: key.public.id }].map((by) => isSignedBy(envelope, by))).toEqual([
    true,
    false,
    false,
  ]);
  expect(isAccepted(changed({ signatures: [{ ...signature, sig: 'AAAA' }] }))).toBe(false);
});

it('is broken by a change to any character', () => {
  const survivors = [...token].filter((mark, at) =>
    isAccepted(token.slice(0, at) + (mark === 'A' ? 'B' : 'A') + token.slice(at + 1)),
  );
  expect(survivors).toEqual([]);
});

it.each([
  '',
  'null',
  '[]',
  token.replace('{', '{"payload":"e30=",'),
  token.replace('{', '{"payload":1,'),
  changed({ extra: 1 }),
  changed({ payload: ['e30='] }),
  changed({ payloadType: ['test/a'] }),
  changed({ payloadType: '' }),
  changed({ payloadType: 'a\u001b[2J' }),
  changed({ payloadType: 'a'.repeat(201) }),
  changed({ signatures: [] }),
  changed({ signatures: [null] }),
  changed({ signatures: [signature, 0] }),
  changed({ signatures: [{ ...signature, sig: ['AAAA'] }] }),
  changed({ signatures: [{ ...signature, keyid: '\u202ea' }] }),
])('refuses the shape of %j', (text) => {
  expect(readEnvelope(text)).toEqual({ ok: false, problem: 'it is not a DSSE envelope with one signature' });
});

it.each([
  changed({ payload: ` ${wire.payload}` }),
  changed({ payload: 'e31=' }),
  changed({ signatures: [{ ...signature, sig: signature.sig.slice(0, -2) }] }),
])('refuses loose base64 in %j', (text) => {
  expect(readEnvelope(text).problem).toContain('strict base64');
});

it.each([
  '',
  '{"b":1,"a":1}',
  '{"a":1,"c":1,"b":1}',
  '{"2":1,"10":1}',
  '{"a":1,"a":1}',
  '{"a": 1}',
  '1.0',
  '-0',
  '{"10":1e999,"2":1}',
  '"\\u0061"',
  '[1,"\\ud800"]',
  '{"a":"\\ud800"}',
  '{"\\ud800":1}',
  '{"__proto__":1}',
  '\ufeff1',
  Buffer.of(0x22, 0xff, 0x22),
  nested(33),
  nested(33, '{"a":', '}'),
  nested(100_000),
])('refuses a payload that is not canonical (%#)', (payload) => {
  expect(readEnvelope(holding(payload))).toEqual({ ok: false, problem: 'its payload is not canonical JSON' });
});

it.each(['{"10":1,"2":1}', '{"":null,"a":[true,{}]}', nested(32)])('takes the payload %s', (payload) => {
  expect(readEnvelope(holding(payload)).envelope.payload).toEqual(JSON.parse(payload));
});

it('reads back whatever it seals', async () => {
  const payloads = fc.jsonValue({ maxDepth: 5 }).filter((value) => !JSON.stringify(value).includes('__proto__'));
  await fc.assert(
    fc.property(payloads, (payload) => isAccepted(seal('t', payload, key))),
    { seed: 1, numRuns: 300 },
  );
});

it('has a limit of 4 MiB', () => {
  expect(isAccepted(token.padEnd(4 * 2 ** 20))).toBe(true);
  expect(readEnvelope(token.padEnd(4 * 2 ** 20 + 1)).problem).toBe('it is larger than 4194304 bytes');
});

it('digests values, not their spelling', () => {
  expect(digestOf({ b: 1, a: 2, c: undefined })).toBe(createHash('sha256').update('{"a":2,"b":1}').digest('base64url'));
  expect(() => canonical(undefined)).toThrow('no JSON form');
  expect(() => canonical({ a: Number.NaN })).toThrow();
});
