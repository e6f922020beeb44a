// The reference model of the gate: one robot, no storage, no cryptography. It imports nothing from src.
import {
  endOfDrive,
  fillIn,
  gap,
  gapTo,
  guardsHold,
  isWellTyped,
  same,
  sameArgs,
  satisfies,
  targetsOf,
  withinLimits,
} from './matching.ts';

const RISKS = ['low', 'medium', 'high'];
const MINUTE = 60_000;

export class Model {
  /** The robot reports all that it knows each time. */
  reported = { state: {}, at: 0 };
  inferred = {};
  lastPose = undefined;
  wasInside = false;
  /** The latest mission: its token, status, and a tally for each grant. */
  mission = undefined;
  begun = new Set();
  ended = new Set();
  answers = [];
  running = [];
  pending = [];
  unsettled = [];
  halted = false;
  count = 0;
  /** What the driver must be sent, and which actions it must be told to end. */
  sent = [];
  cut = [];

  constructor(site, robot, now) {
    Object.assign(this, { site, robot, now });
  }

  get active() {
    return this.mission?.status === 'active' ? this.mission : undefined;
  }

  get state() {
    const isFresh = this.now - this.reported.at <= this.site.tolerance.stale;
    return isFresh ? { ...this.inferred, ...this.reported.state } : { ...this.inferred };
  }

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

  /** A reason not to start the action, or all that is needed to start it. */
  judge(action, given, isApproved = false) {
    if (this.halted) return 'halted';
    const { active, state, site, robot } = this;
    const type = site.actions[action];
    if (!type || !isWellTyped(site, type, given)) return this.unsettled.length > 0 ? 'unsettled' : 'not_granted';
    const framed = (place) =>
      place?.x !== undefined && state.pose?.frame ? { ...place, frame: state.pose.frame } : place;
    const placed = Object.entries(given).map(([name, value]) => [name, value.map?.(framed) ?? framed(value)]);
    const under = (limits) => {
      const args = fillIn(type, Object.fromEntries(placed), limits, robot.ceilings);
      return { action, type, given, state, args };
    };
    const rival = type.concurrent ? undefined : this.running.find((other) => !other.type.concurrent);
    const request = under(active?.token.actions[action] ? active.token.limits : {});
    const match = (active && this.missionGrant(request, rival)) || this.emergencyGrant(under({}));
    const { args } = match ?? request;
    const isTwin = (other) => other.action === action && action !== 'drive' && sameArgs(other.args, args);
    if (!isApproved && this.running.some(isTwin)) return 'already_running';
    if (this.unsettled.length > 0 && (!match || match.tally)) return 'unsettled';
    if (!match) return 'not_granted';
    if (robot.isUnsafe(action, args, state)) return 'unsafe';
    if (rival && !(type.motion && rival.type.motion)) return 'busy';

    const risk = RISKS[Math.max(RISKS.indexOf(type.risk ?? 'low'), RISKS.indexOf(match.grant.risk ?? 'low'))];
    const rules = [site.approvals[risk], match.tally && active.token.approvals[risk]].filter(Boolean);
    return { ...match, rules, rival, stream: action === 'drive' && rival?.tally === match.tally ? rival : undefined };
  }

  missionGrant(request, rival) {
    const { token, steps, allow, actions } = this.mission;
    if (this.now < token.starts || !withinLimits(token.limits, request.args)) return undefined;
    if (!this.staysWithin(request) || (request.type.motion && !this.hasDistanceLeft())) return undefined;
    const replaced = request.type.motion ? rival : undefined;
    const isUsable = (tally) => {
      if (request.action === 'drive' && tally === replaced?.tally) return true;
      if (actions >= (token.budget.actions ?? Infinity)) return false;
      return tally.isStep ? this.isOpen(tally, replaced) : this.isGood(tally);
    };
    const tally = [...steps, ...allow].find((one) => isUsable(one) && this.matches(token, one.grant, request));
    return tally && { ...request, tally, grant: tally.grant };
  }

  emergencyGrant(request) {
    const grant = this.site.emergency.find((other) => this.matches(this.site, other, request));
    return grant && { ...request, grant };
  }

  areDone(ids) {
    return ids.every((id) => this.mission.steps.find((step) => step.grant.id === id).done);
  }

  /** To replace a step's motion is to cancel it, which spends a try. */
  isOpen(step, replaced) {
    const holder = [...this.running, ...this.unsettled].find((other) => other.tally === step);
    const tries = step.grant.attempts - step.spent - (holder ? 1 : 0);
    return !step.done && (!holder || holder === replaced) && tries > 0 && this.areDone(step.grant.after);
  }

  isGood({ grant: { max_uses = Infinity, after = [], until }, spent }) {
    return spent < max_uses && this.areDone(after) && !(until && this.areDone(until));
  }

  matches(words, grant, { action, type, given, args, state }) {
    if (grant.action !== action) return false;
    const isSatisfied = ([name, constraint]) =>
      name in args &&
      satisfies(words, type.args[name].type, constraint, args[name], state, (sources) =>
        this.isVouched(sources, action, name, args[name]),
      );
    const isExcused = (name) =>
      name in grant.args || name in (words.limits ?? {}) || same(given[name], type.args[name].default);
    return (
      Object.entries(grant.args).every(isSatisfied) &&
      Object.keys(given).every(isExcused) &&
      guardsHold(words, grant.when, state) &&
      guardsHold(words, grant.while, state)
    );
  }

  isVouched(sources, action, arg, value) {
    if (sources.includes('state') && same(this.state[arg], value)) return true;
    return this.answers.some(
      (answer) =>
        sources.includes(answer.role) &&
        same([answer.mission, answer.action, answer.arg, answer.value], [this.mission.token.id, action, arg, value]) &&
        this.now < answer.expires,
    );
  }

  staysWithin({ action, type, args, state }) {
    const { token } = this.mission;
    if (!token.stay_within) return true;
    if (!state.pose) return false;
    const outside = (point) => gapTo(token, token.stay_within, point);
    if (targetsOf(token, type, args, state).some((target) => outside(target) > 0)) return false;
    const out = outside(state.pose);
    if (out > token.tolerance.position + token.margin) return false;
    if (action !== 'drive') return out <= token.tolerance.position || type.motion === true;
    const after = outside(endOfDrive(state.pose, args));
    return after === 0 || after < out;
  }

  hasDistanceLeft() {
    const { token, distance } = this.mission;
    return token.budget.distance === undefined || (this.state.pose !== undefined && distance < token.budget.distance);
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

  metresOutside() {
    const token = this.active?.token;
    const { pose } = this.state;
    return token?.stay_within && pose ? gapTo(token, token.stay_within, pose) : 0;
  }

  /** Runs after every event: time, arrival, and the authority of what runs. */
  watch() {
    const expires = this.active?.token.expires ?? Infinity;
    for (const action of this.running) {
      if (action.deadline > Math.min(this.now, action.tally ? expires : Infinity)) continue;
      if (action.action === 'wait') this.end(action, 'succeeded');
      else this.interrupt(action, action.action === 'drive' ? 'succeeded' : 'unknown');
    }
    if (this.active && this.now >= expires) this.endMission('expired');
    this.pending = this.pending.filter((request) => this.now < request.expires);
    const faulty = this.running.filter((action) => this.isInBreach(action) || this.hasSped(action));
    const hasLeft = this.hasLeftRegion();
    for (const action of this.running) {
      if (faulty.includes(action)) this.interrupt(action, 'halted');
      else if (this.hasArrived(action)) this.end(action, 'succeeded');
    }
    if (hasLeft) this.stop('halted');
  }

  /** Leaving is a stop, even for a robot at rest, unless it is on its way back or under an emergency grant. */
  hasLeftRegion() {
    const { wasInside } = this;
    const isBound = this.active?.token.stay_within && this.running.every(({ tally, leeway }) => tally && !leeway);
    const out = this.metresOutside();
    const isOut = out > this.site.tolerance.position;
    if (!isBound || isOut) this.wasInside = false;
    else if (this.state.pose && out === 0) this.wasInside = true;
    return isBound && wasInside && isOut;
  }

  hasArrived(running) {
    const { action, args } = running;
    const { state, site, robot } = this;
    if (action !== 'navigate' || !robot.untilArrival) return false;
    const goal = site.places[args.to] ?? { ...args.to, radius: site.tolerance.position };
    const isThere = state.pose !== undefined && gap(goal, state.pose) < 1e-9;
    running.wasAway ||= !isThere;
    return isThere && (state.speed ?? 0) <= site.tolerance.speed && (args.via.length === 0 || running.wasAway);
  }

  isInBreach(running) {
    const { action, args, type, grant, tally } = running;
    const { state } = this;
    const words = tally ? this.mission.token : this.site;
    running.known = { ...running.known, ...state };
    const isLost = (key) => key in running.known && !(key in state);
    running.back = this.metresOutside() === 0 && state.pose ? (running.back ?? state.pose) : undefined;
    if (running.back && gap({ ...running.back, radius: 2 * words.tolerance.position }, state.pose) > 0)
      running.leeway = 0;
    return (
      this.robot.isUnsafe(action, args, state) ||
      !guardsHold(words, grant.while, state) ||
      (words.stay_within && (!state.pose || this.metresOutside() > running.leeway + words.tolerance.position + 1e-9)) ||
      (type.motion && ((tally && !this.hasDistanceLeft()) || isLost('pose'))) ||
      (isLost('speed') && this.speedLimit(running) < Infinity)
    );
  }

  speedLimit({ type, grant, tally }) {
    const limits = [this.mission?.token.limits.speed, grant.args.speed?.max];
    return type.motion && tally ? Math.min(...limits.map((limit) => limit ?? Infinity)) : Infinity;
  }

  /** Too high a measured speed may be noise, until it has lasted `tolerance.for` or for well over a metre. */
  hasSped(running) {
    const { speed, pose } = this.state;
    const { tolerance } = this.site;
    const isFast = speed > this.speedLimit(running) + tolerance.speed;
    running.fast = isFast ? (running.fast ?? { since: this.now, pose }) : undefined;
    if (!isFast) return false;
    const { since, pose: from } = running.fast;
    const reach = 1 + 2 * tolerance.position;
    return this.now - since >= tolerance.for || (from && pose && gap({ ...from, radius: reach }, pose) > 0);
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
