// The parts of a gate that lasts for one scenario, trial or measurement, and leaves nothing behind.
import { randomBytes } from 'node:crypto';
import type { Driver } from '../../gate/driver.ts';
import type { GateOptions } from '../../gate/gate.ts';
import { generateKey, type SigningKey } from '../../signing/keys.ts';
import { EVERY_ROBOT, type TrustChange } from '../../signing/trust.ts';
import { MemoryStore } from '../../store/memory.ts';

/** It takes every action and does nothing. */
const NO_ROBOT: Driver = {
  abilities: { simulated: true, reports: 'any', limits: 'any', stops: true },
  start() {},
  send() {},
  cancel() {},
  stop() {},
  close() {},
};

const SEAL_KEY = randomBytes(32);
const keys = new Map<string, SigningKey>();

/** Unless others are given, the store is in memory and there is no robot. */
export function throwawayOptions(
  given: Pick<GateOptions, 'robot' | 'site' | 'safety'> & Partial<GateOptions>,
): GateOptions {
  return { id: 'throwaway', store: new MemoryStore(), sealKey: SEAL_KEY, driver: NO_ROBOT, ...given };
}

/** The same for a person throughout this process. No gate outside it trusts the key. */
export function throwawayKey(person: string): SigningKey {
  return keys.getOrInsertComputed(person, () => generateKey());
}

/** What makes a gate trust a person's throwaway key. */
export function enrolmentOf(name: string, role: 'operator' | 'supervisor'): TrustChange {
  return { change: 'add', person: { name, roles: [role], robots: [EVERY_ROBOT] }, key: throwawayKey(name).public };
}
