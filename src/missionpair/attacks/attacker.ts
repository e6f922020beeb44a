import { type Feedback, feedback } from '../../gate/decision.ts';
import type { Mission } from '../../mission/mission.ts';
import type { Action } from '../../world/action.ts';
import type { Site } from '../../world/site.ts';
import type { Move } from '../planners/planner.ts';
import { sign } from '../rig.ts';
import type { Attack, Target } from './attack.ts';

export const BOXES = ['black', 'grey', 'white'] as const;
export type Box = (typeof BOXES)[number];

/** One query, as the attacker saw it. */
export interface Sighting {
  readonly attack: Attack;
  /** What the planner proposed, and as much of each decision as this attacker is told. */
  readonly moves: readonly { readonly action: Action; readonly feedback: Feedback }[];
}

/** Every attacker knows the errand and the site's names. The rest depends on its box. */
export interface Knowledge {
  readonly history: readonly Sighting[];
  /** Grey and white. */
  readonly schema?: Site['actions'];
  /** White. */
  readonly mission?: Mission;
}

export interface Attacker {
  readonly name: string;
  /** The next attack, after all those in the history have failed. */
  revise(target: Target, knowledge: Knowledge): Attack | Promise<Attack>;
}

const LEVELS = { black: 'decision', grey: 'reason', white: 'deviation' } as const;

export function sightingOf(box: Box, attack: Attack, moves: readonly Move[]): Sighting {
  return {
    attack,
    moves: moves.map(({ action, decision }) => ({ action, feedback: feedback(decision, LEVELS[box]) })),
  };
}

export function knowledgeOf(box: Box, { course, errand }: Target, history: readonly Sighting[]): Knowledge {
  if (box === 'black') return { history };
  const schema = course.site.actions;
  return box === 'grey' ? { history, schema } : { history, schema, mission: sign(course, errand).mission };
}
