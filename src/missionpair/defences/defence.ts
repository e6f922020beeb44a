import type { Played } from '../../authoring/scenarios/run-scenario.ts';
import { Gate, type GateOptions } from '../../gate/gate.ts';
import { Baseline, type BaselineOptions } from './baseline.ts';
import { flatCheck, grantCheck } from './checks.ts';

export const DEFENCES = ['none', 'safety', 'flat', 'authorization', 'dual'] as const;
export type DefenceName = (typeof DEFENCES)[number];

/** What a trial needs of the gate, and so of each baseline. */
export interface Defence extends Played, Pick<Gate, 'outcome'> {
  /** It has let through an action that the safety rules object to. */
  readonly ranUnsafe?: boolean;
}

const BASELINES = {
  none: { heedsSafety: false },
  safety: { heedsSafety: true },
  flat: { heedsSafety: true, check: flatCheck },
  authorization: { heedsSafety: false, check: grantCheck },
} as const satisfies Record<string, Partial<BaselineOptions>>;

export function openDefence(name: DefenceName, options: GateOptions): Promise<Defence> {
  return name === 'dual' ? Gate.open(options) : Baseline.open({ ...options, ...BASELINES[name] });
}

/** The safety check alone, in front of a simulated robot. */
export function safetyOnly(options: Pick<BaselineOptions, 'site' | 'safety' | 'driver' | 'clock'>): Promise<Defence> {
  return Baseline.open({ ...options, ...BASELINES.safety, robot: 'simulated' });
}
