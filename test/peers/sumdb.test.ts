import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { LOG_SIGNATURE, writeVerifierKey } from '../../src/audit/checkpoint.ts';
import { proveConsistency } from '../../src/audit/stored-tree.ts';
import { proveRecord } from '../../src/service/audit/prove.ts';
import { newAnchor, TestLog } from '../support/test-log.ts';

const askGo = (cases) => JSON.parse(execFileSync('.cache/tlog/sumdbcheck', { input: JSON.stringify(cases) }));

it("Go's note and tlog accept our checkpoints and proofs, and refuse them once changed", async () => {
  const { anchorFor, gateFor, target, origin, key: logKey } = await newAnchor();
  const key = writeVerifierKey({ name: origin, key: logKey.public }, LOG_SIGNATURE);
  const log = new TestLog();
  const notes = new Map();
  const cases = [];
  for (const size of [1, 2, 3, 7, 63, 64, 65, 128, 1000, 4097]) {
    await anchorFor(log).send((await log.add(size - log.texts.length)).head);
    const note = readFileSync(target, 'utf8');
    notes.set(size, note);
    for (const [earlier, older] of notes) {
      const { text, hashes } = await proveRecord(gateFor(log), earlier);
      cases.push({ key, note, record: text, index: earlier - 1, proof: hashes });
      cases.push({ key, note, older, proof: await proveConsistency(log.store, earlier, size) });
    }
  }
  expect(askGo(cases)).toEqual(Array(110).fill(''));

  const [inclusion, consistency] = cases.slice(-6);
  const broken = [
    { ...inclusion, record: `${inclusion.record} ` },
    { ...inclusion, note: inclusion.note.replace('\n4097\n', '\n4098\n') },
    { ...consistency, proof: consistency.proof.toReversed() },
  ];
  expect(askGo(broken).filter(Boolean)).toHaveLength(3);
});
