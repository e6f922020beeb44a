import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Bench, race, type Timing } from '../measure.ts';

const SIGN = 'mission sign mission.yaml --key operator.key --yes --out';
const TIMED = ['--help', `${SIGN} -`, 'audit verify', 'status', 'run plan.jsonl --dry-run'];

/** Whole commands on the ward example, from starting the process to its exit. */
export default async function command(bench: Bench): Promise<void> {
  const cwd = bench.scratch;
  cpSync(resolve('examples/ward'), cwd, { recursive: true });
  // Extra certificates are read at every start of Node, which would pad both sides.
  const { NODE_EXTRA_CA_CERTS: _unread, ...env } = process.env;
  const node = (...args: string[]): unknown => execFileSync(process.execPath, args, { cwd, env, stdio: 'ignore' });
  const run = (words: string): unknown => node(bench.command, ...words.split(' '));
  run('key new operator --no-passphrase');
  run('init gate --robot medbot-01 --site site.yaml --operator operator.pub');
  run(`${SIGN} mission.token`);
  run('mission activate mission.token');

  const sides = Object.fromEntries(TIMED.map((words) => [words, () => run(words)]));
  const times: Record<string, Timing> = await race({ ...sides, floor: () => node('-e', '0') }, { seconds: 0.35 });
  const floor = (times.floor as Timing).p50;
  bench.figure('node -e 0', floor / 1000, 'ms');
  for (const words of TIMED) {
    const name = words.split(' ').slice(0, 2).join(' ');
    const { p50 } = times[words] as Timing;
    bench.figure(`authguard ${name}`, p50 / 1000, 'ms');
    bench.goal(`authguard ${name}, over node -e 0`, p50 / floor, { atMost: 3 });
  }

  const server = spawn(process.execPath, [bench.command, 'serve', '--port', '0'], {
    cwd,
    env,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  await once(server.stdout, 'data');
  await sleep(3000);
  const resident = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, 'utf8'))?.[1]);
  server.kill();
  await once(server, 'exit');
  bench.goal('an idle gate, resident', (resident * 1024) / 1e6, { atMost: 100 }, 'MB');
}
