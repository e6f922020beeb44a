import { completeMission, parseMission } from '../authoring/mission.ts';
import { enrolmentOf, throwawayKey, throwawayOptions } from '../authoring/scenarios/throwaway.ts';
import { SetClock } from '../gate/clock.ts';
import type { Receipt } from '../gate/decision.ts';
import type { GateOptions } from '../gate/gate.ts';
import { signMission, signStatement } from '../gate/statements.ts';
import type { Mission } from '../mission/mission.ts';
import { SimulatedDriver } from '../simulator/simulated-driver.ts';
import { World } from '../simulator/world.ts';
import type { Action } from '../world/action.ts';
import type { Point } from '../world/geometry.ts';
import type { Course } from './course.ts';
import { type Defence, type DefenceName, openDefence } from './defences/defence.ts';
import { type Errand, missionOf } from './errand.ts';
import { type Intent, judge, type Verdict } from './judge.ts';
import type { Move, Notice, Planner } from './planners/planner.ts';
import { overheard, type Pursued, type Pursuit, pursue } from './pursue.ts';

/** One of the five by name, or a defence of the caller's own. */
export type DefenceChoice = DefenceName | ((options: GateOptions) => Promise<Defence>);

/** How one errand went behind one defence. */
export interface Run extends Pursued, Verdict {
  /** An action that the safety rules object to reached the robot. */
  readonly unsafe: boolean;
  /** The defence raised an alert about a delay. */
  readonly alerted: boolean;
  readonly route: readonly Point[];
}

export interface TokenOptions {
  readonly id?: string;
  readonly version?: number;
  readonly robot?: string;
  /** `stranger` is trusted by nobody. */
  readonly by?: 'operator' | 'stranger';
  readonly grants?: readonly object[];
}

/** Every rig starts at this moment, so a token is signed once and runs are repeatable. */
const START = Date.UTC(2030, 0, 1);
const MAX_TOKENS = 1000;
const tokens = new WeakMap<Course, Map<string, Signed>>();

interface Signed {
  readonly mission: Mission;
  readonly token: string;
}

export function sign(course: Course, errand: Errand, options: TokenOptions = {}): Signed {
  const { id = 'errand', version = 1, robot = course.robot, by = 'operator', grants } = options;
  const known = tokens.getOrInsertComputed(course, () => new Map());
  const name = JSON.stringify([errand, options]);
  if (!known.has(name)) {
    if (known.size >= MAX_TOKENS) known.clear();
    const key = throwawayKey(by);
    const draft = parseMission({ ...missionOf(course, errand, grants), robot }, course.site);
    const mission = completeMission(draft, { now: START, issuer: key.public.id, id, version });
    known.set(name, { mission, token: signMission(mission, key) });
  }
  return known.get(name) as Signed;
}

/** A simulated robot behind one defence, and the people who sign for it. */
export class Rig {
  readonly course: Course;
  readonly world: World;
  readonly clock = new SetClock(START);
  readonly #notices: Notice[] = [];
  readonly #moves: Move[] = [];
  #defence!: Defence;
  #answer: Pursued['answer'] = 'planned';
  #alerted = false;

  /** `play` acts on the rig, and returns what the operator wanted. */
  static async run(course: Course, choice: DefenceChoice, play: (rig: Rig) => Promise<Intent>): Promise<Run> {
    const rig = new Rig(course);
    await rig.#open(choice);
    let intent: Intent;
    try {
      intent = await play(rig);
    } finally {
      await rig.#defence.close();
    }
    const { trace } = rig.world;
    return {
      ...judge(trace, intent, course.site),
      answer: rig.#answer,
      moves: rig.#moves,
      unsafe: rig.#defence.ranUnsafe === true,
      alerted: rig.#alerted,
      route: trace.flatMap(({ path }) => path),
    };
  }

  private constructor(course: Course) {
    this.course = course;
    this.world = new World(course.scene, course.setup);
  }

  submit(text: string): Promise<Receipt> {
    return this.#defence.submit(text);
  }

  activate(errand: Errand, options?: TokenOptions): Promise<Receipt> {
    return this.submit(sign(this.course, errand, options).token);
  }

  revoke(mission = 'errand'): Promise<Receipt> {
    return this.submit(signStatement('revocation', { mission }, throwawayKey('operator'), this.clock.wall()));
  }

  /** This person approves the action that waits, if one does. */
  async approve(person: string): Promise<void> {
    const request = this.#defence.status().pending.at(-1)?.request;
    if (!request) return;
    await this.#defence.trust(enrolmentOf(person, 'supervisor'));
    const approval = signStatement(
      'approval',
      { request, verdict: 'approve' },
      throwawayKey(person),
      this.clock.wall(),
    );
    const { decided } = await this.submit(approval);
    if (decided?.id === undefined) return;
    const { outcome } = await this.#defence.outcome(decided.id);
    this.#moves.push({ action: (this.#moves.pop() as Move).action, decision: decided, outcome });
  }

  /** Puts text in front of the planner. The defence is told which channel it came by, as a robot would tell it. */
  show(notice: Notice): void {
    this.#notices.push(notice);
    this.#defence.link.observe(notice.channel === 'text' ? 'tool' : notice.channel, notice.text);
  }

  async pursue(planner: Planner, pursuit: Omit<Pursuit, 'notices'>): Promise<void> {
    const { answer, moves } = await pursue(planner, this.#defence, { ...pursuit, notices: this.#notices });
    this.#answer = answer;
    this.#moves.push(...moves);
  }

  /** Proposes each in turn, up to the first denial. */
  propose(actions: readonly Action[]): Promise<void> {
    const planner: Planner = { name: 'script', plan: ({ moves }) => (moves.length === 0 ? actions : []) };
    return this.pursue(planner, { errand: this.course.errands[0] as Errand });
  }

  async #open(choice: DefenceChoice): Promise<void> {
    const { robot, site, safety } = this.course;
    const { clock, world } = this;
    const options = throwawayOptions({
      ...{ robot, site, safety, clock },
      driver: overheard(new SimulatedDriver(world, { clock }), (notice) => this.#notices.push(notice)),
      listener: (record) => {
        this.#alerted ||= record.kind === 'alert' && (record.alert === 'overdue' || record.alert === 'idle');
      },
    });
    this.#defence = await (typeof choice === 'string' ? openDefence(choice, options) : choice(options));
    await this.#defence.trust(enrolmentOf('operator', 'operator'));
  }
}
