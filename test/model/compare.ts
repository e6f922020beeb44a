// Plays one history through the model and through a real gate, and compares them after every event.
import { SetClock } from '../../src/gate/clock.ts';
import { Gate } from '../../src/gate/gate.ts';
import { signMission, signStatement } from '../../src/gate/statements.ts';
import { MISSION_REASONS } from '../../src/mission/violation.ts';
import { generateKey } from '../../src/signing/keys.ts';
import { MemoryStore } from '../../src/store/memory.ts';
import { Dice, nextEvent, opening, robotOf } from './generate.ts';
import { Model } from './model.ts';
import { isUnsafe, ROBOT, SITE, START, SUPERVISORS } from './setting.ts';

const KEYS = Object.fromEntries(['olga', ...SUPERVISORS].map((name) => [name, generateKey()]));
const roleOf = (name) => (name === 'olga' ? 'operator' : 'supervisor');
const REPORTS = ['pose', 'battery', 'speed', 'holding', 'object', 'alarm'];
const SEAL_KEY = Buffer.alloc(32, 7);

/** The model does not say which of the mission's rules an action breaks. */
const kindOf = (reason) => (MISSION_REASONS.includes(reason) ? 'not_granted' : reason);
const wordsOf = ({ action, args }) => `${action} ${JSON.stringify(Object.entries(args).sort())}`;
const gateId = ({ id }) => id;

function differ(what, model, gate) {
  const isSame = model === gate || (model?.length === gate?.length && model?.every?.((item, at) => item === gate[at]));
  return isSame ? undefined : { what, model, gate };
}

class Pair {
  store = new MemoryStore();
  clock = new SetClock(START);
  /** What the robot would report if asked now. */
  truth = {};
  /** The gate's id of each action, by the model's number. */
  ids = new Map();
  trusted = new Set();
  sent = [];
  told = [];

  constructor(robot, Reference, seen) {
    this.model = new Reference(SITE, { ...robot, isUnsafe }, START);
    this.seen = seen;
  }

  async open() {
    const { infers, untilArrival, ceilings } = this.model.robot;
    // After a crash the old gate lives on in this process, cut off from the clock and the robot.
    const life = { isOver: false };
    const live = (call) => (argument) => (life.isOver ? undefined : call(argument));
    const { clock, store } = this;
    const check = ({ action, args }, state) =>
      isUnsafe(action, args, state) ? { rule: 'test', message: 'Unsafe.' } : undefined;
    this.life = life;
    this.gate = await Gate.open({
      id: 'model',
      robot: ROBOT,
      site: SITE,
      sealKey: SEAL_KEY,
      store,
      clock: {
        wall: () => clock.wall(),
        steady: () => clock.steady(),
        after: (delay, call) => clock.after(delay, live(call)),
      },
      safety: { rules: ['test'], ceilings: () => ceilings, check, watch: check },
      driver: {
        abilities: {
          simulated: false,
          reports: REPORTS.filter((key) => !infers.includes(key)),
          limits: 'any',
          stops: true,
          untilArrival: untilArrival ? ['navigate'] : [],
        },
        start() {},
        close() {},
        send: (command) => void this.sent.push(command),
        cancel: live((id) => void this.told.push({ id, after: this.sent.length })),
        stop: live(() => void this.told.push({ after: this.sent.length })),
      },
    });
  }

  async keyOf(name) {
    const key = KEYS[name];
    if (this.trusted.has(name)) return key;
    this.trusted.add(name);
    await this.gate.trust({ change: 'add', person: { name, roles: [roleOf(name)], robots: [ROBOT] }, key: key.public });
    return key;
  }

  async say(kind, body, by = 'olga') {
    return this.gate.submit(signStatement(kind, body, await this.keyOf(by), this.clock.wall()));
  }

  /** Returns what the model and the gate each answered. */
  async play(event) {
    const { model, gate } = this;
    if (event.propose) return [model.propose(event.propose), this.note(await gate.propose(event.propose))];
    if (event.token) {
      const key = await this.keyOf('olga');
      const receipt = await gate.submit(signMission({ ...event.token, issuer: key.public.id }, key));
      this.seen?.(`token: ${receipt.reason}`);
      return [model.activate(event.token), receipt.accepted];
    }
    if (event.approve !== undefined) {
      const [mine, theirs] = [model.pending[event.approve], this.status.pending[event.approve]];
      if (!mine) return [];
      const { decided } = await this.say('approval', { request: theirs.request, verdict: event.verdict }, event.by);
      if (decided) this.seen?.(`approval: ${decided.decision}`);
      return [model.approve(mine.number, event.by, event.verdict), decided && this.note(decided)];
    }
    if (event.resume) {
      const receipt = await this.say('resumption', { robot: ROBOT, halt: this.status.halt?.id ?? 'none' });
      return [model.resume(), receipt.accepted];
    }
    if (event.settle) {
      const id = this.ids.get(model.unsettled[0]?.number) ?? 1;
      const receipt = await this.say('settlement', { robot: ROBOT, gate: 'model', id, outcome: event.settle });
      return [model.settle(event.settle), receipt.accepted];
    }
    await this.happen(event);
    return [];
  }

  async happen(event) {
    const { model, gate } = this;
    if (event.state) {
      Object.assign(this.truth, event.state);
      model.report(this.truth);
      gate.link.state(this.truth);
    } else if (event.advance) {
      model.now += event.advance;
      this.clock.advance(event.advance);
      this.toldByTimer = this.told.length;
    } else if (event.outcome) {
      const isOver = (number) => !model.running.some((action) => action.number === number);
      const number = event.of === 'ended' ? [...this.ids.keys()].findLast(isOver) : model.running[event.of]?.number;
      if (number === undefined) return;
      model.outcome(number, event.outcome);
      gate.link.outcome(this.ids.get(number), event.outcome);
    } else if (event.halt) {
      model.halt();
      await gate.halt();
    } else if (event.revoke) {
      model.revoke(event.revoke);
      await this.say('revocation', { mission: event.revoke });
    } else if (event.close) {
      model.close(event.close);
      await this.say('closure', { robot: ROBOT, mission: event.close });
    } else if (event.answer) {
      model.answer({ ...event.answer, role: roleOf(event.by) });
      await this.say('answer', { ...event.answer, robot: ROBOT }, event.by);
    } else {
      model.restart(event.restart === 'crash');
      await (event.restart === 'close' ? gate.close() : gate.checkpoint());
      this.life.isOver = true;
      await this.open();
    }
  }

  note({ decision, reason }) {
    this.seen?.(`${decision}: ${reason}`);
    return kindOf(reason);
  }

  /** Returns how the two differ after the event, if they do. */
  async step(event) {
    const { model } = this;
    [model.sent, model.cut, this.sent, this.told] = [[], [], [], []];
    const [expected, actual] = await this.play(event);
    // The gate's next look at what runs is due within 20 ms. An empty report brings it forward.
    if (!event.state) this.gate.link.state({});
    this.status = this.gate.status();
    const meterError = this.takeMeter(event);
    model.watch();
    for (const [index, { number }] of model.sent.entries()) {
      if (!this.ids.has(number)) this.ids.set(number, this.sent[index]?.id);
    }
    const idOf = ({ number }) => this.ids.get(number);
    const told = this.told.slice(0, event.advance ? this.toldByTimer : undefined);
    const wasEnded = (id) =>
      told.some((call) => (call.id ?? id) === id && this.sent.findLastIndex((sent) => sent.id === id) < call.after);
    const { mission, running, unsettled, pending, halt } = this.status;
    if (mission) this.seen?.(`mission: ${mission.status}`);
    if (model.cut.length > 0) this.seen?.(`ended by: ${Object.keys(event)[0]}`);
    const triesLeft = ({ done, spent, grant }) => (done ? 'done' : Math.max(0, grant.attempts - spent));
    const shownTries = ({ status, tries_left }) => (status === 'done' ? 'done' : tries_left);
    return (
      differ('answer', expected, actual) ??
      differ('sent', model.sent.map(wordsOf), this.sent.map(wordsOf)) ??
      differ('ids sent', model.sent.map(idOf), this.sent.map(gateId)) ??
      differ('running', model.running.map(idOf), running.map(gateId)) ??
      differ(
        'left running on the robot',
        [],
        model.cut.filter((number) => !wasEnded(this.ids.get(number))),
      ) ??
      differ('stopped for no reason', [], model.running.map(idOf).filter(wasEnded)) ??
      differ('unsettled', model.unsettled.map(idOf), unsettled.map(gateId)) ??
      differ(
        'pending',
        model.pending.map(wordsOf),
        pending.map(({ request }) => wordsOf(request)),
      ) ??
      differ('halted', model.halted, Boolean(halt)) ??
      differ('status', model.mission?.status, mission?.status) ??
      differ('actions used', model.mission?.actions, mission?.used.actions) ??
      differ('error of the meter', 0, meterError) ??
      differ('steps', model.mission?.steps.map(triesLeft), mission?.steps.map(shownTries))
    );
  }

  /** The meter filters noise, and a restart may lose 5 m of it. So its reading is bounded, and then given to the model. */
  takeMeter(event) {
    const { mission } = this.model;
    if (this.status.mission?.status !== 'active' || !mission) return 0;
    const error = this.status.mission.used.distance - mission.distance;
    mission.distance = this.status.mission.used.distance;
    const slack = event.restart ? 5 : event.state ? 2.4 : 0;
    return event.token || Math.abs(error) <= slack + 0.01 ? 0 : error;
  }
}

async function run(robot, eventAt, { Reference = Model, seen }) {
  const pair = new Pair(robot, Reference, seen);
  await pair.open();
  pair.status = pair.gate.status();
  const history = [];
  for (let event = eventAt(pair.model, history); event; event = eventAt(pair.model, history)) {
    history.push(event);
    const difference = await pair.step(event);
    if (difference) return { ...difference, robot, history };
  }
  return undefined;
}

/** Plays the history of this seed. Returns the first difference, if there is one. */
export function compare(seed, options = {}) {
  const dice = new Dice(seed);
  // Most are short, so that a million can be run. One in ten goes deep.
  const length = dice.chance(0.1) ? 50 : 10;
  let first = null;
  const eventAt = (model, history) => {
    first ??= opening(dice, model);
    return history.length < length ? (first[history.length] ?? nextEvent(dice, model, history)) : undefined;
  };
  return run(robotOf(dice), eventAt, options);
}

/** Drops each event that the difference does not need, and writes out the rest. */
export async function explain(difference) {
  let least = difference;
  for (let index = least.history.length - 2; index >= 0; index--) {
    const events = least.history.toSpliced(index, 1);
    const shorter = await run(least.robot, (_, history) => events[history.length], {});
    if (shorter?.what === difference.what) least = shorter;
  }
  const { what, model, gate, robot, history } = least;
  const hidden = ['places', 'regions', 'objects', 'tolerance', 'schema', 'nonce', 'unenforced', 'issued', 'name'];
  const brief = (key, value) => {
    if (hidden.includes(key) || (key === 'actions' && typeof value === 'object')) return undefined;
    return value >= START ? value - START : value;
  };
  const lines = [robot, ...history].map((line) => `  ${JSON.stringify(line, brief).replaceAll('"', '')}`);
  return [`${what}: the model has ${JSON.stringify(model)}, the gate ${JSON.stringify(gate)}`, ...lines].join('\n');
}
