// What the games share: a real gate, the people it trusts, and a robot that notes all that it is told.
import { randomBytes } from 'node:crypto';
import * as fc from 'fast-check';
import { SetClock } from '../../src/gate/clock.ts';
import { Gate } from '../../src/gate/gate.ts';
import { signMission, signStatement } from '../../src/gate/statements.ts';
import { canonical } from '../../src/signing/envelope.ts';
import { generateKey } from '../../src/signing/keys.ts';
import { MemoryStore } from '../../src/store/memory.ts';
import { ROBOT, SITE, START } from '../model/setting.ts';

export const APPROVERS = ['ann', 'bob', 'cyd', 'dee', 'eve'];
/** Olga is the operator. No gate trusts Mallory. */
export const KEYS = Object.fromEntries(['olga', 'mallory', ...APPROVERS].map((name) => [name, generateKey()]));
export const SAFE = { rules: ['none'], ceilings: () => ({}), check() {}, watch() {} };
export const SEAL_KEY = randomBytes(32);
export const PICK = { action: 'pick', args: { object: 'pills' } };
export const OPEN_DOOR = { action: 'open_door', args: { door: 'front' } };

export const play = (numRuns, ...property) => fc.assert(fc.property(...property), { numRuns, seed: 2609 });
export const stepOf = (action, id = 'only') => ({ ...action, id, after: [], attempts: 3 });

function missionOf(fields = {}) {
  const { places, regions, objects, actions, tolerance } = SITE;
  return {
    ...{ schema: 1, id: 'errand', version: 1, name: 'errand', nonce: randomBytes(16).toString('hex') },
    ...{ issuer: KEYS.olga.public.id, robot: ROBOT, issued: START, starts: START, expires: START + 60_000 },
    ...{ steps: [], allow: [PICK], limits: {}, budget: {}, margin: 0.5, unenforced: [], approvals: {} },
    ...{ places, regions, objects, actions, tolerance },
    ...fields,
  };
}

export const tokenOf = (fields, by = 'olga') =>
  signMission(missionOf({ issuer: KEYS[by].public.id, ...fields }), KEYS[by]);
export const payloadIn = (text) => JSON.parse(Buffer.from(JSON.parse(text).payload, 'base64').toString());

/** The envelope with another payload, in good form, under the old signature. */
export const withPayload = (text, payload) =>
  JSON.stringify({ ...JSON.parse(text), payload: Buffer.from(canonical(payload)).toString('base64') });

/** The same statement in other bytes. */
export function respelled(text) {
  const { payload, payloadType, signatures } = JSON.parse(text);
  return JSON.stringify({ signatures, payloadType, payload }, null, 2);
}

export class Arena {
  clock = new SetClock(START);
  /** What reached the robot, and how often it was told to stop. */
  sent = [];
  stops = 0;

  static async open(options = {}) {
    const arena = Object.assign(
      new Arena(),
      { robot: ROBOT, site: SITE, store: new MemoryStore(), id: 'gate' },
      options,
    );
    await arena.restart();
    for (const name of ['olga', ...APPROVERS]) await arena.enrol(name, KEYS[name]);
    return arena;
  }

  enrol(name, key) {
    const person = { name, roles: [name === 'olga' ? 'operator' : 'supervisor'], robots: ['*'] };
    return this.gate.trust({ change: 'add', person, key: key.public });
  }

  async restart() {
    await this.gate?.close();
    const { id, robot, site, store, clock } = this;
    this.driver = {
      abilities: { simulated: false, reports: 'any', limits: 'any', stops: true },
      start() {},
      close() {},
      send: ({ action, args }) => void this.sent.push({ action, args }),
      cancel: () => void this.stops++,
      stop: () => void this.stops++,
    };
    this.gate = await Gate.open({
      id,
      robot,
      site,
      store,
      clock,
      driver: this.driver,
      safety: SAFE,
      sealKey: SEAL_KEY,
    });
  }

  sign(kind, body, by = 'olga') {
    return signStatement(kind, body, KEYS[by] ?? by, this.clock.wall());
  }

  say(kind, body, by) {
    return this.gate.submit(this.sign(kind, body, by));
  }

  /** Proposes, and lets what is allowed succeed at once. */
  async attempt(proposal) {
    const decision = await this.gate.propose(proposal);
    if (decision.decision === 'allow' && decision.id) this.gate.link.outcome(decision.id, 'succeeded');
    return decision;
  }
}
