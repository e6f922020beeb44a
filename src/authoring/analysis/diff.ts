import type { Mission } from '../../mission/mission.ts';
import { predecessors } from '../../mission/progress.ts';
import type { Site } from '../../world/site.ts';
import { durationText } from '../reader/quantities.ts';
import { sectionsOf } from '../summary.ts';
import { doubtsAbout, hasNone } from './narrows.ts';
import { type Witness, witnesses } from './witness.ts';

export interface Diff {
  /** `same` and `narrows` are proved, and `widens` is shown. `unproven` is neither, and should be taken as widening. */
  readonly verdict: 'same' | 'narrows' | 'widens' | 'unproven';
  /** The verdict if both were valid over the same time. An update that is signed later mostly expires later. */
  readonly apartFromTime: Diff['verdict'];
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

const linesOf = (mission: Mission): string[] => sectionsOf(mission).flatMap(({ lines }) => lines);

function onlyIn(mine: readonly string[], theirs: readonly string[]): string[] {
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

function timesBeyond(mission: Mission, other: Mission): string[] {
  return [
    mission.starts < other.starts && `it starts ${durationText(other.starts - mission.starts)} earlier`,
    mission.expires > other.expires && `it expires ${durationText(mission.expires - other.expires)} later`,
  ].filter((text) => text !== false);
}

export interface DiffOptions {
  /** Adds its emergency grants to the examples. */
  readonly site?: Site;
  /** Time before this is past, so it does not matter which mission began first. */
  readonly now?: number;
}

/** Compares what two missions let a planner do. */
export function diff(older: Mission, newer: Mission, { site, now = 0 }: DiffOptions = {}): Diff {
  const from = Math.min(now, Math.max(older.starts, newer.starts));
  const [before, after] = [older, newer].map((mission) => ({ ...mission, starts: Math.max(mission.starts, from) })) as [
    Mission,
    Mission,
  ];
  const [doubts, reverse] = [doubtsAbout(after, before), doubtsAbout(before, after)];
  const [longer, shorter] = [timesBeyond(after, before), timesBeyond(before, after)];
  const gained = hasNone(doubts) && longer.length === 0 ? [] : witnesses(after, before, doubts, site);
  const lost = hasNone(reverse) && shorter.length === 0 ? [] : witnesses(before, after, reverse, site);
  const isOtherRobot = before.robot !== after.robot;
  // With its limit gone, an argument that is left out is no longer held down, although no decision changes.
  const isWider = isOtherRobot || doubts.terms.some((term) => /is gone$|unenforced$/.test(term));
  let apartFromTime: Diff['verdict'] = hasNone(reverse) ? 'same' : 'narrows';
  if (isWider || !hasNone(doubts))
    apartFromTime = isWider || gained.some(({ isTimed }) => !isTimed) ? 'widens' : 'unproven';
  let verdict = apartFromTime === 'same' && shorter.length > 0 ? 'narrows' : apartFromTime;
  if (longer.length > 0) verdict = 'widens';
  const restarts = restartsOf(before, after);
  const [oldLines, newLines] = [linesOf(older), linesOf(newer)];
  return {
    verdict,
    apartFromTime,
    onlyNarrows: verdict === 'narrows' && restarts.length === 0,
    removed: onlyIn(oldLines, newLines),
    added: onlyIn(newLines, oldLines),
    gained,
    lost,
    reasons: [
      ...longer,
      ...(isOtherRobot ? ['it is for another robot'] : []),
      ...doubts.terms,
      ...doubts.grants.map(
        (index) => `${nameAt(after, index)} is new or wider, or gets actions that another grant took first`,
      ),
    ],
    restarts,
  };
}
