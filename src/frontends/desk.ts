import { type Decision, type Feedback, type FeedbackLevel, feedback } from '../gate/decision.ts';
import type { Ending } from '../gate/endings.ts';
import type { Gate } from '../gate/gate.ts';
import type { ActionView, MissionView } from '../gate/status.ts';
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

/** The planner's side of one gate. HTTP and MCP share it, so that they tell a planner the same and no more. */
export class Desk {
  readonly gate: Gate;
  readonly rate: Rate;
  readonly level: FeedbackLevel;
  /** Called on each stop that comes through this desk. */
  readonly stopListeners = new Set<() => void>();
  readonly #waiters = new Map<number, Set<(ending?: Ending) => void>>();

  constructor(gate: Gate, { feedback: level, maxRate }: DeskOptions) {
    this.gate = gate;
    this.level = level;
    this.rate = new Rate(maxRate);
  }

  stop(): Feedback {
    return this.tell(this.gate.stop());
  }

  /** What the planner is told of a decision. */
  readonly tell = (decision: Decision): Feedback => {
    if (decision.reason === 'stop') for (const listener of this.stopListeners) listener();
    return feedback(decision, this.level);
  };

  /** Waits up to `milliseconds` for the action, or the request for approval, to end. */
  async report(id: number, milliseconds: number): Promise<Report> {
    const ending = await this.#ending(id, milliseconds);
    if (ending) return this.reportOf(id, ending);
    const isPending = this.gate.status().pending.some(({ request }) => request.counter === id);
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

  /** The gate is asked once for each id, so that polling a long action leaves nothing behind. */
  #ending(id: number, milliseconds: number): Promise<Ending | undefined> {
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
    });
  }
}
