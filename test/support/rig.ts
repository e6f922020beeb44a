import { readRecord } from '../../src/audit/chain.ts';
import { completeMission, parseMission } from '../../src/authoring/mission.ts';
import { parseSite } from '../../src/authoring/site.ts';
import { SetClock } from '../../src/gate/clock.ts';
import { Gate } from '../../src/gate/gate.ts';
import { signMission, signStatement } from '../../src/gate/statements.ts';
import { createSafety } from '../../src/safety/rules.ts';
import { generateKey } from '../../src/signing/keys.ts';
import { MemoryStore } from '../../src/store/memory.ts';

export const START = Date.UTC(2030, 0, 1);
export const MINUTE = 60_000;
export const ROBOT = 'bot';
const SEAL_KEY = Buffer.alloc(32, 7);
export const keys = { olga: generateKey(), ann: generateKey(), bob: generateKey(), cy: generateKey() };

const SITE = {
  name: 'ward',
  places: {
    dock: { x: 1, y: 1, radius: 0.5 },
    pharmacy: { x: 4, y: 3, radius: 0.5 },
    bed: { x: 12, y: 3, radius: 0.5 },
    far: { x: 20, y: 9, radius: 0.5 },
  },
  regions: {
    wing: {
      polygon: [
        [0, 0],
        [15, 0],
        [15, 6],
        [0, 6],
      ],
    },
  },
  objects: ['pills', 'syrup'],
  actions: {
    open_door: { args: { door: 'name' }, risk: 'high' },
    grip: { args: { force: { type: 'number', min: 0, max: 40, default: 10 } } },
    lamp: { args: { lit: 'boolean' } },
    ride: { args: { to: 'place' }, sets: { at: '$to' }, blind_for: '10s', timeout: '1m' },
  },
  approvals: { high: { need: 2, of: ['ann', 'bob', 'cy'] } },
  tolerance: { stale: '1d' },
};

export const act = (action, args = {}) => ({ action, args });
export const go = (to, more = {}) => act('navigate', { to, ...more });
export const ANYWHERE = go({ from: 'any' });
export const PICK = act('pick', { object: 'pills' });
export const CAMERA = act('sense', { sensor: 'camera' });
export const DOOR = act('open_door', { door: 'lab' });
export const times = (count, call) => Promise.all(Array.from({ length: count }, (_, index) => call(index)));
export const pose = (x, y = 3, more = {}) => ({ pose: { x, y, ...more } });

/** Lets promises and `setImmediate` run. */
export async function settle() {
  for (let turn = 0; turn < 3; turn++) await new Promise(setImmediate);
}

/** A store whose commits can be held back or failed. */
export class TestStore extends MemoryStore {
  commits = [];
  failures = 0;
  closed = 0;
  #held;

  hold() {
    this.#held = [];
  }

  async release() {
    const held = this.#held;
    this.#held = undefined;
    for (const go of held) go();
    await settle();
  }

  async commit(commit) {
    if (this.#held) await new Promise((go) => this.#held.push(go));
    if (this.failures > 0 && this.failures--) throw new Error('disk full');
    this.commits.push(commit);
    return super.commit(commit);
  }

  async close() {
    this.closed++;
  }
}

/** A real gate, with a set clock and a robot that only notes what it is told. */
export async function rig(mission, options = {}) {
  const { clock = new SetClock(START), store = new TestStore(), state = pose(4), abilities, rules, checkers } = options;
  const site = parseSite({ ...SITE, ...options.site });
  const calls = [];
  const sent = [];
  const driver = {
    abilities: { simulated: true, reports: 'any', limits: 'any', stops: true, ...abilities },
    start() {},
    send: (command) => void [calls.push(`send ${command.action}`), sent.push(command)],
    cancel: (id) => void calls.push(`cancel ${id}`),
    stop: () => void calls.push('stop'),
    close: () => void calls.push('close'),
    ...options.driver,
  };
  const safety = options.safety ?? createSafety(site, { rules, checkers });
  const gate = await Gate.open({
    id: 'gate-1',
    robot: ROBOT,
    site,
    safety,
    store,
    driver,
    clock,
    sealKey: SEAL_KEY,
    ...options.gate,
  });

  const it = {
    gate,
    site,
    clock,
    store,
    sent,
    driver,
    /** What the robot was told since this was last asked. */
    told: () => calls.splice(0),
    token(terms, { by = 'olga', change, ...signing } = {}) {
      const draft = parseMission({ name: 'task', robot: ROBOT, valid_for: '30m', ...terms }, site);
      const payload = completeMission(draft, { now: clock.wall(), issuer: keys[by].public.id, id: 'm', ...signing });
      return signMission({ ...payload, ...change }, keys[by]);
    },
    activate: (terms, signing) => gate.submit(it.token(terms, signing)),
    sign: (kind, body, by = 'olga', issued = clock.wall()) =>
      gate.submit(signStatement(kind, body, keys[by] ?? by, issued)),
    approve: (by, verdict = 'approve', request = gate.status().pending[0].request) =>
      it.sign('approval', { request, verdict }, by),
    resume: (issued) => it.sign('resumption', { robot: ROBOT, halt: gate.status().halt.id }, 'olga', issued),
    /** Proposes, and ends the action at once if it is allowed. */
    async does(action, outcome = 'succeeded') {
      const decision = await gate.propose(action);
      if (decision.decision === 'allow' && decision.id) gate.link.outcome(decision.id, outcome);
      return decision;
    },
    reason: async (action, outcome) => (await it.does(action, outcome)).reason,
    /** The durable records, read back from the store. */
    async log(kind) {
      await settle();
      const records = (await store.read(1, Infinity)).map((text) => readRecord(text, SEAL_KEY));
      return records.filter((record) => kind === undefined || record.kind === kind);
    },
    last: async (kind) => (await it.log(kind)).at(-1),
    alerts: () => gate.status().alerts.map(({ alert, subject }) => `${alert} ${subject}`),
    running: () => gate.status().running.map(({ action }) => action),
    /** Another owner of the same store, as after a crash. */
    async restart(changes = {}) {
      await settle();
      return rig(undefined, { ...options, store, clock: new SetClock(clock.wall()), ...changes });
    },
  };

  if (gate.status().trust.keys.length === 0) {
    for (const [name, key] of Object.entries(keys)) {
      const person = { name, roles: [name === 'olga' ? 'operator' : 'supervisor'], robots: [ROBOT] };
      await gate.trust({ change: 'add', person, key: key.public });
    }
  }
  gate.link.state(state);
  if (mission) {
    const { accepted, message } = await it.activate(mission);
    if (!accepted) throw new Error(message);
  }
  if (!options.store) it.told();
  return it;
}
