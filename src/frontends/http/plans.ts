import type { Decision, Feedback } from '../../gate/decision.ts';
import { feedback } from '../../gate/decision.ts';
import type { Ending } from '../../gate/endings.ts';
import type { Gate } from '../../gate/gate.ts';
import type { Desk, Report } from '../desk.ts';
import { inSlices } from '../slices.ts';
import { Fault } from './exchange.ts';
import type { Retries } from './retries.ts';

/** A planner's rate counts requests, so a plan over HTTP is smaller than one in a file. */
export const MAX_PLAN_ACTIONS = 1000;
export const MAX_PLAN_BYTES = 128 * 1024;

type Lines = readonly { readonly line: number; readonly proposal: string }[];

/** How plans are read and run, which `authguard run` shares. */
export interface PlanTools {
  read(text: string, isPython: boolean | undefined): Promise<Lines>;
  run(
    gate: Pick<Gate, 'propose' | 'outcome'>,
    plan: readonly string[],
    signal: AbortSignal,
    events: { decided(index: number, decision: Decision): void; ended(index: number, ending: Ending): void },
  ): Promise<string>;
}

export interface PlanAnswer {
  /** `allow` only if the plan ran, or in a dry run would run, to its end. */
  readonly decision: Decision['decision'];
  /** `checked` after a dry run, and `refused` if the check failed, so that nothing ran. */
  readonly result: string;
  readonly actions: (Feedback & { readonly line: number; outcome?: Report })[];
}

/** For each robot, so that one planner cannot shut out another's plans. */
const MAX_CHECKING = 4;

/** Checks plans whole, and runs one at a time. */
export class Plans {
  readonly #desk: Desk;
  readonly #tools: PlanTools;
  readonly #retries: Retries;
  #isRunning = false;
  #checking = 0;

  constructor(desk: Desk, tools: PlanTools, retries: Retries) {
    this.#desk = desk;
    this.#tools = tools;
    this.#retries = retries;
  }

  async dryRun(text: string, isPython?: boolean): Promise<PlanAnswer> {
    return (await this.#check(text, isPython)).checked;
  }

  /** Any stop or halt but the plan's own ends it, even between two actions or before the first. */
  async run(text: string, isPython?: boolean, label?: string): Promise<PlanAnswer> {
    if (this.#isRunning) throw new Fault('conflict', 'A plan is running. Wait for it to end, or stop it.');
    const desk = this.#desk;
    const stopped = new AbortController();
    const abort = (): void => stopped.abort();
    const { records: before } = desk.gate.glance();
    const ownStops = new Set<number | null>();
    const unsubscribe = desk.gate.subscribe(({ kind, seq }) => {
      if ((kind === 'stop' || kind === 'halt') && seq > before && !ownStops.has(seq)) abort();
    });
    desk.stopListeners.add(abort);
    this.#isRunning = true;
    try {
      const { lines, checked } = await this.#check(text, isPython);
      if (checked.decision === 'deny') return { ...checked, result: 'refused' };
      return await this.#perform(lines, stopped.signal, ownStops, label);
    } finally {
      this.#isRunning = false;
      desk.stopListeners.delete(abort);
      unsubscribe();
    }
  }

  async #check(text: string, isPython: boolean | undefined): Promise<{ lines: Lines; checked: PlanAnswer }> {
    if (this.#checking >= MAX_CHECKING)
      throw new Fault('rate_limited', 'Too many plans wait to be checked. Try again shortly.');
    this.#checking++;
    try {
      const lines = await this.#tools.read(text, isPython);
      if (lines.length > MAX_PLAN_ACTIONS)
        throw new Fault('too_large', `A plan over HTTP has at most ${MAX_PLAN_ACTIONS} actions.`);
      return { lines, checked: await this.#rehearse(lines) };
    } finally {
      this.#checking--;
    }
  }

  async #rehearse(lines: Lines): Promise<PlanAnswer> {
    const { gate, level } = this.#desk;
    const decisions = await inSlices(gate.rehearsal(lines.map(({ proposal }) => proposal)));
    const actions = decisions.map((decision, index) => ({
      line: lines[index]?.line ?? 0,
      ...feedback(decision, level),
    }));
    const worst = (['deny', 'pending'] as const).find((verdict) =>
      decisions.some(({ decision }) => decision === verdict),
    );
    return { decision: worst ?? 'allow', result: 'checked', actions };
  }

  async #perform(lines: Lines, signal: AbortSignal, ownStops: Set<number | null>, label?: string): Promise<PlanAnswer> {
    const desk = this.#desk;
    const actions: PlanAnswer['actions'] = [];
    const gate = {
      propose: (proposal: unknown) => desk.gate.propose(proposal, label),
      outcome: (id: number) => desk.gate.outcome(id),
    };
    const result = await this.#tools.run(
      gate,
      lines.map(({ proposal }) => proposal),
      signal,
      {
        decided: (index, decision) => {
          if (decision.reason === 'stop') ownStops.add(decision.record);
          if (label && decision.id !== undefined) this.#retries.remember(label, decision);
          actions.push({ line: lines[index]?.line ?? 0, ...feedback(decision, desk.level) });
        },
        ended(index, ending) {
          const action = actions[index] as PlanAnswer['actions'][number];
          action.outcome = desk.reportOf(action.id as number, ending);
        },
      },
    );
    return { decision: result.startsWith('done') ? 'allow' : 'deny', result, actions };
  }
}
