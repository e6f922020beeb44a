import { createDecipheriv, createHmac } from 'node:crypto';
import { expect, it } from 'vitest';
import { Chain, EMPTY_HEAD, readRecord } from '../../src/audit/chain.ts';
import { isHash, rootOf } from '../../src/audit/tree.ts';
import { plainRoot, SEAL_KEY } from '../support/test-log.ts';

const newChain = (head = EMPTY_HEAD) => new Chain(head, SEAL_KEY);
const sealedOf = (text) => JSON.parse(text).sealed.split('.');

it('writes one line of JSON that names the record before it', () => {
  const chain = newChain();
  const first = chain.append(5, { kind: 'a', note: 'two\nlines' });
  expect(first).toBe(`{"v":1,"seq":1,"prev":"${plainRoot([])}","time":5,"kind":"a","note":"two\\nlines"}`);
  expect(JSON.parse(chain.append(6, { kind: 'b' }))).toEqual({
    v: 1,
    seq: 2,
    prev: plainRoot([first]),
    time: 6,
    kind: 'b',
  });
  expect(readRecord(first, SEAL_KEY)).toEqual({ seq: 1, time: 5, kind: 'a', note: 'two\nlines' });
});

it("is RFC 6962's tree at every size, when it is continued from a stored head", () => {
  const texts = [];
  for (let head = EMPTY_HEAD; texts.length < 70;) {
    expect([head.size, rootOf(head.frontier)]).toEqual([texts.length, plainRoot(texts)]);
    const chain = newChain(head);
    texts.push(chain.append(0, { kind: 'é' }));
    expect(head.size).toBe(chain.size - 1);
    head = JSON.parse(JSON.stringify(chain.head()));
  }
});

it('does not change a head that it has given out or been given', () => {
  const chain = newChain();
  const head = chain.head();
  chain.append(0, { kind: 'a' });
  newChain(head).append(0, { kind: 'a' });
  expect(head).toEqual({ size: 0, last: plainRoot([]), frontier: [] });
});

it('gives each large subtree once', () => {
  const chain = newChain();
  const texts = Array.from({ length: 130 }, () => chain.append(0, { kind: 'a' }));
  expect(chain.takeNodes()).toEqual([
    ['tree/6/0', plainRoot(texts.slice(0, 64))],
    ['tree/6/1', plainRoot(texts.slice(64, 128))],
    ['tree/7/0', plainRoot(texts.slice(0, 128))],
  ]);
  expect(chain.takeNodes()).toEqual([]);
});

it('seals private fields as the manual says, with AES-256-CTR and then HMAC-SHA-256', () => {
  const keyFor = (purpose) => createHmac('sha256', SEAL_KEY).update(`authguard record ${purpose}`).digest();
  const chain = newChain();
  const secrets = Array.from({ length: 40 }, (_, length) => ({
    patient: 'Zoë',
    ward: '🏥'.repeat(length ** 2),
    length,
  }));
  const texts = secrets.map((secret) => chain.append(1, { kind: 'é', inner: { x: 1, sealed: 'decoy' } }, secret));
  const stream = createDecipheriv('aes-256-ctr', keyFor('encryption'), Buffer.from(sealedOf(texts[0])[0], 'base64url'));
  let bytes = 0;
  for (const [at, text] of texts.entries()) {
    const [, offset, encrypted, tag] = sealedOf(text);
    const mac = createHmac('sha256', keyFor('authentication').toString('hex')).update(text.slice(0, -26));
    expect(tag).toBe(mac.digest().toString('base64', 0, 18));
    // Each record has the key stream from where the one before it stopped.
    expect(Number(offset)).toBe(bytes);
    const plain = stream.update(encrypted, 'base64');
    bytes += plain.length;
    expect(JSON.parse(`${plain}`)).toEqual(secrets[at]);
    expect(readRecord(text, SEAL_KEY).secret).toEqual(secrets[at]);
  }
  expect(Object.keys(readRecord(texts[0]))).toEqual(['seq', 'time', 'kind', 'inner']);
});

it('does not open private fields with another key, or after any change to their record', () => {
  const text = newChain().append(1, { kind: 'a' }, { n: 1 });
  expect(() => readRecord(text, Buffer.alloc(32))).toThrow('the private fields of record 1 do not open');
  expect(() => readRecord(`${text.slice(0, -1)},"kind":"b"}`, SEAL_KEY)).toThrow('do not open');
  expect(() => readRecord(`${text.slice(0, -1)},"seq":2}`, SEAL_KEY)).toThrow('do not open');
  const name = text.indexOf('sealed');
  for (let at = 0; at < text.length; at++) {
    const changed = `${text.slice(0, at)}${text[at] === '2' ? '3' : '2'}${text.slice(at + 1)}`;
    if (at >= name && at < name + 'sealed'.length) expect(readRecord(changed, SEAL_KEY).secret).toBeUndefined();
    else expect(() => readRecord(changed, SEAL_KEY)).toThrow();
  }
});

it('starts a new key stream for each writer, since sequence numbers may repeat', () => {
  const [one, other] = [newChain(), newChain()].map((chain) => sealedOf(chain.append(1, { kind: 'a' }, { n: 1000 })));
  expect(one[0]).not.toBe(other[0]);
  expect(one[2]).not.toBe(other[2]);
});

it('opens a record far into a long key stream, and takes no short key', () => {
  const chain = newChain();
  chain.append(1, { kind: 'a' }, { text: 'x'.repeat(2 ** 21) });
  expect(readRecord(chain.append(1, { kind: 'a' }, { n: 1 }), SEAL_KEY).secret).toEqual({ n: 1 });
  expect(() => new Chain(EMPTY_HEAD, Buffer.alloc(16))).toThrow('32 bytes');
});

it.each([
  [1, {}],
  [1, { kind: undefined }],
  [Number.NaN, { kind: 'a' }],
  ...['v', 'seq', 'prev', 'time', 'sealed', 'secret'].map((name) => [1, { kind: 'a', [name]: 1 }]),
])('refuses to write %j %j, and is unchanged', (time, open) => {
  const chain = newChain();
  expect(() => chain.append(time, open)).toThrow('a record needs');
  expect(chain.head()).toEqual(EMPTY_HEAD);
});

it('refuses a record in another format', () => {
  expect(() => readRecord('{"v":2}')).toThrow('a record is in format 2');
});

it('knows a hash by its one spelling', () => {
  const hash = plainRoot([]);
  const others = [`A${hash}`, `${hash}A`, hash.replace('U=', 'V='), hash.slice(1), [hash]];
  expect([hash, ...others].filter(isHash)).toEqual([hash]);
});
