import { setTimeout as sleep } from 'node:timers/promises';
import { type Receipt, refusal } from '../../gate/decision.ts';
import { messageOf } from '../../world/input-error.ts';
import { stopAround } from '../halt.ts';
import type { Host } from '../host.ts';
import type { FleetFolder } from './fleet-folder.ts';
import { limitTo } from './limit.ts';
import { type Answer, callReplica, type Job } from './peer-call.ts';
import type { Peer, Placement } from './placement.ts';
import type { Tenants } from './tenants.ts';
import { type FleetReceipt, type FleetRow, type FleetView, rowOf, unreachableRow } from './view.ts';

/** All in milliseconds. A holder that has not answered a stop by then is gone around. */
export const STOP_PATIENCE = 200;
/** Long enough for a takeover. */
export const HOLDER_PATIENCE = 8000;
export const HOLDER_POLL = 50;
const STATUS_PATIENCE = 2000;

const STATEMENTS_AT_ONCE = 32;

const NOT_HELD = 'No replica answers for it.';

/** What an operator does to many robots at once, from any replica. */
export class Operations implements FleetView {
  readonly name: string;
  readonly #fleet: FleetFolder;
  readonly #tenants: Tenants;
  readonly #placement: Placement;
  readonly #url: string;
  readonly #token: string;
  /** A thousand signatures in one turn would hold up stops, and the renewal of the lease. */
  readonly #submitting = limitTo(STATEMENTS_AT_ONCE);
  readonly #stopping = new Map<string, Promise<boolean>>();

  constructor(fleet: FleetFolder, tenants: Tenants, placement: Placement, url: string) {
    this.name = fleet.config.id.split('/')[0] as string;
    this.#fleet = fleet;
    this.#tenants = tenants;
    this.#placement = placement;
    this.#url = url;
    this.#token = fleet.token();
  }

  hostOf(robot: string): Host | undefined {
    return this.#tenants.get(robot)?.host;
  }

  async rows(): Promise<FleetRow[]> {
    const robots = [...this.#placement.robots];
    const answers = await this.ask(robots.map((robot) => ({ robot, call: 'status' })));
    return robots.map((robot, at) => (answers[at] as FleetRow | null) ?? unreachableRow(robot, NOT_HELD));
  }

  async halt(text?: string): Promise<FleetReceipt[]> {
    const robots = [...this.#placement.robots];
    const answers = await this.ask(robots.map((robot) => ({ robot, call: 'halt', text })));
    const unlatched = refusal('storage_failed', `The halt is NOT latched. ${NOT_HELD}`);
    return robots.map((robot, at) => ({ robot, ...((answers[at] as Receipt | null) ?? unlatched) }));
  }

  /** Answers for the robots that are served here. Every halt has been given before the first is waited for. */
  answerOwn(jobs: readonly Job[]): Promise<Answer[]> {
    return Promise.all(
      jobs.map(({ robot, call, text }) => {
        const gate = this.hostOf(robot)?.gate;
        const trouble = this.#tenants.troubles.get(robot);
        if (!gate) return call === 'status' && trouble ? unreachableRow(robot, messageOf(trouble.error)) : null;
        if (call === 'status') return rowOf(gate.status(), this.#url);
        return call === 'halt' ? gate.halt(text) : this.#submitting(() => gate.submit(text ?? ''));
      }),
    );
  }

  /** Asks each robot's holder. What must reach a robot waits out a takeover, and a halt stops the robot meanwhile. */
  async ask(jobs: readonly Job[]): Promise<Answer[]> {
    const answers: Answer[] = jobs.map(() => null);
    const isLook = jobs.every(({ call }) => call === 'status');
    const deadline = performance.now() + (isLook ? STATUS_PATIENCE : HOLDER_PATIENCE);
    const unanswered = (): number[] =>
      [...jobs.keys()].filter((at) => !answers[at] && this.#placement.robots.has((jobs[at] as Job).robot));
    const around = setTimeout(() => {
      for (const { robot, call } of unanswered().map((at) => jobs[at] as Job))
        if (call === 'halt' && !this.hostOf(robot)) void this.stopAround(robot);
    }, STOP_PATIENCE);
    do {
      const groups = Map.groupBy(unanswered(), (at) => {
        const { robot } = jobs[at] as Job;
        return this.hostOf(robot) ? undefined : this.#placement.holderOf(robot);
      });
      await Promise.all(
        [...groups].map(async ([peer, indexes]) => {
          const own = indexes.map((at) => jobs[at] as Job);
          const given = await (peer ? this.#askPeer(peer, own, deadline) : this.answerOwn(own));
          for (const [index, at] of indexes.entries()) answers[at] = given[index] ?? null;
        }),
      );
    } while (!isLook && unanswered().length > 0 && (await sleep(HOLDER_POLL, performance.now() < deadline)));
    clearTimeout(around);
    return answers;
  }

  /** For a robot that is held elsewhere, or by nobody. A flood of stops opens one line to it at a time. */
  stopAround(robot: string): Promise<boolean> {
    return this.#stopping.getOrInsertComputed(robot, () =>
      stopAround(() => this.#fleet.gate(robot)).finally(() => this.#stopping.delete(robot)),
    );
  }

  async #askPeer({ url, gone }: Peer, jobs: readonly Job[], deadline: number): Promise<Answer[]> {
    const late = AbortSignal.timeout(Math.max(0, Math.ceil(deadline - performance.now())));
    const asked = { token: this.#token, signal: AbortSignal.any([gone, late]), isOwnOnly: true };
    return callReplica(new URL(url), jobs, asked).catch(() => []);
  }
}
