import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { checkConsistency, checkInclusion } from '../../src/audit/proof.ts';
import { canonical, readEnvelope, seal } from '../../src/signing/envelope.ts';
import { generateKey } from '../../src/signing/keys.ts';
import { outside } from '../support/outside-data.ts';

const data = outside('data');
const read = (path) => readFileSync(join(data, path), 'utf8');
const vectors = (name) =>
  read(`merkle/${name}.jsonl`)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

// From cyberphone/json-canonicalization.
it.each(readdirSync(join(data, 'jcs/input')))('RFC 8785: %s', (name) => {
  const [input, output] = [read(`jcs/input/${name}`), read(`jcs/output/${name}`)];
  expect(canonical(JSON.parse(input))).toBe(output);
  const wire = JSON.parse(seal('t', null, generateKey()));
  const isTaken = (text) => readEnvelope(JSON.stringify({ ...wire, payload: Buffer.from(text).toString('base64') })).ok;
  expect([isTaken(output), isTaken(input)]).toEqual([true, false]);
});

// From transparency-dev/merkle.
it.each(vectors('inclusion'))(
  'RFC 6962 inclusion %#: $desc',
  ({ leafIdx, leafHash, proof, treeSize, root, wantErr }) => {
    expect(checkInclusion(leafIdx, leafHash, proof ?? [], { size: treeSize, root })).toBe(!wantErr);
  },
);

it.each(vectors('consistency'))('RFC 6962 consistency %#: $desc', ({ size1, root1, proof, size2, root2, wantErr }) => {
  expect(checkConsistency({ size: size1, root: root1 }, proof ?? [], { size: size2, root: root2 })).toBe(!wantErr);
});
