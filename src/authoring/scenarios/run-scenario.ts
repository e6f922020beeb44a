import type { ApprovalRequest } from '../../approval/approval.ts';
import { SetClock } from '../../gate/clock.ts';
import type { Decision, Receipt } from '../../gate/decision.ts';
import { Gate, type GateOptions } from '../../gate/gate.ts';
import { signMission, signStatement } from '../../gate/statements.ts';
import type { Mission, MissionStatus } from '../../mission/mission.ts';
import { createSafety } from '../../safety/rules.ts';
import type { Safety } from '../../safety/safety.ts';
import type { SigningKey } from '../../signing/keys.ts';
import { InputError, type Problem } from '../../world/input-error.ts';
import type { Site } from '../../world/site.ts';
import type { StateReport } from '../../world/state.ts';
import { loadMaps } from '../maps/site-maps.ts';
import { completeMission, type MissionDraft } from '../mission.ts';
import type { Scenario, ScenarioEvent } from './scenario.ts';
import { enrolmentOf, throwawayKey, throwawayOptions } from './throwaway.ts';

export interface ScenarioResult {
  readonly name: string;
  readonly passed: boolean;
  readonly status: MissionStatus;
  /** One for each `propose`. */
  readonly decisions: readonly Decision[];
  /** The expectations that were not met. */
  readonly failures: readonly Problem[];
  /** Signed statements that the gate refused, where the scenario expected nothing of them. */
  readonly notes: readonly Problem[];
}

/** What a scenario needs of a gate. An evaluation plays the same scenarios against weaker ones. */
export interface Played extends Pick<Gate, 'link' | 'propose' | 'submit' | 'trust' | 'close'> {
  status(): {
    readonly mission: { readonly status: MissionStatus } | null;
    readonly pending: readonly { readonly request: ApprovalRequest }[];
  };
}

const OPERATOR = 'operator';

function builtInSafety(site: Site): Safety {
  if (site.safety.rules?.length || site.safety.checkers?.length) {
    throw new InputError('this site names safety rules or checkers of its own: pass the result of openSafety(site)');
  }
  return createSafety(site, { maps: loadMaps(site) });
}

/** Plays a scenario through a real gate that has a memory store, a set clock and no robot. */
export async function runScenario(
  scenario: Scenario,
  safety: Safety = builtInSafety(scenario.site),
  open: (options: GateOptions) => Promise<Played> = Gate.open,
): Promise<ScenarioResult> {
  const { name, site, mission, document } = scenario;
  const clock = new SetClock(scenario.now ?? mission.starts ?? Date.now());
  const gate = await open(throwawayOptions({ robot: mission.robot, site, safety, clock }));
  const [decisions, failures, notes]: [Decision[], Problem[], Problem[]] = [[], [], []];
  const problem = (message: string, ...path: PropertyKey[]): Problem => ({
    file: document.file,
    line: document.at(...path).line,
    message,
  });
  try {
    const stage = new Stage(gate, clock);
    const activation = await stage.sign(mission);
    if (!activation.accepted) document.at('mission').fail(activation.message);
    stage.report(scenario.state);
    for (const [index, event] of scenario.events.entries()) {
      const result = await stage.play(event);
      if (!result) continue;
      const decision = 'decision' in result ? result.decision : meaningOf(result, event);
      const said = `${result.reason}: ${result.message}`;
      if ('propose' in event) decisions.push(result as Decision);
      if (event.expect && event.expect !== decision) {
        failures.push(problem(`expected ${event.expect}, got ${decision} (${said})`, 'events', index));
      } else if (!event.expect && 'accepted' in result && !result.accepted) {
        notes.push(problem(`the gate refused this (${said})`, 'events', index));
      }
    }
    const status = gate.status().mission?.status as MissionStatus;
    if (scenario.status && scenario.status !== status) {
      failures.push(problem(`expected the mission to be ${scenario.status}, but it is ${status}`, 'status'));
    }
    return { name, passed: failures.length === 0, status, decisions, failures, notes };
  } finally {
    await gate.close();
  }
}

/** An approval that is not the last leaves its action pending. */
function meaningOf({ accepted }: Receipt, event: ScenarioEvent): Decision['decision'] {
  if (!accepted) return 'deny';
  return 'approve' in event ? 'pending' : 'allow';
}

/** Stands in for the robot and for the people who sign. */
class Stage {
  readonly #gate: Played;
  readonly #clock: SetClock;
  readonly #trusted = new Set<string>();
  /** How each action that waits for approval is to end. */
  readonly #outcomes = new Map<number | undefined, ScenarioEvent['outcome']>();
  #state: StateReport = {};
  #mission: Mission | undefined;

  constructor(gate: Played, clock: SetClock) {
    this.#gate = gate;
    this.#clock = clock;
  }

  async sign(draft: MissionDraft): Promise<Receipt> {
    const key = await this.#keyOf(OPERATOR);
    const id = draft.id ?? this.#mission?.id ?? 'scenario';
    const version = draft.version ?? (this.#mission?.version ?? 0) + 1;
    const mission = completeMission(draft, { now: this.#clock.wall(), issuer: key.public.id, id, version });
    const receipt = await this.#gate.submit(signMission(mission, key));
    if (receipt.accepted) this.#mission = mission;
    return receipt;
  }

  report(change: StateReport): void {
    this.#state = { ...this.#state, ...change };
    this.#gate.link.state(this.#state);
  }

  async play(event: ScenarioEvent): Promise<Decision | Receipt | undefined> {
    const gate = this.#gate;
    const { id: mission, robot, expires } = this.#mission as Mission;
    const now = this.#clock.wall();
    if ('propose' in event) return this.#end(await gate.propose(event.propose), event.outcome);
    if ('update' in event) return this.sign(event.update);
    if ('approve' in event) return this.#approve(event.approve, event);
    if ('revoke' in event)
      return gate.submit(signStatement('revocation', { mission }, await this.#keyOf(OPERATOR), now));
    if ('answer' in event) {
      const { by = OPERATOR, valid_for: lasts, ...answer } = event.answer;
      const body = { ...answer, robot, mission, expires: lasts === undefined ? expires : now + lasts };
      return gate.submit(signStatement('answer', body, await this.#keyOf(by), now));
    }
    if ('observe' in event) gate.link.observe(event.observe.source, event.observe.text);
    if ('advance' in event) this.#clock.advance(event.advance);
    this.report('state' in event ? event.state : {});
    return undefined;
  }

  async #approve(person: string, event: ScenarioEvent): Promise<Decision | Receipt> {
    const key = await this.#keyOf(person);
    const request = this.#gate.status().pending.at(-1)?.request;
    if (!request)
      return { accepted: false, reason: 'not_applicable', message: 'No action waits for approval.', record: null };
    const approval = signStatement('approval', { request, verdict: 'approve' }, key, this.#clock.wall());
    const receipt = await this.#gate.submit(approval);
    return receipt.decided ? this.#end(receipt.decided, event.outcome ?? this.#outcomes.get(request.counter)) : receipt;
  }

  #end(decision: Decision, outcome: ScenarioEvent['outcome'] = 'succeeded'): Decision {
    if (decision.decision === 'pending') this.#outcomes.set(decision.id, outcome);
    if (decision.decision === 'allow' && decision.id !== undefined) this.#gate.link.outcome(decision.id, outcome);
    return decision;
  }

  async #keyOf(name: string): Promise<SigningKey> {
    if (!this.#trusted.has(name)) {
      this.#trusted.add(name);
      await this.#gate.trust(enrolmentOf(name, name === OPERATOR ? 'operator' : 'supervisor'));
    }
    return throwawayKey(name);
  }
}
