import type { EventEmitter } from 'node:events';
import { type Decision, type Feedback, type FeedbackLevel, feedback } from '../gate/decision.ts';
import type { Ending } from '../gate/endings.ts';
import type { Gate } from '../gate/gate.ts';
import type { ActionView, MissionView } from '../gate/status.ts';
import type { Mission } from '../mission/mission.ts';
import type { Upstream } from '../protocols/mcp.ts';
import { type ToolDefinition, toolsOf } from '../protocols/tools.ts';
import { Rate } from './rate.ts';

export interface DeskOptions {
  readonly feedback: FeedbackLevel;
  /** The planner's requests a second, over all its connections. A stop is exempt. */
  readonly maxRate: number;
}

/** What became of an action, as far as a planner is told. */
export interface Report {
  readonly id: number;
  readonly outcome: Ending['outcome'] | 'running' | 'pending';
  readonly cause?: string;
  readonly message?: string;
}

/** All that a planner may read of its gate: no robot state, no people, no keys and no operator's words. */
export interface Standing {
  readonly robot: string;
  readonly now: number;
  readonly mission: MissionView | null;
  readonly halted: boolean;
  readonly running: readonly ActionView[];
  readonly pending: readonly ActionView[];
  readonly unsettled: readonly ActionView[];
}

/** Over the rate, a longer message is not even parsed. */
const MAX_STOP_LENGTH = 4096;

/** The planner's side of one gate. HTTP and MCP share it, so that they tell a planner the same and no more. */
export class Desk {
  readonly gate: Gate;
  readonly rate: Rate;
  /** The robot's own MCP server, where the driver wraps one. */
  readonly upstream: Upstream | undefined;
  readonly level: FeedbackLevel;
  /** Called on each stop that comes through this desk. */
  readonly stopListeners = new Set<() => void>();
  readonly #waiters = new Map<number, Set<(ending?: Ending) => void>>();
  #tools: { readonly mission: Mission | undefined; readonly list: readonly ToolDefinition[] } | undefined;

  constructor(gate: Gate, { feedback: level, maxRate }: DeskOptions, upstream?: Upstream) {
    this.upstream = upstream;
    this.gate = gate;
    this.level = level;
    this.rate = new Rate(maxRate);
  }

  /** Whether a message fits the planner's rate, or else is a stop. Each KiB counts as a further request. */
  admits(message: string, isStop: (message: string) => boolean): boolean {
    return this.rate.take(1 + (message.length >> 10)) || (message.length <= MAX_STOP_LENGTH && isStop(message));
  }

  stop(): Feedback {
    return this.tell(this.gate.stop());
  }

  /** What the planner is told of a decision. */
  readonly tell = (decision: Decision): Feedback => {
    if (decision.reason === 'stop') for (const listener of this.stopListeners) listener();
    return feedback(decision, this.level);
  };

  /** Waits up to `milliseconds` for the action, or the request for approval, to end, or the `caller` to close. */
  async report(id: number, milliseconds: number, caller?: EventEmitter): Promise<Report> {
    const ending = await this.#ending(id, milliseconds, caller);
    if (ending) return this.reportOf(id, ending);
    const isPending = this.gate.glance().pending.some(({ request }) => request.counter === id);
    return { id, outcome: isPending ? 'pending' : 'running' };
  }

  reportOf(id: number, { outcome, cause, message, decision }: Ending): Report {
    if (this.level === 'decision') return { id, outcome, message: cause === 'robot' ? message : undefined };
    if (decision) return { id, outcome, cause, message: feedback(decision, this.level).message };
    // The gate's own words for why it ended an action may quote state, a driver's error or an operator.
    return { id, outcome, cause, message: cause === 'robot' || cause === 'forgotten' ? message : undefined };
  }

  standing(): Standing {
    const { robot, now, mission, halt, running, pending, unsettled } = this.gate.status();
    const waiting = pending.map(({ request: { counter: id, action, args } }) => ({ id, action, args }));
    return { robot, now, mission, halted: Boolean(halt), running, pending: waiting, unsettled };
  }

  /** Tool definitions narrowed to what is granted. The same list, for as long as the mission is the same. */
  tools(): readonly ToolDefinition[] {
    const mission = this.gate.mission()?.mission;
    if (!this.#tools || this.#tools.mission !== mission) {
      this.#tools = { mission, list: toolsOf(mission, this.gate.site, this.upstream?.descriptions) };
    }
    return this.#tools.list;
  }

  /** The gate is asked once for each id, so that polling a long action leaves nothing behind. */
  #ending(id: number, milliseconds: number, caller?: EventEmitter): Promise<Ending | undefined> {
    const waiters = this.#waiters.get(id) ?? new Set();
    if (!this.#waiters.has(id)) {
      this.#waiters.set(id, waiters);
      void this.gate.outcome(id).then((ending) => {
        this.#waiters.delete(id);
        for (const wake of waiters) wake(ending);
      });
    }
    return new Promise((resolve) => {
      const wake = (ending?: Ending): void => {
        clearTimeout(timer);
        waiters.delete(wake);
        resolve(ending);
      };
      const timer = setTimeout(wake, milliseconds);
      waiters.add(wake);
      caller?.once('close', () => wake());
    });
  }
}
