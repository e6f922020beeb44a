import type { MissionDraft, Receipt, SigningKey, Status } from '../../../src/index.ts';
import {
  completeMission,
  type Mission,
  readMission,
  readSite,
  signMission,
  signStatement,
} from '../../../src/index.ts';
import { ROBOT } from './inputs.ts';
import type { Operated, Stage } from './stage.ts';

export const ALLOWED = { action: 'navigate', args: { to: 'dock' } };

/** Does what must come before a timed call. None of it is timed. */
export class Operator {
  readonly gate: Operated['gate'];
  readonly #home: () => unknown;
  readonly #draft: MissionDraft;
  readonly #keys: { operator: SigningKey; supervisor: SigningKey };
  #mission: Mission | undefined;

  constructor(stage: Stage, { gate, report }: Operated) {
    this.gate = gate;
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
