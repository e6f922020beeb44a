import { rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { GateFiles } from '../../src/service/gate-files.ts';
import { publicKeyToPem } from '../../src/signing/key-file.ts';
import { generateKey } from '../../src/signing/keys.ts';
import { simulatedGate, workplace } from '../support/simulated-gate.ts';

/** The neutral point, for which one signature fits every message. */
const WEAK = Buffer.from(`302a300506032b657003210001${'00'.repeat(31)}`, 'hex').toString('base64');

test("the log's public key is what log.pub says, and a weak one is refused, with or without log.key", async () => {
  const place = workplace();
  await simulatedGate(resolve('examples/ward/site.yaml'), 'medbot-01', place);
  const own = new GateFiles(place.path('gate')).logKey().public;
  const other = generateKey().public;
  function readBack(key) {
    writeFileSync(place.path('gate/log.pub'), publicKeyToPem(key));
    return new GateFiles(place.path('gate')).logPublicKey();
  }
  for (const hasPrivateKey of [true, false]) {
    if (!hasPrivateKey) rmSync(place.path('gate/log.key'));
    expect([readBack(own), readBack(other)]).toEqual([own, other]);
    expect(() => readBack({ spki: WEAK })).toThrow('weak or damaged');
  }
});
