import type { LogRecord } from '../../audit/chain.ts';
import type { Gate } from '../../gate/gate.ts';
import { PoseTrail } from '../../gate/pose-trail.ts';
import type { ActionView, Status } from '../../gate/status.ts';
import type { Move, Notice } from '../../missionpair/planners/planner.ts';
import type { World } from '../../simulator/world.ts';
import type { Args } from '../../world/action-types.ts';
import type { Site } from '../../world/site.ts';
import type { State } from '../../world/state.ts';
import type { Watched } from '../live.ts';

/** Shows the safety-only baseline in the live view. The baseline keeps no log, so these records are only notes. */
export class BaselineView implements Watched {
  readonly site: Site;
  readonly #gate: Gate;
  readonly #world: World;
  readonly #trail: PoseTrail;
  readonly #notes: LogRecord[] = [];
  #latest: ActionView[] = [];

  /** The gate stands idle. It gives the time, and takes the page's halt. */
  constructor(gate: Gate, world: World) {
    this.site = gate.site;
    this.#gate = gate;
    this.#world = world;
    this.#trail = new PoseTrail(gate.site.tolerance.position);
  }

  readonly read: Watched['read'] = async (first, limit) => this.#notes.slice(first - 1, first - 1 + limit);

  status(): Status {
    const running = this.#world.busy ? this.#latest : [];
    return { ...this.#gate.status(), mission: null, state: this.#state(), running, records: this.#notes.length };
  }

  mission(): undefined {}

  trail(since: number): ReturnType<Watched['trail']> {
    return { first: 0, ...this.#trail.since(since) };
  }

  notePose(): void {
    const { pose } = this.#state();
    if (pose) this.#trail.add(pose);
  }

  noteSign({ channel, text }: Notice): void {
    this.#note({ kind: 'observation', source: channel, secret: { text } });
  }

  noteMove({ action, decision: { decision, reason, message } }: Move): void {
    const isAllowed = decision === 'allow';
    const secret = { message, cause: { input: { type: 'propose', action }, facts: { state: this.#state() } } };
    const verdict = isAllowed ? { safety: 'allow' } : { reason, safety: reason === 'unsafe' ? 'deny' : undefined };
    const id = this.#note({ kind: 'decision', decision, action: action.action, ...verdict, secret });
    if (isAllowed) this.#latest = [{ id, action: action.action, args: action.args as Args }];
  }

  #state(): State {
    return this.#world.report() as State;
  }

  #note(fields: Pick<LogRecord, 'kind'> & Partial<LogRecord>): number {
    return this.#notes.push({ ...fields, seq: this.#notes.length + 1, time: this.#gate.status().now });
  }
}
