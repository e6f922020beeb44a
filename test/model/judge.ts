// The model's first part: what it knows, and whether an action may start.
import {
  endOfDrive,
  fillIn,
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

export class Judge {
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
}
