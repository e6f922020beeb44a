// The reference model of the gate: one robot, no storage, no cryptography. It imports nothing from src.
// This part says what each event does.
import { gap, same, sameArgs } from './matching.ts';
import { Watcher } from './watcher.ts';

const MINUTE = 60_000;

export class Model extends Watcher {
  propose({ action, args }) {
    if (action === 'stop' || (action === 'drive' && args.speed === 0 && !args.lateral && !args.turn_rate)) {
      return this.stop();
    }
    const verdict = this.judge(action, args);
    if (typeof verdict === 'string') return verdict;
    if (verdict.rules.length === 0) return this.start(verdict);
    const isSame = (other) => other.action === action && sameArgs(other.args, verdict.args) && this.isAsAsked(other);
    if (!this.pending.some(isSame)) {
      const expires = Math.min(this.now + 10 * MINUTE, this.mission.token.expires);
      this.pending.push({ ...verdict, signed: [], expires, number: ++this.count });
    }
    return 'approval_needed';
  }

  start(verdict) {
    const { action, type, args, tally, rival, stream } = verdict;
    const lasts = action === 'drive' || action === 'wait' ? args.seconds * 1000 : (type.timeout ?? 10 * MINUTE);
    const deadline = this.now + lasts;
    if (stream) Object.assign(stream, { args, deadline });
    else {
      if (rival) this.end(rival, 'replaced');
      if (this.active) this.mission.actions++;
      if (tally && !tally.isStep) tally.spent++;
      const out = this.metresOutside();
      const leeway = tally && out > 0 ? Math.max(out, this.site.tolerance.position) : 0;
      this.running.push({ ...verdict, deadline, leeway, number: ++this.count });
    }
    this.sent.push({ action, args, number: stream?.number ?? this.count });
    return tally ? 'granted' : 'emergency';
  }

  end(action, outcome) {
    const { tally, type, args } = action;
    this.running = this.running.filter((other) => other !== action);
    const leavesDoubt = tally?.isStep || !(type.concurrent || ['drive', 'wait'].includes(action.action));
    if (outcome === 'unknown' && leavesDoubt) this.unsettled.push(action);
    if (tally?.isStep && ['failed', 'cancelled', 'replaced'].includes(outcome)) tally.spent++;
    if (outcome !== 'succeeded') return;
    for (const [key, value] of Object.entries(type.sets ?? {})) {
      if (this.robot.infers.includes(key)) this.inferred[key] = value[0] === '$' ? args[value.slice(1)] : value;
    }
    if (!tally?.isStep) return;
    tally.done = true;
    const { status, steps } = this.mission;
    if (status === 'active' && steps.includes(tally) && steps.every((step) => step.done)) this.endMission('completed');
  }

  interrupt(action, outcome) {
    if (!this.running.includes(action)) return;
    this.cut.push(action.number);
    this.end(action, outcome);
  }

  endAll(outcome) {
    for (const action of this.running) this.interrupt(action, outcome);
  }

  endMission(status) {
    this.mission.status = status;
    if (status !== 'expired') this.ended.add(this.mission.token.id);
    this.pending = this.pending.filter((request) => !request.tally);
    for (const action of this.running) if (action.tally) this.interrupt(action, 'halted');
  }

  stop(outcome = 'cancelled') {
    this.pending = [];
    this.endAll(outcome);
    return 'stop';
  }

  halt() {
    this.halted = true;
    this.stop('halted');
  }

  resume() {
    const was = this.halted;
    this.halted = false;
    return was;
  }

  outcome(number, outcome) {
    const action = this.running.find((other) => other.number === number);
    if (action && outcome === 'unknown') this.interrupt(action, outcome);
    else if (action) this.end(action, outcome);
  }

  settle(outcome) {
    const action = this.unsettled.shift();
    if (action) this.end(action, outcome);
    return action !== undefined;
  }

  restart(isCrash) {
    this.endAll(isCrash ? 'unknown' : 'halted');
    this.reported = { state: {}, at: 0 };
    this.lastPose = undefined;
    this.wasInside = false;
  }

  report(report) {
    this.reported = { state: { ...report }, at: this.now };
    for (const key in report) if (report[key] === null) delete this.reported.state[key];
    if (!report.pose) return;
    const step = this.lastPose ? gap({ ...this.lastPose, radius: 0 }, report.pose) : Infinity;
    if (this.mission && step < Infinity) this.mission.distance += step;
    this.lastPose = report.pose;
  }

  canEnforce({ steps, allow, actions }) {
    const isInferred = (key) => Object.values(actions).some(({ sets }) => sets?.[key]);
    return this.robot.infers.every((key) =>
      [...steps, ...allow].every((grant) => !grant.while?.[key] && (!grant.when?.[key] || isInferred(key))),
    );
  }

  activate(token) {
    const old = this.mission?.token.id === token.id ? this.mission : undefined;
    if (token.robot !== this.robot.name || this.now >= token.expires || this.ended.has(token.id)) return false;
    if (old ? token.version <= old.token.version : this.begun.has(token.id) || this.active) return false;
    if (!this.canEnforce(token)) return false;
    this.begun.add(token.id);
    const unclaimed = old ? [...old.steps, ...old.allow] : [];
    const meaning = ({ id, action, args, when, while: during }) => [id, action, args, when, during];
    const tallyOf = (isStep) => (grant) => {
      const index = unclaimed.findIndex((tally) => same(meaning(tally.grant), meaning(grant)));
      return Object.assign(index < 0 ? { isStep, done: false, spent: 0 } : unclaimed.splice(index, 1)[0], { grant });
    };
    const [steps, allow] = [token.steps.map(tallyOf(true)), token.allow.map(tallyOf(false))];
    const terms = ({ limits, stay_within, approvals, starts, steps, allow }, action) => {
      const risks = [...steps, ...allow].filter((grant) => grant.action === action && grant.risk);
      return [limits, stay_within, approvals, starts > this.now, risks.map(({ risk }) => risk)];
    };
    for (const running of this.running.filter(({ tally }) => tally)) {
      const isAsChecked = same(terms(old.token, running.action), terms(token, running.action));
      if (unclaimed.includes(running.tally) || !isAsChecked) this.interrupt(running, 'halted');
    }
    this.mission = { token, status: 'active', steps, allow, actions: old?.actions ?? 0, distance: old?.distance ?? 0 };
    if (!old) this.answers = [];
    this.pending = [];
    if (steps.length > 0 && steps.every((step) => step.done)) this.endMission('completed');
    return true;
  }

  revoke(id) {
    const { mission } = this;
    if (mission?.token.id === id && ['active', 'expired'].includes(mission.status)) this.endMission('revoked');
    this.ended.add(id);
  }

  close(id) {
    const { mission } = this;
    if (mission?.token.id === id && ['active', 'expired'].includes(mission.status)) this.endMission('closed');
  }

  answer(answer) {
    if (answer.mission !== this.active?.token.id) return;
    this.answers = [
      ...this.answers.filter(({ action, arg }) => action !== answer.action || arg !== answer.arg),
      answer,
    ];
  }

  /** Whether the robot is still as the approvers saw it. */
  isAsAsked({ state: { holding, pose } }) {
    const { state, site } = this;
    const area = pose && { ...pose, radius: 2 * site.tolerance.position };
    return holding === state.holding && (pose && state.pose ? gap(area, state.pose) === 0 : pose === state.pose);
  }

  /** Returns the decision, if this signature ends the wait. Both checks run again. */
  approve(number, person, verdict) {
    const request = this.pending.find((other) => other.number === number);
    if (!request?.rules.some((rule) => rule.of.includes(person))) return undefined;
    if (verdict === 'approve' && request.signed.includes(person)) return undefined;
    if (verdict === 'approve') request.signed.push(person);
    const isMet = (rule) => request.signed.filter((name) => rule.of.includes(name)).length >= rule.need;
    if (verdict === 'approve' && !request.rules.every(isMet)) return undefined;
    this.pending = this.pending.filter((other) => other !== request);
    if (verdict === 'reject') return 'approval_rejected';
    const again = this.judge(request.action, request.given, true);
    if (typeof again === 'string') return again;
    const isCovered = again.tally && sameArgs(again.args, request.args) && this.isAsAsked(request);
    return isCovered && again.rules.every(isMet) ? this.start(again) : 'approval_void';
  }
}
