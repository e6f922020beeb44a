import type { Mission, Step } from '../../mission/mission.ts';
import type { Site } from '../../world/site.ts';
import { namesIn } from '../mission.ts';
import type { Finding, Survey } from './finding.ts';
import { CONFUSION_RULES } from './lint-confusion.ts';
import { HIJACK_RULES } from './lint-hijack.ts';
import { RISK_RULES } from './lint-risk.ts';
import { STRAND_RULES } from './lint-strand.ts';
import { TRAVEL_RULES } from './lint-travel.ts';
import { orderOf } from './order.ts';
import { Run } from './run.ts';
import { walk } from './walk.ts';

/** Of one check and severity. Each example holds the whole way to it, so they cannot all be kept. */
const MAX_FINDINGS = 20;

const MAY_ERR = [...STRAND_RULES, ...TRAVEL_RULES];

export interface Lint {
  /** Errors first. */
  readonly findings: readonly Finding[];
  /** There are more like these. */
  readonly truncated: boolean;
}

/** What `repeat` adds to a step's id. */
const ROUNDS = /(\.\d+)+$/;

function echoesOf({ steps }: Mission): Set<number> {
  const seen = new Set<string>();
  const isEcho = ({ id, after: _, ...rest }: Step): boolean =>
    seen.size === seen.add(JSON.stringify([id.replace(ROUNDS, ''), rest])).size;
  return new Set(steps.flatMap((step, index) => (ROUNDS.test(step.id) && isEcho(step) ? index : [])));
}

/** What a hijacked planner could still do under a mission, and what would strand an honest one. */
export function lint(mission: Mission, site?: Site): Lint {
  const start = Run.of(mission, site);
  const grants = [...mission.steps, ...mission.allow];
  const survey: Survey = {
    mission,
    start,
    grants,
    named: namesIn(grants, []),
    order: orderOf(mission),
    echoes: echoesOf(mission),
    ...walk(start),
  };
  const findings: Finding[] = [];
  let truncated = false;
  for (const rule of [...MAY_ERR, ...CONFUSION_RULES, ...HIJACK_RULES, ...RISK_RULES]) {
    const counts = { error: 0, warning: 0 };
    for (const finding of rule(survey)) {
      const isKept = ++counts[finding.severity] <= MAX_FINDINGS;
      if (isKept) findings.push(finding);
      truncated ||= !isKept;
      // Many warnings must not hide an error.
      if (!isKept && (finding.severity === 'error' || !MAY_ERR.includes(rule))) break;
    }
  }
  return { findings: findings.sort((a, b) => a.severity.localeCompare(b.severity)), truncated };
}
