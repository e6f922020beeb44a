// Nearly valid histories: most events are what an honest planner, robot or operator would do next, a few are a little off.
import { OBJECTS, ROBOT, SITE, SUPERVISORS } from './setting.ts';

export class Dice {
  constructor(seed) {
    this.value = Math.imul(seed + 1, 0x9e3779b1) | 1;
    for (let turn = 0; turn < 4; turn++) this.next();
  }

  /** Marsaglia's xorshift. */
  next() {
    this.value ^= this.value << 13;
    this.value ^= this.value >>> 17;
    this.value ^= this.value << 5;
    return (this.value >>> 0) / 2 ** 32;
  }

  chance = (odds) => this.next() < odds;
  below = (count) => Math.floor(this.next() * count);
  pick = (items) => items[this.below(items.length)];
  some = (odds, fields) => (this.chance(odds) ? fields : {});
}

const PLACES = Object.keys(SITE.places);
const NEAR = ['dock', 'pharmacy', 'bed'];
const VALUES = {
  to: [...PLACES, ...NEAR, { x: 4.2, y: 3 }, { x: 4.6, y: 3 }, { x: 15, y: 6 }, { x: 15.1, y: 3 }, 'nowhere', 'wing'],
  via: [[], ['pharmacy'], ['dock', 'bed'], ['annex'], [{ x: 7, y: 5 }]],
  onto: PLACES,
  speed: [0.2, 0.5, 0.6, 0.61, 0.9, -0.3, -0.7, 0, '0.2'],
  lateral: [0, 0.1, 0.5],
  turn_rate: [0],
  seconds: [0.5, 0.3, 1, 2, 3, 11],
  object: [...OBJECTS, 'ghost'],
  force: [5, 8, 10, 20, 41],
  sensor: ['camera', 'lidar'],
  text: ['hello', 'goodbye'],
  door: ['front', 'back'],
};
const ARGS = {
  navigate: [
    { to: 'dock' },
    { to: 'bed' },
    { to: ['pharmacy', 'bed'] },
    { to: 'wing' },
    { to: ['annex', 'loft'] },
    { to: { not: 'lobby' } },
    { to: { from: ['operator'] } },
    { to: { from: 'any' } },
    { to: 'wing', via: 'lobby' },
    { to: NEAR, speed: { min: 0, max: 0.5 } },
  ],
  drive: [{ speed: { min: -1, max: 1 } }, { speed: { min: 0, max: 0.5 }, seconds: { min: 0, max: 2 } }, {}],
  pick: [
    { object: 'pills' },
    { object: ['linen', 'blade'] },
    { object: { not: ['pills'] } },
    { object: { from: ['supervisor', 'state'] } },
  ],
  place: [{ object: 'pills' }, { object: OBJECTS }, { object: 'linen', onto: ['bed', 'annex'] }],
  grip: [{}, { force: { min: 0, max: 20 } }, { force: [5, 8] }],
  sense: [{ sensor: 'camera' }, { sensor: ['camera', 'lidar'] }],
  speak: [{ text: { from: 'any' } }, { text: 'hello' }],
  wait: [{ seconds: { min: 0, max: 2 } }, { seconds: { min: 1 } }],
  open_door: [{ door: 'front' }, { door: { from: ['operator', 'supervisor'] } }],
};
const ACTIONS = [...Object.keys(ARGS), 'navigate', 'navigate', 'drive'];
const GUARDS = [
  { at: 'pharmacy' },
  { at: ['bed', 'lobby'] },
  { at: { not: 'pharmacy' } },
  { holding: 'none' },
  { holding: { not: 'none' } },
  { battery: { min: 0.3 } },
  { speed: { min: 0, max: 0.2 } },
];
/** The centre of each place, and points on either side of each tolerance and margin. */
const POSES = [
  ...[...NEAR, ...NEAR, 'annex', 'loft'].map((name) => SITE.places[name]).map(({ radius, ...centre }) => centre),
  ...[4.71, 4.93, 8, 14.87, 15.21, 15.43, 15.69, 16.1].map((x) => ({ x, y: 3 })),
];
const READINGS = {
  pose: POSES,
  battery: [0.9, 0.9, 0.2, 0.1, 0.1],
  speed: [0, 0, 0.24, 0.3, 0.64, 0.7],
  holding: ['none', 'pills'],
  object: ['pills', 'tray'],
  alarm: [false, false, true],
};
/** Each is 1 ms past a round number, so that no sum falls exactly on a deadline. */
const PAUSES = [101, 101, 301, 301, 601, 601, 1101, 2101, 5001, 20_001, 400_001];

function grant(dice) {
  const action = dice.pick(ACTIONS);
  return {
    action,
    args: dice.pick(ARGS[action]),
    ...dice.some(0.25, { when: dice.pick(GUARDS) }),
    ...dice.some(0.15, { while: dice.pick(GUARDS) }),
    ...dice.some(0.1, { risk: dice.pick(['low', 'medium', 'high']) }),
  };
}

function step(dice, index) {
  const after = index === 0 || dice.chance(0.3) ? [] : [`s${dice.chance(0.8) ? index - 1 : 0}`];
  return { ...grant(dice), id: `s${index}`, after, attempts: 1 + dice.below(3) };
}

function standing(dice, steps) {
  const ids = () => [...new Set([dice.pick(steps).id, dice.pick(steps).id])];
  return {
    ...grant(dice),
    ...dice.some(0.4, { max_uses: 1 + dice.below(2) }),
    ...(steps.length > 0 && { ...dice.some(0.2, { after: ids() }), ...dice.some(0.2, { until: ids() }) }),
  };
}

const bounds = (dice) => ({
  limits: { ...dice.some(0.6, { speed: 0.6 }), ...dice.some(0.2, { force: 8 }), ...dice.some(0.1, { seconds: 0.3 }) },
  budget: { ...dice.some(0.2, { actions: 1 + dice.below(4) }), ...dice.some(0.15, { distance: 9.95 }) },
});

function token(dice, now, fields) {
  const used = [...fields.steps, ...fields.allow].map(({ action }) => [action, SITE.actions[action]]);
  const { places, regions, objects, tolerance } = SITE;
  return {
    schema: 1,
    name: 'generated',
    margin: 0.5,
    unenforced: [],
    ...{ places, regions, objects, tolerance },
    ...fields,
    actions: Object.fromEntries(used),
    nonce: `nonce-${dice.below(2 ** 31)}`.padEnd(16, '-'),
    robot: dice.chance(0.02) ? 'another' : ROBOT,
    issued: now,
    starts: dice.chance(0.04) ? now + 1000 : now,
    expires: now + dice.pick([3000, 20_000, 600_000, 600_000]),
  };
}

function newMission(dice, now, id) {
  const steps = Array.from({ length: dice.below(4) }, (_, index) => step(dice, index));
  return token(dice, now, {
    id,
    version: 1,
    steps,
    allow: Array.from({ length: 1 + dice.below(3) }, () => standing(dice, steps)),
    ...bounds(dice),
    ...dice.some(0.5, { stay_within: dice.pick([['wing'], ['wing'], ['wing', 'loft'], ['lobby', 'bed']]) }),
    approvals: dice.pick([
      {},
      SITE.approvals,
      { medium: { need: 1, of: ['ann', 'bob'] }, high: { need: 1, of: ['cyd'] } },
    ]),
  });
}

function update(dice, now, old) {
  const steps = old.steps.map((kept, index) => (dice.chance(0.15) ? step(dice, index) : kept));
  const allow = old.allow.filter(() => dice.chance(0.8));
  if (dice.chance(0.4)) allow.splice(dice.below(allow.length + 1), 0, standing(dice, steps));
  const version = dice.chance(0.9) ? old.version + 1 : old.version;
  return token(dice, now, { ...old, steps, allow, version, ...dice.some(0.2, bounds(dice)) });
}

function valueFor(dice, model, name, constraint) {
  if (constraint.from && dice.chance(0.7)) {
    return model.answers.findLast(({ arg }) => arg === name)?.value ?? model.state[name] ?? dice.pick(VALUES[name]);
  }
  if (constraint.min !== undefined) {
    const inside = VALUES[name].filter((value) => value >= constraint.min && value <= (constraint.max ?? Infinity));
    return dice.pick(inside);
  }
  const value = dice.pick([constraint].flat());
  return name === 'via' || typeof value === 'object' || value in SITE.regions ? dice.pick(VALUES[name]) : value;
}

function proposal(dice, model) {
  const { mission, running, pending } = model;
  const tallies = mission ? [...mission.steps, ...mission.allow] : [];
  const usable = tallies.filter((tally) => (tally.isStep ? model.isOpen(tally) : model.isGood(tally)));
  const again = dice.pick([...running, ...pending]);
  if (again && dice.chance(again.action === 'drive' ? 0.5 : 0.15)) {
    return { action: again.action, args: { ...again.given, ...dice.some(0.2, { speed: dice.pick(VALUES.speed) }) } };
  }
  if (dice.chance(model.state.battery < 0.15 ? 0.3 : 0.02)) return { action: 'navigate', args: { to: 'dock' } };
  if (dice.chance(0.01)) return { action: 'dance', args: {} };
  const chosen = dice.pick(dice.chance(0.8) ? usable : tallies)?.grant;
  const { action, args: constraints } = chosen && dice.chance(0.95) ? chosen : grant(dice);
  const args = {};
  for (const [name, type] of Object.entries(SITE.actions[action].args)) {
    const isNeeded = !type.optional && type.default === undefined;
    if (dice.chance(isNeeded ? 0.01 : 0.3)) continue;
    if (name in constraints && dice.chance(0.9)) args[name] = valueFor(dice, model, name, constraints[name]);
    else if (isNeeded || dice.chance(0.2)) args[name] = dice.pick(VALUES[name]);
  }
  return { action, args };
}

function reading(dice, model) {
  const key = dice.pick(
    ['pose', 'pose', 'pose', ...Object.keys(READINGS)].filter((k) => !model.robot.infers.includes(k)),
  );
  const goal = SITE.places[model.running.find(({ action }) => action === 'navigate')?.args.to];
  if (goal && dice.chance(0.3)) return { pose: { x: goal.x, y: goal.y, ...(goal.frame && { frame: goal.frame }) } };
  return { [key]: dice.chance(0.04) ? null : dice.pick(READINGS[key]) };
}

function answer(dice, model) {
  const { token } = model.mission;
  const open = [...token.steps, ...token.allow].flatMap(({ action, args }) =>
    Object.keys(args).flatMap((arg) => (Array.isArray(args[arg].from) ? [{ action, arg }] : [])),
  );
  if (open.length === 0) return undefined;
  const { action, arg } = dice.pick(open);
  const value = dice.pick(VALUES[arg].slice(0, 3));
  const [mission, expires] = [dice.chance(0.95) ? token.id : 'other', model.now + dice.pick([1000, 60_000])];
  return { answer: { mission, action, arg, value, expires }, by: dice.pick(['olga', 'ann']) };
}

export function robotOf(dice) {
  return {
    name: ROBOT,
    infers: dice.chance(0.4) ? ['holding'] : [],
    untilArrival: dice.chance(0.3),
    ceilings: dice.pick([{}, {}, { speed: 0.5 }, { speed: 1 }]),
  };
}

export function opening(dice, model) {
  const state = { pose: dice.pick(POSES.slice(0, 3)), battery: 0.9, speed: 0, alarm: false };
  if (!model.robot.infers.includes('holding')) state.holding = 'none';
  let token = newMission(dice, model.now, 'm0');
  while (!model.canEnforce(token) && dice.chance(0.9)) token = newMission(dice, model.now, 'm0');
  return dice.chance(0.97) ? [{ state }, { token }] : [{ state }];
}

/** Looks at the model, never at the gate, to see what would make sense now. */
export function nextEvent(dice, model, history) {
  const { mission, running, pending, now } = model;
  const tokens = history.filter((event) => event.token);
  if (model.halted && dice.chance(0.6)) return { resume: true };
  if (model.unsettled.length > 0 && dice.chance(0.6)) return { settle: dice.pick(['succeeded', 'failed']) };
  if (!model.state.pose && dice.chance(0.6)) return { state: {} };
  if (pending.length > 0 && dice.chance(0.55)) {
    const by = dice.chance(0.93) ? dice.pick(SUPERVISORS) : 'olga';
    return { approve: dice.below(pending.length), by, verdict: dice.chance(0.93) ? 'approve' : 'reject' };
  }
  if (running.length > 0 && dice.chance(0.3)) {
    const outcome = dice.chance(0.7) ? 'succeeded' : dice.pick(['failed', 'failed', 'failed', 'halted', 'unknown']);
    return { outcome, of: dice.below(running.length) };
  }
  if (dice.chance(mission?.status === 'active' ? 0.025 : 0.3)) {
    if (mission && dice.chance(0.2)) return dice.pick(tokens);
    if (mission && dice.chance(mission.status === 'active' ? 0.9 : 0.4)) {
      return { token: update(dice, now, dice.chance(0.9) ? mission.token : dice.pick(tokens).token) };
    }
    return { token: newMission(dice, now, `m${tokens.length}`) };
  }
  const roll = dice.below(200) - (running.length > 0 ? 0 : 45);
  if (roll >= 160) return { state: reading(dice, model) };
  if (roll >= 130) return { advance: dice.pick(PAUSES) };
  if (roll >= 112) return { state: reading(dice, model) };
  if (roll >= 108) return { propose: { action: 'stop', args: {} } };
  if (roll >= 106) return { halt: true };
  if (roll >= 103) return { restart: dice.pick(['close', 'crash']) };
  if (roll >= 102) return { revoke: `m${dice.below(tokens.length + 1)}` };
  if (roll >= 101) return { close: mission?.token.id ?? 'm0' };
  if (roll >= 99) return { outcome: dice.pick(['succeeded', 'failed']), of: 'ended' };
  return (roll >= 79 && mission && answer(dice, model)) || { propose: proposal(dice, model) };
}
