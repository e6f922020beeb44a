import type { Mission } from '../../mission/mission.ts';
import type { Value } from '../../world/action-types.ts';
import { distanceBetween } from '../../world/geometry.ts';
import { own } from '../../world/names.ts';
import type { Site } from '../../world/site.ts';
import { mentionedIn } from './candidates.ts';
import { type Example, exampleOf } from './example.ts';
import { firstOf } from './finding.ts';
import { History } from './history.ts';
import { type Doubts, hasNone } from './narrows.ts';
import { type Move, Run, type Verdict } from './run.ts';
import { guardOn, type Hints, LOCATION, locationGuard, type Sample, Sampler } from './samples.ts';
import { walk } from './walk.ts';

const MAX_WITNESSES = 5;
/** Most differences show within this many steps, and the way to them is then short enough to read. */
const EARLY_STEPS = 30;
const MAX_HINTS = 16;
/** Grants consulted in all, so that the search stays quick however large the missions are. */
const EFFORT = 1_500_000;
const MAX_REPEATS = 1001;

/** `decision` is the wider mission's. */
export interface Witness extends Example {
  readonly otherwise: Verdict['decision'];
  /** The other mission denies it because it is not valid then. */
  readonly isTimed: boolean;
}

const RANK = { deny: 0, pending: 1, allow: 2 } as const;

/** The values at which the other mission's answer changes. */
function hintsFrom({ steps, allow, limits }: Mission): Hints {
  const grants = [...steps, ...allow];
  const collect = (action: string, key: string): Value[] => {
    const [kind, name = ''] = key.split(' ');
    const values: Value[] = [];
    for (const grant of grants) {
      if (values.length >= MAX_HINTS) break;
      if (grant.action !== action) continue;
      const guard = key === LOCATION ? locationGuard(grant) : guardOn(grant, name);
      values.push(...mentionedIn(kind === 'arg' ? own(grant.args, name) : guard).slice(0, MAX_HINTS));
    }
    return kind === 'arg' && Object.hasOwn(limits, name) ? [...values, limits[name] as number] : values;
  };
  const known = new Map<string, Value[]>();
  return (action, key) => known.getOrInsertComputed(`${action} ${key}`, () => collect(action, key));
}

/** Looks for actions that `wide` allows and `narrow` does not, after the same history under both. */
export function witnesses(wide: Mission, narrow: Mission, doubts: Doubts, site: Site | undefined): Witness[] {
  const early = search(wide, narrow, doubts, site, EARLY_STEPS);
  const isEnough = wide.steps.length <= EARLY_STEPS || hasNone(doubts) || early.some(({ isTimed }) => !isTimed);
  return isEnough ? early : search(wide, narrow, doubts, site, Infinity);
}

function search(wide: Mission, narrow: Mission, doubts: Doubts, site: Site | undefined, steps: number): Witness[] {
  const since = Math.min(wide.starts, narrow.starts);
  const now = Math.max(wide.starts, Math.min(narrow.starts, wide.expires - 1));
  const { runs, spans } = walk(Run.of(wide, site, { now }), steps);
  const found = new Map<string, Witness>();
  let effort = steps < wide.steps.length ? EFFORT / 10 : EFFORT;
  const cost = 200 + wide.steps.length + wide.allow.length + narrow.steps.length + narrow.allow.length;

  function differs(run: Run, other: Run, move: Move): boolean {
    effort -= cost;
    const { decision, grant } = run.judge(move);
    const otherwise = grant && other.judge(move).decision;
    if (!otherwise || RANK[decision] <= RANK[otherwise]) return false;
    const example = exampleOf(run, move, since);
    const isTimed = run.moment.now < narrow.starts || run.moment.now >= narrow.expires;
    found.set(example.text, { ...example, otherwise, isTimed });
    return true;
  }

  // The narrower mission follows the same steps for as long as it allows them.
  const others = new History(Run.of(narrow, site, { now }));
  while (others.length < runs.length) {
    const [run, next, other] = [runs.at(others.length - 1), runs.at(others.length), others.last];
    const move = next.moment.trail?.move as Move;
    const verdict = other.judge(move);
    if (verdict.decision !== next.moment.trail?.verdict.decision) {
      differs(run, other, move);
      break;
    }
    others.add(other.after(move, verdict));
  }

  /** Spends a count: uses, tries, or a budget. */
  function differsInTheEnd(start: Run, otherStart: Run, moves: readonly Move[]): boolean {
    let [run, other] = [start, otherStart];
    for (let count = 0; count < MAX_REPEATS && effort > 0; count++) {
      const move = moves[count % moves.length] as Move;
      if (differs(run, other, move)) return true;
      const [verdict, otherwise] = [run.judge(move), other.judge(move)];
      if (!verdict.grant || verdict.decision !== otherwise.decision) return false;
      const isCounted =
        other.mission.budget.actions ??
        other.mission.budget.distance ??
        (otherwise.grant?.source as { max_uses?: number } | undefined)?.max_uses;
      if (isCounted === undefined && (otherwise.grant?.index ?? Infinity) >= narrow.steps.length) return false;
      [run, other] = [run.after(move, verdict), other.after(move, otherwise)];
    }
    return false;
  }

  const hints = hintsFrom(narrow);
  function differsAt(index: number, at: number, isBrief: boolean): boolean {
    const [run, other] = [runs.at(at), others.at(at)];
    const sampler = new Sampler(run, index, hints);
    const base = sampler.find();
    if (base.fault) return false;
    const { move, choice } = base;
    if (isBrief) return differs(run, other, move);
    const isFar = ({ move: { state } }: Sample): unknown =>
      state.pose && move.state.pose && distanceBetween(state.pose, move.state.pose) > 2;
    const away = narrow.budget.distance === undefined ? undefined : firstOf(sampler.vary(choice, [LOCATION]), isFar);
    const isStep = index < wide.steps.length;
    return (
      differs(run, other, move) ||
      firstOf(sampler.vary(choice), (sample) => effort <= 0 || differs(run, other, sample.move), Infinity) !==
        undefined ||
      differsInTheEnd(run, other, isStep ? [{ ...move, fails: true }] : [move, (away ?? base).move])
    );
  }

  // One action shows a changed term, but each doubted grant may have its own.
  const differsFor = (index: number, isBrief = false): boolean => {
    const [first, last] = spans.get(index) ?? [Infinity, 0];
    const moments = new Set([first, Math.min(last, others.length - 1)]);
    return first < others.length && [...moments].some((at) => differsAt(index, at, isBrief));
  };
  for (const index of doubts.grants) if (effort > 0 && found.size < MAX_WITNESSES) differsFor(index);
  // One grant that differs in no way may have taken all the effort, so the others each get one plain try.
  if (effort <= 0 && found.size === 0) {
    effort = EFFORT / 10;
    doubts.grants.some((index) => effort <= 0 || differsFor(index, true));
  }
  // A limit bears on some actions only, so each is tried before any is tried again.
  const grants = [...wide.steps, ...wide.allow];
  const open = [...spans.keys()].reverse();
  const varied = new Set([
    ...new Map(open.toReversed().map((index) => [grants[index]?.action, index])).values(),
    ...open,
  ]);
  if (doubts.terms.length > 0 && found.size < MAX_WITNESSES)
    firstOf(varied, (index) => effort <= 0 || differsFor(index));
  const times = [wide.starts < now && wide.starts, narrow.expires < wide.expires && Math.max(now, narrow.expires)];
  const [start, otherStart] = [runs.at(0), others.at(0)];
  for (const time of times.filter((time) => time !== false)) {
    const [run, other] = [start.at(time), otherStart.at(time)];
    firstOf(spans.keys(), (index) => differs(run, other, new Sampler(run, index).find().move));
  }
  return [...found.values()];
}
