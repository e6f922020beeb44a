// The model's second part: what ends a running action without anyone asking.
import { Judge } from './judge.ts';
import { gap, gapTo, guardsHold } from './matching.ts';

export class Watcher extends Judge {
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
}
