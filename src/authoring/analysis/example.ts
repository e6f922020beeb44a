import type { Action } from '../../world/action.ts';
import type { State } from '../../world/state.ts';
import { showName } from '../look-alike.ts';
import { counted, durationText } from '../reader/quantities.ts';
import { valueText } from '../summary.ts';
import type { Move, Run, Trail, Verdict } from './run.ts';

/** An action, the moment at which it is proposed, and what the authorization check then says. */
export interface Example {
  readonly action: Action;
  readonly state: State;
  readonly decision: Verdict['decision'];
  /** In words. */
  readonly text: string;
  /** The events of a scenario that leads up to the action and ends with it. */
  readonly events: readonly object[];
}

export function actionText({ action, args }: Action): string {
  const given = Object.entries(args).map(([name, value]) => `${showName(name)}: ${valueText(value)}`);
  return given.length > 0 ? `${showName(action)} (${given.join('; ')})` : showName(action);
}

function stateText({ at, pose, ...rest }: State): string[] {
  const others = Object.entries(rest).map(([key, value]) => `with ${showName(key)} ${valueText(value)}`);
  return at || pose ? [`at ${valueText(at ?? pose)}`, ...others] : others;
}

function historyText(moves: readonly Trail[], { mission }: Run): string[] {
  const last = moves.at(-1);
  if (!last) return [];
  const isStep = ({ verdict, move }: Trail): boolean =>
    !move.fails && (verdict.grant?.index ?? Infinity) < mission.steps.length;
  if (moves.every(isStep)) return [`after the step ${showName(last.verdict.grant?.name ?? '')}`];
  return [`after ${counted(moves.length, 'action')}${last.move.fails ? ', the last of which failed' : ''}`];
}

function eventsOf(trails: readonly Trail[], wait: number): object[] {
  const events: object[] = wait > 0 ? [{ advance: durationText(wait) }] : [];
  let known: State = {};
  for (const trail of trails) {
    const { action, state, answers = [], fails } = trail.move;
    const forgotten = Object.fromEntries(['pose', ...Object.keys(known)].map((key) => [key, null]));
    known = state;
    events.push({ state: { ...forgotten, ...state } });
    for (const { arg, value, sources } of answers)
      events.push({ answer: { action: action.action, arg, value, by: sources[0] } });
    events.push({ propose: action, expect: trail.verdict.decision, ...(fails && { outcome: 'failed' }) });
    if (trail !== trails.at(-1)) {
      for (const { need, of } of trail.verdict.rules) events.push(...of.slice(0, need).map((approve) => ({ approve })));
    }
  }
  return events;
}

/** `since` is when the scenario's clock starts. */
export function exampleOf(run: Run, move: Move, since: number = run.mission.starts): Example {
  const moves: Trail[] = [];
  for (let trail = run.moment.trail; trail; trail = trail.earlier) moves.push(trail);
  moves.reverse();
  const verdict = run.judge(move);
  const wait = run.moment.now - since;
  const context = [
    ...stateText(move.state),
    ...(move.answers ?? []).map(({ arg }) => `with a signed answer for ${showName(arg)}`),
    ...historyText(moves, run),
    ...(wait > 0 ? [`${durationText(wait)} in`] : []),
  ];
  const text = [actionText(move.action), ...context].join(', ');
  return {
    ...{ action: move.action, state: move.state, decision: verdict.decision, text },
    // As long as the way there, and seldom asked for.
    get events() {
      return eventsOf([...moves, { move, verdict, earlier: undefined }], wait);
    },
  };
}
