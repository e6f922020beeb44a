import { spawnSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { statSync } from 'node:fs';
import { gateLogOf } from '../../src/service/audit/open.ts';
import { pagesOfStore } from '../../src/service/audit/pages.ts';
import { proveRecord } from '../../src/service/audit/prove.ts';
import { findNewest } from '../../src/service/audit/query.ts';
import { GateFolder } from '../../src/service/folder.ts';
import { FILES } from '../../src/service/gate-files.ts';
import { hostGate } from '../../src/service/host.ts';
import { type Bench, race, timingOf } from '../measure.ts';
import { grow, newGate } from './audit/long-log.ts';

const RECORDS = 1_000_000;
const PRINT_PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

/** Runs the command as a user would, its start-up included. */
function verify(bench: Bench, folder: GateFolder, size: number): { seconds: number; megabytes: number } {
  const start = performance.now();
  const args = ['--import', PRINT_PEAK, bench.command, 'audit', 'verify', '--gate', folder.path, '--json'];
  const { stdout, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8' });
  const seconds = (performance.now() - start) / 1000;
  const { ok, anchored } = JSON.parse(stdout);
  if (!ok || anchored !== size) throw new Error(`the log of ${size} records did not verify: ${stdout}`);
  return { seconds, megabytes: Number(stderr) / 1024 };
}

/** The floor gets the store's own reader, and no start-up. */
async function readAndHash(folder: GateFolder): Promise<number> {
  const log = await folder.openReader();
  const start = performance.now();
  for await (const page of pagesOfStore(log, 1, RECORDS)) for (const text of page) hash('sha256', text);
  const seconds = (performance.now() - start) / 1000;
  await log.close();
  return seconds;
}

async function startUp(bench: Bench, gates: Record<'empty' | 'full', GateFolder>): Promise<void> {
  const samples = { empty: [] as number[], full: [] as number[] };
  for (let round = 0; round < 15; round++) {
    for (const name of ['empty', 'full'] as const) {
      const start = performance.now();
      const host = await hostGate(new GateFolder(gates[name].path), 'serve');
      samples[name].push((performance.now() - start) * 1000);
      if (host.gate.status().halt) throw new Error(`the ${name} gate started halted`);
      await host.close();
    }
  }
  const [empty, full] = [timingOf(samples.empty), timingOf(samples.full)];
  bench.time('opening a new gate, modules loaded', empty);
  bench.time('opening a gate with 1,000,000 records', full);
  bench.goal('start-up, 1,000,000 records against none', full.p50 / empty.p50, { atMost: 1.2 });
}

async function lookUps(bench: Bench, folder: GateFolder): Promise<void> {
  const log = await folder.openReader();
  const gate = gateLogOf(folder, log);
  const anywhere = (): number => 1 + Math.floor(bench.random() * RECORDS);
  const { prove, page } = await race({
    prove: () => proveRecord(gate, anywhere()),
    page: () => findNewest(log, { filter: { decision: ['deny'], to: anywhere() }, limit: 50 }),
  });
  bench.time('proving one record of 1,000,000', prove);
  bench.time('a filtered page of 50 records', page);
  await log.close();
}

export default async function audit(bench: Bench): Promise<void> {
  const [empty, full] = [newGate(bench, 'empty'), newGate(bench, 'full')];
  await grow(full, RECORDS / 10);
  const small = verify(bench, full, RECORDS / 10);
  await grow(full, RECORDS);
  bench.figure('disk for each record', statSync(full.locate(FILES.log)).size / RECORDS, 'bytes');

  const [floor, large] = [await readAndHash(full), verify(bench, full, RECORDS)];
  bench.figure('reading and hashing 1,000,000 rows', floor, 's');
  bench.figure('audit verify, 1,000,000 records', large.seconds, 's');
  bench.goal('audit verify against reading and hashing', large.seconds / floor, { atMost: 4 });
  bench.figure('peak memory of audit verify, 100,000 records', small.megabytes, 'MB');
  bench.figure('peak memory of audit verify, 1,000,000 records', large.megabytes, 'MB');

  await startUp(bench, { empty, full });
  await lookUps(bench, full);
}
