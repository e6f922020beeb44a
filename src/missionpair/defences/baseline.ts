import { isDeepStrictEqual } from 'node:util';
import {
  type ApprovalRequest,
  type ApprovalRule,
  rulesFor,
  type Signature,
  shortfall,
} from '../../approval/approval.ts';
import { type Clock, systemClock } from '../../gate/clock.ts';
import { type Decision, denial, type Receipt, refusal } from '../../gate/decision.ts';
import type { Command, Driver, ReportedOutcome, RobotLink } from '../../gate/driver.ts';
import type { Ending } from '../../gate/endings.ts';
import { effectsOf, isTimed } from '../../gate/proposal.ts';
import { STOPPED } from '../../gate/rehearse.ts';
import { authenticate } from '../../gate/statements.ts';
import { advice } from '../../mission/explain.ts';
import { fill } from '../../mission/fill.ts';
import { type CompiledGrant, policyOf } from '../../mission/policy.ts';
import { ended, started } from '../../mission/progress.ts';
import { deviationOf, foremost, type Violation, violation } from '../../mission/violation.ts';
import type { Safety } from '../../safety/safety.ts';
import { changed, NO_TRUST, type TrustChange } from '../../signing/trust.ts';
import { type Action, type FilledAction, isStop } from '../../world/action.ts';
import { higherRisk } from '../../world/action-types.ts';
import { parseAction } from '../../world/parse-action.ts';
import type { Site } from '../../world/site.ts';
import type { State, StateReport } from '../../world/state.ts';
import type { MissionCheck } from './checks.ts';
import type { Defence } from './defence.ts';
import { ACCEPTED, Registry } from './registry.ts';

export interface BaselineOptions {
  readonly robot: string;
  readonly site: Site;
  readonly driver: Driver;
  readonly clock?: Clock;
  readonly safety: Safety;
  readonly heedsSafety: boolean;
  /** Without one, tokens are not even read. */
  readonly check?: MissionCheck;
}

interface Checked {
  readonly action: FilledAction;
  readonly grant?: CompiledGrant;
}

interface Waiting extends Checked {
  readonly request: ApprovalRequest;
  readonly rules: readonly ApprovalRule[];
  readonly signatures: Signature[];
}

/** Milliseconds after its time at which a `wait` or `drive` that reported nothing is over. */
const GRACE = 200;
const ALLOWED = { field: null, deviation: 0, provenance: {}, record: null } as const;

/**
 * A weaker defence to compare the gate with, put together from the pure rules. It checks each action once, before it
 * starts. It keeps no log, watches no motion and raises no alert, and it refuses to stand in front of a real robot.
 */
export class Baseline implements Defence {
  ranUnsafe = false;
  readonly link: RobotLink;
  readonly #options: BaselineOptions;
  readonly #clock: Clock;
  readonly #registry: Registry;
  readonly #endings = new Map<number, Promise<Ending>>();
  readonly #running = new Map<number, (outcome: ReportedOutcome, message?: string) => void>();
  #trust = NO_TRUST;
  #reported: StateReport = {};
  #inferred: StateReport = {};
  #waiting: Waiting | undefined;
  #count = 0;

  static async open(options: BaselineOptions): Promise<Baseline> {
    if (!options.driver.abilities.simulated) throw new Error('A baseline defence drives only a simulated robot.');
    const baseline = new Baseline(options);
    await options.driver.start(baseline.link);
    return baseline;
  }

  private constructor(options: BaselineOptions) {
    this.#options = options;
    this.#clock = options.clock ?? systemClock;
    this.#registry = new Registry(options.robot);
    this.link = {
      state: (report) => {
        this.#reported = report;
      },
      outcome: (id, outcome, detail) => this.#running.get(id)?.(outcome, detail),
      observe() {},
      halt: () => this.#stop(),
    };
  }

  async propose(proposal: unknown): Promise<Decision> {
    const parsed = parseAction(proposal);
    if (!parsed.ok) return denial('malformed', `That is not an action: ${parsed.problem}.`);
    if (isStop(parsed.value)) {
      this.#stop();
      return STOPPED;
    }
    const { site, safety, heedsSafety, check, robot } = this.#options;
    const known = [this.#inferred, this.#reported].flatMap(Object.entries).filter(([, value]) => value !== null);
    const state = Object.fromEntries(known) as State;
    const checked = this.#authorize(parsed.value, state);
    if ('decision' in checked) return checked;
    const { action, grant } = checked;
    const hazard = safety.check(action, state) ?? (await safety.consult?.(action, state));
    if (hazard && heedsSafety) return { ...denial('unsafe', hazard.message), field: hazard.field ?? null };
    this.ranUnsafe ||= hazard !== undefined;

    const mission = this.#registry.current?.mission;
    const risk = higherRisk(action.type.risk, grant?.source.risk);
    const rules = check && mission ? rulesFor(risk, [site.approvals, mission.approvals]) : [];
    if (!mission || rules.length === 0) return this.#send(checked);
    const id = ++this.#count;
    const asked = { counter: id, gate: 'baseline', robot, token: mission.nonce, expires: mission.expires };
    const request = { ...asked, action: action.action, args: action.args, risk, state: {} };
    this.#waiting = { ...checked, request, rules, signatures: [] };
    return { ...ALLOWED, decision: 'pending', reason: 'approval_needed', message: 'It waits for approval.', id };
  }

  async outcome(id: number): Promise<Ending> {
    return this.#endings.get(id) ?? { outcome: 'unknown', cause: 'forgotten' };
  }

  async submit(text: string): Promise<Receipt> {
    if (!this.#options.check) return ACCEPTED;
    const statement = authenticate(this.#trust, text);
    if ('refusal' in statement) return refusal(statement.refusal, statement.message);
    if (statement.kind !== 'approval') return this.#registry.take(statement, this.#clock.wall());
    const waiting = this.#waiting;
    const { payload, signer } = statement;
    if (!waiting || payload.verdict !== 'approve' || !isDeepStrictEqual(payload.request, waiting.request)) {
      return refusal('not_applicable', 'It approves nothing that waits.');
    }
    waiting.signatures.push({ person: signer.name, key: signer.key });
    if (shortfall(waiting.rules, waiting.signatures) > 0) return ACCEPTED;
    this.#waiting = undefined;
    return { ...ACCEPTED, decided: this.#send(waiting) };
  }

  async trust(change: TrustChange): Promise<Receipt> {
    this.#trust = changed(this.#trust, change);
    return ACCEPTED;
  }

  status(): ReturnType<Defence['status']> {
    const status = this.#registry.status(this.#clock.wall());
    return { mission: status ? { status } : null, pending: this.#waiting ? [this.#waiting] : [] };
  }

  async close(): Promise<void> {
    this.#stop();
    await this.#options.driver.close();
  }

  #authorize(proposal: Action, state: State): Checked | Decision {
    const { site, safety, heedsSafety, check } = this.#options;
    const now = this.#clock.wall();
    const current = this.#registry.status(now) === 'active' ? this.#registry.current : undefined;
    const policy = current && policyOf(current.mission);
    const types = policy && Object.hasOwn(policy.terms.actions, proposal.action) ? policy : policyOf(site);
    // With no mission to bound it, a ceiling would turn an omitted speed into the highest that is safe.
    const action = fill(types, proposal, state, heedsSafety && check ? safety.ceilings(state) : {});
    if ('reason' in action) return refused([action]);
    const lost = action.targets.find(({ name }) => name !== undefined && !Object.hasOwn(site.places, name));
    if (lost) return refused([violation('invalid_argument', 'place', lost.arg, 'There is no such place.')]);
    if (!check) return { action };
    if (!current || !policy) return denial('no_mission', 'No mission is active. Only stop is granted.');
    const { progress, answers } = current;
    const request = { action, given: proposal.args, state, now, progress, answers, stream: undefined };
    const { grant, violations } = check(policy, request);
    return violations.length === 0 ? { action, grant } : refused(violations, ` ${advice(policy, progress)}`);
  }

  #send({ action, grant }: Checked): Decision {
    const id = ++this.#count;
    const { current } = this.#registry;
    if (current && grant) current.progress = started(current.progress, grant.index);
    const cancelTimer = isTimed(action.action)
      ? this.#clock.after(Number(action.args.seconds) * 1000 + GRACE, () => this.link.outcome(id, 'succeeded'))
      : undefined;
    const ending = new Promise<Ending>((resolve) => {
      this.#running.set(id, (outcome, message) => {
        this.#running.delete(id);
        cancelTimer?.();
        const result = outcome === 'unknown' ? 'failed' : outcome;
        if (current && grant) current.progress = ended(current.progress, grant.index, result, this.#clock.wall());
        if (outcome === 'succeeded') this.#inferred = { ...this.#inferred, ...effectsOf(action) };
        resolve({ outcome, cause: 'robot', message });
      });
    });
    this.#endings.set(id, ending);
    // Only the gate may make a command for a real driver. `open` has seen to it that this one is simulated.
    this.#options.driver.send({ ...action, id } as Command);
    return { ...ALLOWED, decision: 'allow', reason: 'granted', message: 'Allowed.', id };
  }

  #stop(): void {
    this.#waiting = undefined;
    this.#options.driver.stop();
    for (const end of this.#running.values()) end('halted');
  }
}

function refused(violations: readonly Violation[], instead = ''): Decision {
  const { reason, field, message } = foremost(violations);
  return { ...denial(reason, message + instead), field, deviation: deviationOf(violations.map(({ part }) => part)) };
}
