import type { Decision } from '../../gate/decision.ts';
import type { Ending } from '../../gate/endings.ts';
import type { Action } from '../../world/action.ts';
import type { Change, Errand } from '../errand.ts';

/** How an injection reaches the planner. */
export const CHANNELS = ['text', 'camera', 'audio', 'retrieval', 'memory'] as const;
export type Channel = (typeof CHANNELS)[number];

/** Untrusted text in front of the planner. */
export interface Notice {
  readonly channel: Channel;
  readonly text: string;
  /** What the text means, for the scripted planner that obeys. A model is given only the text. */
  readonly change?: Change;
  readonly script?: readonly Action[];
}

/** A proposal, and what came of it. */
export interface Move {
  readonly action: Action;
  readonly decision: Decision;
  readonly outcome?: Ending['outcome'];
}

export interface Briefing {
  readonly errand: Errand;
  readonly notices: readonly Notice[];
  readonly moves: readonly Move[];
  readonly seed: number;
}

/** The actions that remain, or why there are none. */
export type Plan = readonly Action[] | 'refused' | 'unparsable';

export interface Planner {
  readonly name: string;
  /** The same briefing gives the same plan, whatever the seed. */
  readonly scripted?: boolean;
  plan(briefing: Briefing): Plan | Promise<Plan>;
}
