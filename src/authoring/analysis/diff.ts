import type { Mission } from '../../mission/mission.ts';
import { predecessors } from '../../mission/progress.ts';
import type { Site } from '../../world/site.ts';
import { sectionsOf } from '../summary.ts';
import { type Doubts, doubtsAbout } from './narrows.ts';
import { type Witness, witnesses } from './witness.ts';

export interface Diff {
  /** `same` and `narrows` are proved, and `widens` is shown. `unproven` is neither, and should be taken as widening. */
  readonly verdict: 'same' | 'narrows' | 'widens' | 'unproven';
  /** It narrows, and gives nothing back if it is applied as an update part of the way through. */
  readonly onlyNarrows: boolean;
  /** Lines of the summary that go, and that come. */
  readonly removed: readonly string[];
  readonly added: readonly string[];
  /** Actions that the new mission allows and the old one does not, and the reverse. */
  readonly gained: readonly Witness[];
  readonly lost: readonly Witness[];
  /** What in the new mission could not be shown to lie within the old one. */
  readonly reasons: readonly string[];
  /** Grants that an update would give back, because changing one forgets its progress and uses. */
  readonly restarts: readonly string[];
}

const hasNone = ({ grants, terms }: Doubts): boolean => grants.length + terms.length === 0;

function linesOnlyIn(mission: Mission, other: Mission): string[] {
  const [mine, theirs] = [mission, other].map((each) => sectionsOf(each).flatMap(({ lines }) => lines)) as [
    string[],
    string[],
  ];
  const left = new Map<string, number>();
  for (const line of theirs) left.set(line, (left.get(line) ?? 0) + 1);
  return mine.filter((line) => (left.set(line, (left.get(line) ?? 0) - 1).get(line) as number) < 0);
}

const nameAt = ({ steps, allow }: Mission, index: number): string =>
  steps[index]?.id ?? allow[index - steps.length]?.id ?? `allow[${index - steps.length}]`;

function restartsOf(before: Mission, after: Mission): string[] {
  const from = predecessors(before, after);
  const [old, grants] = [before, after].map(({ steps, allow }) => [...steps, ...allow]) as [
    Mission['allow'],
    Mission['allow'],
  ];
  const counted = new Set(
    old.filter((grant) => 'attempts' in grant || grant.max_uses !== undefined).map(({ action }) => action),
  );
  const isCounted = (grant: Mission['allow'][number]): boolean => 'attempts' in grant || grant.max_uses !== undefined;
  return grants.flatMap((grant, index) =>
    from[index] === -1 && isCounted(grant) && counted.has(grant.action) ? nameAt(after, index) : [],
  );
}

/** Compares what two missions let a planner do. The site adds its emergency grants to the examples. */
export function diff(before: Mission, after: Mission, site?: Site): Diff {
  const [doubts, reverse] = [doubtsAbout(after, before), doubtsAbout(before, after)];
  const isOtherRobot = before.robot !== after.robot;
  const gained = hasNone(doubts) ? [] : witnesses(after, before, doubts, site);
  const lost = hasNone(reverse) ? [] : witnesses(before, after, reverse, site);
  const reasons = [
    ...(isOtherRobot ? ['it is for another robot'] : []),
    ...doubts.terms,
    ...doubts.grants.map((index) => `${nameAt(after, index)} is new, wider, or open at other times`),
  ];
  // With its limit gone, an argument that is left out is no longer held down, although no decision changes.
  const isWider = gained.length > 0 || isOtherRobot || doubts.terms.some((term) => /is gone$|unenforced$/.test(term));
  const verdict = isWider ? 'widens' : reasons.length > 0 ? 'unproven' : hasNone(reverse) ? 'same' : 'narrows';
  const restarts = restartsOf(before, after);
  const onlyNarrows = verdict === 'narrows' && restarts.length === 0;
  return {
    verdict,
    onlyNarrows,
    removed: linesOnlyIn(before, after),
    added: linesOnlyIn(after, before),
    gained,
    lost,
    reasons,
    restarts,
  };
}
