import type { Hazard, Safety } from '../safety/safety.ts';
import type { PasskeyKey } from '../signing/passkey.ts';
import type { TrustChange } from '../signing/trust.ts';
import type { Action } from '../world/action.ts';
import type { Site } from '../world/site.ts';
import type { State, UntrustedSource } from '../world/state.ts';
import type { Abilities } from './driver.ts';
import type { Outcome } from './records.ts';
import type { Rejection } from './statements.ts';

/** Large text is kept as its start and a digest of the whole. */
export interface Evidence {
  readonly text: string;
  readonly sha256?: string;
  readonly bytes?: number;
}

/** Everything that can happen to a gate. */
export type Input =
  | {
      readonly type: 'start';
      readonly gate: string;
      readonly robot: string;
      readonly site: Site;
      readonly abilities: Abilities;
    }
  | { readonly type: 'propose'; readonly action: Action; readonly key?: string }
  | { readonly type: 'malformed'; readonly problem: string; readonly evidence: Evidence }
  | { readonly type: 'petition'; readonly action: Action; readonly text: string }
  | { readonly type: 'stop'; readonly by: 'planner' | 'gate' }
  | { readonly type: 'halt'; readonly id: string; readonly message: string; readonly rollback?: true }
  | {
      readonly type: 'outcome';
      readonly id: number;
      readonly outcome: Outcome;
      readonly cause: string;
      readonly message?: string;
    }
  | { readonly type: 'stray'; readonly message: string }
  | { readonly type: 'observe'; readonly source: UntrustedSource; readonly evidence: Evidence }
  | { readonly type: 'statement'; readonly text: string; readonly key?: PasskeyKey }
  | { readonly type: 'forgery'; readonly rejection: Rejection; readonly evidence: Evidence }
  | { readonly type: 'trust'; readonly change: TrustChange }
  | { readonly type: 'anchor'; readonly problem: string | null }
  | { readonly type: 'count'; readonly counts: Readonly<Record<string, number>> }
  | { readonly type: 'tick' };

/** What a decision reads from outside the ledger. Its first record holds them, so that it can be decided again. */
export interface Facts {
  readonly now: number;
  readonly state: State;
  /** Metres travelled on this mission. */
  readonly distance?: number;
  /** The untrusted channels in which the proposed values appeared. */
  readonly origins?: Readonly<Record<string, UntrustedSource>>;
  /** Which of the things that a statement would spend are spent already. */
  readonly spent?: readonly string[];
  /** Running actions whose time is up although the robot has not been sent them yet. */
  readonly unsent?: readonly number[];
  /** What the outside safety checks said, and of which action. */
  readonly consulted?: { readonly about: string; readonly hazard: Hazard | null };
}

/** What stays the same while a gate runs. */
export interface Setting {
  readonly site: Site;
  readonly safety: Safety;
  readonly abilities: Abilities;
}
