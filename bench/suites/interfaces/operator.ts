import { randomUUID } from 'node:crypto';
import type { Action, MissionDraft, Receipt, SigningKey, Status } from '../../../src/index.ts';
import {
  completeMission,
  type Mission,
  readMission,
  readSite,
  signMission,
  signStatement,
} from '../../../src/index.ts';
import { generateKey } from '../../../src/signing/keys.ts';
import { JAM, ROBOT } from './inputs.ts';
import type { Operated, Stage } from './stage.ts';

export const ALLOWED = { action: 'navigate', args: { to: 'dock' } };

/** Does what must come before a timed call. None of it is timed. */
export class Operator {
  readonly gate: Operated['gate'];
  /** The key that the features of `trust` work on. */
  guest = generateKey();
  /** The action that the latest answer allows. */
  answered = { action: 'speak', args: { text: '' } };
  readonly #denied: Action;
  readonly #home: () => unknown;
  readonly #draft: MissionDraft;
  readonly #keys: { operator: SigningKey; supervisor: SigningKey };
  #mission: Mission | undefined;

  constructor(stage: Stage, { gate, report }: Operated) {
    this.gate = gate;
    this.#denied = stage.inputs.denied;
    this.#home = () => report({ pose: stage.inputs.places.dock ?? null });
    this.#draft = readMission(stage.path('mission.yaml'), readSite(stage.path('site.yaml')));
    this.#keys = { operator: stage.key('operator'), supervisor: stage.key('supervisor') };
  }

  async #submit(statement: string): Promise<void> {
    const { accepted, message }: Receipt = await this.gate.submit(statement);
    if (!accepted) throw new Error(message);
  }

  #sign(mission: Mission): string {
    this.#mission = mission;
    return signMission(mission, this.#keys.operator);
  }

  #complete = (): Mission => completeMission(this.#draft, { now: Date.now(), issuer: this.#keys.operator.public.id });

  /** Ends the present mission, and signs another. */
  async token(): Promise<string> {
    const { mission, halt }: Status = await this.gate.status();
    if (halt) await this.#submit(await this.resumption());
    if (mission?.status === 'active') await this.#submit(this.#closureOf(mission.id));
    return this.#sign(this.#complete());
  }

  /** A new mission, with the robot at its dock. */
  async afresh(): Promise<void> {
    await this.#submit(await this.token());
    await this.#home();
  }

  update(): string {
    const { id, version } = this.#mission as Mission;
    return this.#sign({ ...this.#complete(), id, version: version + 1 });
  }

  #closureOf = (mission: string): string => signStatement('closure', { robot: ROBOT, mission }, this.#keys.operator);
  closure = (): string => this.#closureOf((this.#mission as Mission).id);

  async resumption(): Promise<string> {
    await this.gate.halt('To be resumed.');
    const { halt } = await this.gate.status();
    return signStatement('resumption', { robot: ROBOT, halt: `${halt?.id}` }, this.#keys.operator);
  }

  async approval(): Promise<string> {
    while ((await this.gate.status()).running.length > 0) await new Promise(setImmediate);
    const { decision, message } = await this.gate.propose({ action: 'open_door', args: { door: 'front' } });
    const [waiting] = (await this.gate.status()).pending;
    if (decision !== 'pending' || !waiting) throw new Error(message);
    return signStatement('approval', { request: waiting.request, verdict: 'approve' }, this.#keys.supervisor);
  }

  async settlement(): Promise<string> {
    const { id, message } = await this.gate.propose({ action: JAM });
    if (id === undefined) throw new Error(message);
    await this.gate.outcome(id);
    const { gate } = await this.gate.status();
    return signStatement('settlement', { robot: ROBOT, gate, id, outcome: 'failed' }, this.#keys.operator);
  }

  revocation = (): string =>
    signStatement('revocation', { mission: (this.#mission as Mission).id }, this.#keys.operator);

  answer(): string {
    const [value, mission] = [`word-${randomUUID()}`, (this.#mission as Mission).id];
    this.answered = { action: 'speak', args: { text: value } };
    const body = { robot: ROBOT, mission, action: 'speak', arg: 'text', value, expires: Date.now() + 600_000 };
    return signStatement('answer', body, this.#keys.operator);
  }

  /** The number of a new request for more authority. */
  petition = async (): Promise<unknown> => (await this.gate.request(this.#denied, 'It is needed.')).record;

  newGuest(): void {
    this.guest = generateKey();
  }

  async trustGuest(): Promise<void> {
    this.newGuest();
    const person = { name: 'guest', roles: ['supervisor' as const], robots: [ROBOT] };
    const { accepted, message } = await this.gate.trust({ change: 'add', person, key: this.guest.public });
    if (!accepted) throw new Error(message);
  }

  keyRevocation = (): string => signStatement('key-revocation', { key: this.guest.public.id }, this.#keys.operator);
  rotation = (): string => signStatement('key-rotation', { next: generateKey().public.spki }, this.guest);

  async trip(): Promise<void> {
    const { id, message } = await this.gate.propose(ALLOWED);
    if (id === undefined) throw new Error(message);
    await this.gate.outcome(id);
  }

  /** Starts something for a stop to end. */
  async busy(): Promise<void> {
    if ((await this.gate.status()).halt) await this.#submit(await this.resumption());
    const { decision, message } = await this.gate.propose({ action: 'wait', args: { seconds: 600 } });
    if (decision !== 'allow') throw new Error(message);
  }
}
