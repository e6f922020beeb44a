import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, openSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Bench } from '../../measure.ts';
import { LIMITS, MIN_BATTERY, ROBOT, type Served, STATE } from './served.ts';

const HOME = resolve('.cache/opa');

/** An OPA server with the same rules, whose decision log goes to a file and is not synced. */
export async function opa(
  bench: Bench,
  { starts, expires }: Served['mission'],
): Promise<{ url: string; close(): void }> {
  if (!existsSync(HOME))
    execFileSync('micromamba', ['create', '-qy', '-p', HOME, '-c', 'conda-forge', 'opa=1.17'], {
      stdio: ['ignore', 2, 2],
    });
  const policy = join(bench.scratch, 'gate.rego');
  writeFileSync(
    policy,
    `package gate
    robot := "${ROBOT}"
    battery := ${STATE.battery}
    default allow := false
    allow if {
      input.action == "drive"
      robot == "${ROBOT}"
      now := time.now_ns()
      now >= ${starts}000000
      now < ${expires}000000
      battery >= ${MIN_BATTERY}
      abs(input.args.speed) <= ${LIMITS.speed}
      abs(input.args.turn_rate) <= ${LIMITS.turn_rate}
    }`,
  );
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const address = `127.0.0.1:${(probe.address() as AddressInfo).port}`;
  await once(probe.close(), 'close');
  const options = [
    '--server',
    '--addr',
    address,
    '--skip-version-check',
    '--log-level',
    'error',
    '--set',
    'decision_logs.console=true',
  ];
  const log = openSync(join(bench.scratch, 'opa.log'), 'w');
  const server = spawn(join(HOME, 'bin/opa'), ['run', ...options, policy], { stdio: ['ignore', log, log] });
  while (!(await fetch(`http://${address}/health`).catch(() => undefined))?.ok) {
    if (server.exitCode !== null) throw new Error('OPA did not start');
    await sleep(50);
  }
  return { url: `http://${address}/v1/data/gate/allow`, close: () => server.kill() };
}
