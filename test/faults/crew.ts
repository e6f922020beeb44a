// A planner, a robot, an operator and two approvers who keep a gate busy, and note all that it acknowledges or sends.
import { createPrivateKey, hash } from 'node:crypto';
import { signMission, signStatement } from '../../src/gate/statements.ts';
import { signingKeyOf } from '../../src/signing/keys.ts';

export const ROBOT = 'lathe';
export const SITE_FILE = 'test/faults/site.yaml';

/** The same in every process. The prefix is PKCS #8's for an Ed25519 seed. */
function keyOf(name) {
  const key = Buffer.from(`302e020100300506032b657004220420${hash('sha256', name)}`, 'hex');
  return signingKeyOf(createPrivateKey({ key, format: 'der', type: 'pkcs8' }));
}
const KEYS = { olga: keyOf('olga'), ann: keyOf('ann'), bob: keyOf('bob') };
export const PEOPLE = Object.entries(KEYS).map(([name, key]) => ({
  person: { name, roles: [name === 'olga' ? 'operator' : 'supervisor'], robots: [ROBOT] },
  key: key.public,
}));

const work = (job) => ({ action: 'work', args: { job } });

/** Each step's job has a name of its own, so that a second dispatch of it shows. */
function tokenOf({ actions, tolerance }, number, version, fields = {}) {
  const step = (id, after, risk) => ({ ...work(`${number}.${id}`), id, after, attempts: 1000, risk });
  const mission = {
    ...{ schema: 1, id: `${number}`, version, name: 'job', nonce: 'the-same-every-time', issuer: KEYS.olga.public.id },
    ...{ robot: ROBOT, issued: 0, starts: 0, expires: 10 ** 14, limits: {}, budget: {}, margin: 0, unenforced: [] },
    ...{ places: {}, regions: {}, actions: { work: actions.work }, approvals: {}, tolerance },
    steps: [step('a', [], 'low'), step('b', ['a'], 'high'), step('c', ['b'], 'low')],
    allow: [],
    ...fields,
  };
  return signMission(mission, KEYS.olga);
}

export class Crew {
  stops = 0;
  turns = 0;
  driver = {
    abilities: { simulated: false, reports: [], limits: 'any', stops: true },
    start() {},
    close() {},
    cancel() {},
    stop: () => void this.stops++,
    send: ({ id, args }) => this.note({ sent: id, job: args.job }),
  };

  constructor(note) {
    this.note = note;
  }

  /** A stop must reach the driver before the call returns. */
  stop() {
    const before = this.stops;
    if (this.gate.stop().decision !== 'allow' || this.stops === before)
      this.note({ fault: 'a stop did not get through' });
  }

  acknowledge({ accepted, record }, fields) {
    if (accepted) this.note({ record, fields });
    return accepted;
  }

  async say(kind, body, by = 'olga') {
    return this.acknowledge(await this.gate.submit(signStatement(kind, body, KEYS[by])), { kind, by });
  }

  async offer(number, version, fields) {
    const receipt = await this.gate.submit(tokenOf(this.gate.site, number, version, fields));
    return this.acknowledge(receipt, { kind: 'mission', mission: `${number}`, version });
  }

  async propose(job) {
    const { decision, reason, record } = await this.gate.propose(work(job));
    // `stopped` answers for an action whose record says that it was allowed.
    if (record !== null && reason !== 'stopped') this.note({ record, fields: { kind: 'decision', decision, reason } });
    return reason;
  }

  /** Tries what is spent: the latest tokens, and the steps that are done or in doubt. */
  async tryOldAuthority({ mission, unsettled }) {
    if (!mission) return;
    const number = Number(mission.id);
    for (const old of new Set([Math.max(1, number - 1), number])) await this.offer(old, 1);
    if (mission.version === 2) await this.offer(number, 2);
    if (mission.steps[0].status === 'done') await this.propose(`${number}.a`);
    for (const { args } of unsettled) await this.propose(args.job);
  }

  /** Does whatever comes next, from the gate's status alone. Returns how many missions have ended. */
  async turn() {
    const { gate } = this;
    const status = gate.status();
    const { mission, halt, unsettled, pending, running } = status;
    const number = Number(mission?.id ?? 0);
    if (status.trouble) return undefined;
    if (this.turns++ === 0 || unsettled.length > 0) await this.tryOldAuthority(status);
    if (halt?.rollback) this.note({ fault: `the gate took a crash for a rollback: ${halt.message}` });

    const step = mission?.steps.find((other) => other.status !== 'done');
    if (halt) await this.say('resumption', { robot: ROBOT, halt: halt.id });
    else if (this.turns % 23 === 5) this.acknowledge(await gate.halt(), { kind: 'halt' });
    else if (this.turns % 19 === 8) this.stop();
    else if (unsettled[0]) {
      await this.say('settlement', { robot: ROBOT, gate: status.gate, id: unsettled[0].id, outcome: 'succeeded' });
    } else if (mission?.status !== 'active') await this.offer(number + 1, 1);
    else if (running[0]) await this.finish(running[0].id);
    else if (pending[0]) {
      const by = pending[0].signed.includes('ann') ? 'bob' : 'ann';
      await this.say('approval', { request: pending[0].request, verdict: 'approve' }, by);
    } else if (step.id === 'b' && mission.version === 1) await this.offer(number, 2);
    else if (step.id === 'c' && number % 2 === 0) await this.say('revocation', { mission: mission.id });
    else await Promise.all([this.propose(`${number}.${step.id}`), this.propose('not-granted')]);
    return mission?.status === 'active' ? number - 1 : number;
  }

  async finish(id) {
    this.gate.link.outcome(id, 'succeeded');
    const { outcome } = await this.gate.outcome(id);
    if (outcome === 'succeeded') this.note({ succeeded: id });
  }

  /** Works until that many missions have ended. While the store fails, it pauses and sends stops. */
  async serve(gate, missions, pause) {
    this.gate = gate;
    for (let ended = await this.turn(); !(ended >= missions); ended = await this.turn()) {
      if (ended !== undefined) continue;
      this.stop();
      await pause();
    }
  }
}
