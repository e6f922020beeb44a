import { createHash, createPublicKey, sign, verify } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import {
  COSIGNATURE,
  checkCheckpoint,
  checkCosignature,
  LOG_SIGNATURE,
  readVerifierKey,
  signCheckpoint,
  writeVerifierKey,
} from '../../src/audit/checkpoint.ts';
import { checkProof, readProof, writeProof } from '../../src/audit/proof-file.ts';
import { proveInclusion } from '../../src/audit/stored-tree.ts';
import { generateKey, pointOf } from '../../src/signing/keys.ts';
import { plainRoot, TestLog } from '../support/test-log.ts';

const [key, witnessKey] = [generateKey(), generateKey()];
const witness = { name: 'witness.example', key: witnessKey.public };
const log = await new TestLog().add(12);
const checkpoint = { origin: 'log.example/é', size: 12, root: plainRoot(log.texts) };
const note = signCheckpoint(checkpoint, key);
const text = `log.example/é\n12\n${checkpoint.root}\n`;

const idOf = (name, type, of) =>
  createHash('sha256').update(`${name}\n`).update(Buffer.of(type)).update(pointOf(of.public)).digest().subarray(0, 4);
const line = (name, ...parts) => `— ${name} ${Buffer.concat(parts).toString('base64')}\n`;
const cosigned = line(
  witness.name,
  idOf(witness.name, 4, witnessKey),
  Buffer.of(0, 0, 0, 0, 0, 0, 1, 0),
  sign(null, Buffer.from(`cosignature/v1\ntime 256\n${text}`), witnessKey.secret),
);
const eachChange = (original) =>
  [...original].map((mark, at) => original.slice(0, at) + (mark === '1' ? '2' : '1') + original.slice(at + 1));

it('writes a signed note', () => {
  const signature = Buffer.from(note.split(' ').at(-1), 'base64').subarray(4);
  expect(note).toBe(`${text}\n${line(checkpoint.origin, idOf(checkpoint.origin, 1, key), signature)}`);
  expect(verify(null, Buffer.from(text), createPublicKey(key.secret), signature)).toBe(true);
});

it('accepts a checkpoint only whole, and only from its key', () => {
  expect(checkCheckpoint(note, key.public)).toEqual(checkpoint);
  expect(checkCheckpoint(note, witnessKey.public)).toBeUndefined();
  const others = [...eachChange(note), `x\n${note}`, `${note}x`, note + line('a', Buffer.alloc(80_000))];
  expect(others.filter((other) => checkCheckpoint(other, key.public))).toEqual([]);
});

it('passes over the signatures of other keys, even under its own name', () => {
  const foreign = line(checkpoint.origin, Buffer.alloc(68));
  expect(
    checkCheckpoint(note.replace('\n\n', `\n\n${foreign}— ${checkpoint.origin} ?\n`) + cosigned, key.public),
  ).toEqual(checkpoint);
});

it.each([{ origin: 'a b' }, { origin: 'a+b' }, { origin: '' }, { size: -1 }, { size: '01' }, { root: 'AAAA' }])(
  'does not sign %j',
  (part) => {
    expect(() => signCheckpoint({ ...checkpoint, ...part }, key)).toThrow('a checkpoint needs');
  },
);

it('accepts a cosignature only whole, and only for its checkpoint', () => {
  expect(checkCosignature(note + cosigned, witness)).toBe(256_000);
  const others = [
    '',
    note,
    note + line(witness.name, idOf(witness.name, 4, witnessKey)),
    signCheckpoint({ ...checkpoint, size: 0 }, key) + cosigned,
    ...eachChange(cosigned).map((changed) => note + changed),
  ];
  expect(others.filter((other) => checkCosignature(other, witness) !== undefined)).toEqual([]);
});

it('writes and reads verifier keys', () => {
  const vkey = writeVerifierKey(witness, COSIGNATURE);
  const encoded = Buffer.concat([Buffer.of(4), pointOf(witness.key)]).toString('base64');
  expect(vkey).toBe(`witness.example+${idOf(witness.name, 4, witnessKey).toString('hex')}+${encoded}`);
  expect(readVerifierKey(` ${vkey}\r\n`, COSIGNATURE)).toEqual(witness);
  expect(() => readVerifierKey(vkey, LOG_SIGNATURE)).toThrow('not a verifier key of type 1');
  expect(() => readVerifierKey('junk', COSIGNATURE)).toThrow('not a verifier key');
  expect(() => readVerifierKey(`x${vkey}`, COSIGNATURE)).toThrow('its id does not fit');
});

describe('a proof file', async () => {
  const proof = { seq: 11, text: log.texts[10], hashes: await proveInclusion(log.store, 10, 12), note };
  const file = writeProof(proof);

  it('is a tlog-proof that holds its record', () => {
    expect(file).toBe(
      `c2sp.org/tlog-proof@v1\nextra ${btoa(proof.text)}\nindex 10\n${proof.hashes.join('\n')}\n\n${note}`,
    );
    expect(readProof(file)).toEqual(proof);
    expect(checkProof(proof, key.public)).toEqual(checkpoint);
  });

  it('is broken by a change to any character', () => {
    const read = [...eachChange(file), file.replace('extra ', 'extra ?'), file.replace('extra', 'x extra')].map(
      readProof,
    );
    expect(read.filter((other) => other && checkProof(other, key.public))).toEqual([]);
    expect(read.slice(-2)).toEqual([undefined, undefined]);
  });
});
