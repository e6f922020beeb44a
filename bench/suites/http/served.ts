import { createWriteStream, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { completeMission, parseMission } from '../../../src/authoring/mission.ts';
import type { Driver } from '../../../src/gate/driver.ts';
import { signMission } from '../../../src/gate/statements.ts';
import { initGate } from '../../../src/service/init.ts';
import { type Service, serveGate } from '../../../src/service/serve.ts';
import { ServiceLog } from '../../../src/service/serve-log.ts';
import { generateKey } from '../../../src/signing/keys.ts';
import type { Bench } from '../../measure.ts';

export const ROBOT = 'robot-1';
export const LIMITS = { speed: 0.6, turn_rate: 1 };
export const MIN_BATTERY = 0.2;
export const STATE = { battery: 0.8 };

export interface Served extends Service {
  readonly token: string;
  readonly mission: { readonly starts: number; readonly expires: number };
  /** How many actions the robot was sent. */
  sent(): number;
}

/** All of `authguard serve` but the console, on SQLite and with its log on, in front of a robot that does nothing. */
export async function served(bench: Bench, maxRate = 1e9, stop = (): void => {}): Promise<Served> {
  const root = mkdtempSync(join(bench.scratch, 'gate-'));
  const site = join(root, 'site.json');
  writeFileSync(site, JSON.stringify({ name: 'depot', tolerance: { stale: '1h' }, safety: { max_speed: 1 } }));
  const key = generateKey();
  const people = [{ person: { name: 'operator', roles: ['operator' as const], robots: [ROBOT] }, key: key.public }];
  const folder = await initGate(join(root, 'gate'), { robot: ROBOT, site, people, driver: 'http:' });
  let sent = 0;
  const idle = (): void => {};
  const abilities = { simulated: false, reports: 'any', limits: 'any', stops: true } as const;
  const driver: Driver = { abilities, start: idle, send: () => void sent++, cancel: idle, stop, close: idle };
  const log = new ServiceLog(createWriteStream(join(root, 'log.jsonl')));
  const service = await serveGate(folder, { host: '127.0.0.1', port: 0, feedback: 'message', maxRate, driver, log });
  const allow = [{ action: 'drive', when: { battery: { min: MIN_BATTERY } } }];
  const draft = parseMission({ name: 'shift', robot: ROBOT, valid_for: '8h', limits: LIMITS, allow }, folder.site());
  const mission = completeMission(draft, { now: Date.now() - 1000, issuer: key.public.id });
  const { accepted, message } = await service.host.gate.submit(signMission(mission, key));
  if (!accepted) throw new Error(message);
  service.host.gate.link.state(STATE);
  return { ...service, mission, token: folder.bearerToken('planner'), sent: () => sent };
}

export interface Proposal {
  readonly action: string;
  readonly args: { readonly speed: number; readonly turn_rate: number };
}

/**
 * Velocity commands, since only those can all be allowed when many connections propose at once: each is checked,
 * recorded and sent. `isDenied` says which are to go too fast or turn too sharply.
 */
export function proposals(bench: Bench, isDenied: (index: number) => boolean): Proposal[] {
  const upTo = (limit: number, isOver: boolean): number =>
    Math.round(1000 * limit * (0.1 + 0.8 * bench.random() + Number(isOver))) / 1000;
  return Array.from({ length: 512 }, (_, index) => {
    const isFast = bench.random() < 0.5;
    const args = {
      speed: upTo(LIMITS.speed, isDenied(index) && isFast),
      turn_rate: upTo(LIMITS.turn_rate, isDenied(index) && !isFast),
    };
    return { action: 'drive', args };
  });
}
