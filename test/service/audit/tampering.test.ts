import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { readAnchored } from '../../../src/service/audit/gate-log.ts';
import { verifyExport, verifyGate } from '../../../src/service/audit/verify.ts';
import { newAnchor, TestLog } from '../../support/test-log.ts';

const SIZE = 70;
const position = fc.nat(SIZE - 1);

/** The adversary has the gate folder, its seal key included, and not the anchor. A move gives the records to leave. */
const moves = {
  edit: ({ texts }, at, other) => {
    const column = other % texts[at].length;
    const mark = texts[at][column] === '1' ? '2' : '1';
    return texts.with(at, texts[at].slice(0, column) + mark + texts[at].slice(column + 1));
  },
  'insert a copy': ({ texts }, at, other) => texts.toSpliced(at, 0, texts[other % SIZE]),
  'insert a forgery': async (log, at) => log.texts.toSpliced(at, 0, (await (await log.backup(at)).add(1)).texts[at]),
  delete: ({ texts }, at, other) => texts.toSpliced(at, 1 + (other % 3)),
  reorder: ({ texts }, at, other) => {
    const to = (at + 1 + (other % (SIZE - 1))) % SIZE;
    return texts.with(at, texts[to]).with(to, texts[at]);
  },
  truncate: ({ texts }, at) => texts.slice(0, at),
  'swap in a new chain': async (log, at, other) => (await (await log.backup(at)).add(1 + (other % 90))).texts,
};

it.each(Object.keys(moves))('the adversary cannot %s unnoticed', async (move) => {
  const log = await new TestLog().add(SIZE);
  const { anchorFor, gateFor, target, key, folder } = await newAnchor();
  await anchorFor(log).send(log.head);
  const anchors = [await readAnchored(target, key.public)];
  const file = join(folder, 'export.jsonl');

  async function verdictsOn(texts) {
    // The snapshot is forged to fit, so that only the chain and the anchor can tell.
    const forged = await Object.assign(new TestLog(), { texts }).backup(texts.length);
    writeFileSync(file, texts.join('\n'));
    return [await verifyGate(gateFor(forged)), await verifyExport([file], anchors)];
  }

  expect(await verdictsOn(log.texts)).toMatchObject([{ ok: true }, { ok: true }]);
  await fc.assert(
    fc.property(position, fc.nat(9999), async (at, other) => {
      const texts = await moves[move](log, at, other);
      const firstBad = [...log.texts, undefined].findIndex((text, index) => text !== texts[index]) + 1;
      for (const { ok, problem } of await verdictsOn(texts)) {
        expect(ok).toBe(false);
        expect(problem.earliest).toBeLessThanOrEqual(firstBad);
        // A rewritten chain has sound links, and a broken last link has nothing after it to tell its ends apart.
        if (move !== 'swap in a new chain' && firstBad < SIZE) expect(problem.record).toBe(firstBad);
      }
    }),
    {
      seed: 3,
      numRuns: 120,
      examples: [
        [0, 0],
        [SIZE - 1, 200],
        [SIZE - 2, 200],
      ],
    },
  );
});
