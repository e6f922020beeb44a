import { type Receipt, refusal } from '../../gate/decision.ts';
import type { Authentic } from '../../gate/statements.ts';
import type { Mission, MissionStatus } from '../../mission/mission.ts';
import { carried, freshProgress, isComplete, type Progress, predecessors } from '../../mission/progress.ts';
import type { Answer } from '../../mission/request.ts';

export const ACCEPTED: Receipt = { accepted: true, reason: 'accepted', message: 'Accepted.', record: null };

/** A baseline's memory of missions: which one is in force, and which can never be again. */
export class Registry {
  current: { readonly mission: Mission; progress: Progress; answers: Answer[] } | undefined;
  readonly #robot: string;
  readonly #versions = new Map<string, number>();
  readonly #ended = new Map<string, MissionStatus>();

  constructor(robot: string) {
    this.#robot = robot;
  }

  status(now: number): MissionStatus | undefined {
    if (!this.current) return undefined;
    const { mission, progress } = this.current;
    if (isComplete(progress)) this.#ended.set(mission.id, 'completed');
    return this.#ended.get(mission.id) ?? (now >= mission.expires ? 'expired' : 'active');
  }

  take(statement: Authentic, now: number): Receipt {
    const { kind, payload, signer } = statement;
    if ('robot' in payload && payload.robot !== this.#robot) return refusal('wrong_robot', 'It is for another robot.');
    if (kind === 'answer') {
      const { action, arg, value, expires } = payload;
      this.current?.answers.push({ action, arg, value, expires, sources: signer.roles, key: signer.key });
      return ACCEPTED;
    }
    if (!signer.roles.includes('operator')) return refusal('not_permitted', 'Only an operator may sign that.');
    if (kind === 'mission') return this.#activate(payload, now);
    if (kind !== 'revocation') return refusal('not_applicable', `A baseline takes no ${kind}.`);
    this.#ended.set(payload.mission, 'revoked');
    return ACCEPTED;
  }

  #activate(mission: Mission, now: number): Receipt {
    const isBusy = this.status(now) === 'active';
    const before = this.current?.mission.id === mission.id ? this.current : undefined;
    if (this.#ended.has(mission.id) || mission.version <= (this.#versions.get(mission.id) ?? 0)) {
      return refusal('replayed', 'That token is spent.');
    }
    if (now >= mission.expires) return refusal('expired', 'That token has expired.');
    if (isBusy && !before) return refusal('mission_active', 'Another mission is active.');
    this.#versions.set(mission.id, mission.version);
    const progress = before
      ? carried(before.progress, predecessors(before.mission, mission), mission.steps.length)
      : freshProgress(mission);
    this.current = { mission, progress, answers: [] };
    return ACCEPTED;
  }
}
