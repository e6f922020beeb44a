import { readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { quote } from 'shell-quote';
import type { Controls } from './controls.ts';
import type { GateFolder } from './folder.ts';
import { FILES } from './gate-files.ts';
import { driverOf } from './host.ts';
import { withGate } from './reach.ts';

export interface Finding {
  readonly check: string;
  /** `warn`: it could not be checked, or it may matter. */
  readonly verdict: 'ok' | 'warn' | 'fail';
  readonly message: string;
}

const SAMPLES = 20;
/** Milliseconds. */
const LONGEST_WATCH = 5000;
const BRAKING = 3000;

/** Checks a deployment. It tells the robot to stop, unless an action is running. */
export async function examine(folder: GateFolder): Promise<Finding[]> {
  const ros = /^wss?:/i.test(folder.config.driver) ? await import('./doctor-rosbridge.ts') : undefined;
  const findings = [checkKeys(folder), ...(ros?.checkExposure(folder.config.driver) ?? [])];
  const ofRobot = (await ros?.checkRobot(folder)) ?? [];
  if (ofRobot[0]?.verdict === 'fail') return [...findings, ...ofRobot];
  return withGate(folder, 'robot', async (gate) => {
    const state = await checkState(folder, gate);
    const { running, pending } = await gate.status();
    const stop: Finding =
      running.length + pending.length > 0
        ? { check: 'stop', verdict: 'warn', message: 'Not tried, since it would end the action that is under way.' }
        : ((await ros?.findStopFault(folder, gate)) ?? (await checkStop(folder, gate)));
    return [...findings, ...ofRobot, ...state, stop];
  });
}

/** The gate's own secrets, and any signing key that lies beside its folder. */
function checkKeys(folder: GateFolder): Finding {
  const check = 'keys';
  if (process.platform === 'win32') return { check, verdict: 'warn', message: 'Not checked on Windows.' };
  const own = [FILES.logKey, FILES.sealKey, FILES.plannerToken, FILES.robotToken].map((file) => folder.locate(file));
  const parent = dirname(folder.path);
  const beside = readdirSync(parent).flatMap((name) => (name.endsWith('.key') ? join(parent, name) : []));
  const modeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mode ?? 0;
  const open = [folder.path, ...own, ...beside].filter((path) => modeOf(path) & 0o077);
  if (open.length === 0) return { check, verdict: 'ok', message: 'Only their owner can read the keys and tokens.' };
  return { check, verdict: 'fail', message: `Other users can reach these. Run: chmod go= ${quote(open)}` };
}

/** Watches for longer than state stays fresh, so that one report cannot pass for a stream. */
async function checkState(folder: GateFolder, gate: Controls): Promise<Finding[]> {
  const check = 'state';
  const { reports } = (await driverOf(folder, false)).abilities;
  if (reports !== 'any' && reports.length === 0)
    return [
      { check, verdict: 'warn', message: 'The driver is set up to read no state, so guards rest on `sets` alone.' },
    ];
  const period = Math.min(1.25 * folder.site().tolerance.stale, LONGEST_WATCH);
  const seen = new Map<string, number>();
  for (let sample = 0; sample < SAMPLES; sample++) {
    await sleep(period / SAMPLES);
    for (const key in (await gate.status()).state) seen.set(key, (seen.get(key) ?? 0) + 1);
  }
  const expected = reports === 'any' ? [...seen.keys()] : reports;
  const fresh = expected.filter((key) => seen.get(key) === SAMPLES);
  const faults = expected
    .filter((key) => !fresh.includes(key))
    .map((key): Finding => {
      const message = `${key} ${seen.has(key) ? 'goes stale at times' : 'is not reported'}: whatever needs it is denied.`;
      return { check, verdict: key === 'pose' || key === 'speed' ? 'fail' : 'warn', message };
    });
  if (fresh.length > 0) return [{ check, verdict: 'ok', message: `These stay fresh: ${fresh.join(', ')}.` }, ...faults];
  return faults.length > 0 ? faults : [{ check, verdict: 'fail', message: 'The robot reports no state.' }];
}

async function checkStop(folder: GateFolder, gate: Controls): Promise<Finding> {
  const check = 'stop';
  await gate.propose({ action: 'stop' });
  for (const start = performance.now(); performance.now() - start < BRAKING; await sleep(50)) {
    const { speed } = (await gate.status()).state;
    if (speed === undefined) return { check, verdict: 'warn', message: 'A stop was sent. The robot reports no speed.' };
    if (Math.abs(speed) > folder.site().tolerance.speed) continue;
    return { check, verdict: 'ok', message: 'A stop was sent, and the robot is at rest.' };
  }
  return { check, verdict: 'fail', message: `The robot still moves ${BRAKING / 1000} s after a stop.` };
}
