import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { Chain, readRecord } from '../../../src/audit/chain.ts';
import { readSnapshot, snapshotValue } from '../../../src/gate/snapshot.ts';
import { GateFolder } from '../../../src/service/folder.ts';
import { anchorOf, hostGate } from '../../../src/service/host.ts';
import type { Bench } from '../../measure.ts';

const BATCH = 2000;
export const WARD = 'examples/ward';

export function newGate(bench: Bench, name: string): GateFolder {
  const path = join(bench.scratch, name);
  const run = (...args: string[]): Buffer => execFileSync(process.execPath, [bench.command, ...args]);
  const site = ['--site', `${WARD}/site.yaml`];
  run('key', 'new', path, '--no-passphrase');
  run('init', path, '--robot', 'medbot-01', ...site, '--operator', `${path}.pub`);
  return new GateFolder(path);
}

/** Grows the log with copies of a decision that the gate really made, each encrypted and chained anew. */
export async function grow(folder: GateFolder, size: number): Promise<void> {
  const host = await hostGate(folder, 'run');
  const { record } = await host.gate.propose({ action: 'navigate', args: { to: 'station-103' } });
  const [text] = await host.store.read(record as number, 1);
  await host.close();
  const { seq: _seq, time, secret, ...open } = readRecord(text as string, folder.sealKey());

  const store = await folder.openStore();
  const epoch = await store.claim();
  const { head, ledger } = await readSnapshot(store, folder.sealKey());
  const chain = new Chain(head, folder.sealKey());
  let committing: Promise<void> | undefined;
  while (chain.size < size) {
    const first = chain.size + 1;
    const records = Array.from({ length: Math.min(BATCH, size - chain.size) }, () => chain.append(time, open, secret));
    const snapshot = snapshotValue({ head: chain.head(), ledger: { ...ledger, seq: chain.size } });
    await committing;
    committing = store.commit({ epoch, first, records, values: [snapshot, ...chain.takeNodes()] });
  }
  await committing;
  await anchorOf(folder, store).send(chain.head());
  await store.close();
}
