import { createDecipheriv } from 'node:crypto';
import { expect, it } from 'vitest';
import { Chain, EMPTY_HEAD, readRecord } from '../../src/audit/chain.ts';
import { isHash, rootOf } from '../../src/audit/tree.ts';
import { plainRoot, SEAL_KEY } from '../support/test-log.ts';

const newChain = (head = EMPTY_HEAD) => new Chain(head, SEAL_KEY);
const sealedOf = (text) => Buffer.from(JSON.parse(text).sealed, 'base64');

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
  for (let head = EMPTY_HEAD; texts.length < 70; ) {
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

it('encrypts private fields with AES-256-GCM, authenticating the rest of the record', () => {
  const text = newChain().append(1, { kind: 'a', inner: { x: 1, sealed: 'decoy' } }, { patient: 'Zoë' });
  const sealed = sealedOf(text);
  const decipher = createDecipheriv('aes-256-gcm', SEAL_KEY, sealed.subarray(0, 12));
  decipher.setAAD(Buffer.from(text.replace(/,"sealed":"[^"]+"}$/, ''))).setAuthTag(sealed.subarray(-16));
  expect(`${Buffer.concat([decipher.update(sealed.subarray(12, -16)), decipher.final()])}`).toBe('{"patient":"Zoë"}');
  expect(readRecord(text, SEAL_KEY).secret).toEqual({ patient: 'Zoë' });
  expect(Object.keys(readRecord(text))).toEqual(['seq', 'time', 'kind', 'inner']);
});

it('does not open private fields with another key, or in another record', () => {
  const text = newChain().append(1, { kind: 'a' }, { n: 1 });
  expect(() => readRecord(text, Buffer.alloc(32))).toThrow('the private fields of record 1 do not open');
  expect(() => readRecord(text.replace('"a"', '"b"'), SEAL_KEY)).toThrow('do not open');
});

it('never repeats a nonce, even when sequence numbers repeat', () => {
  const nonces = [newChain(), newChain()].flatMap((chain) =>
    Array.from({ length: 300 }, () => sealedOf(chain.append(1, { kind: 'a' }, {})).toString('hex', 0, 12)),
  );
  expect(new Set(nonces).size).toBe(600);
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
