import { randomBytes } from 'node:crypto';
import { Chain, EMPTY_HEAD } from '../../../src/audit/chain.ts';
import { throwawayOptions } from '../../../src/authoring/scenarios/throwaway.ts';
import { Gate } from '../../../src/gate/gate.ts';
import type { GateRecord } from '../../../src/gate/records.ts';
import { authenticate } from '../../../src/gate/statements.ts';
import type { Store } from '../../../src/gate/store.ts';
import { authorize } from '../../../src/mission/authorize.ts';
import { fill } from '../../../src/mission/fill.ts';
import type { Mission } from '../../../src/mission/mission.ts';
import { type Policy, policyOf } from '../../../src/mission/policy.ts';
import { freshProgress, type Progress } from '../../../src/mission/progress.ts';
import type { Request } from '../../../src/mission/request.ts';
import { createSafety } from '../../../src/safety/rules.ts';
import { changed, NO_TRUST, type TrustChange } from '../../../src/signing/trust.ts';
import { MemoryStore } from '../../../src/store/memory.ts';
import type { Action, FilledAction } from '../../../src/world/action.ts';
import type { Peer } from './peers.ts';
import { type Question, ROBOT, STATE, textOf, type Workload } from './workload.ts';

const enrolment = ({ key }: Workload): TrustChange => ({
  change: 'add',
  person: { name: 'operator', roles: ['operator'], robots: [ROBOT] },
  key: key.public,
});

function requestOf(policy: Policy, progress: Progress, action: Action, { now, battery, sensor }: Question): Request {
  const state = { battery, sensor };
  return {
    action: fill(policy, action, state) as FilledAction,
    given: action.args,
    state,
    now,
    progress,
    answers: [],
    stream: undefined,
  };
}

/** The authorization check alone. */
export function check({ mission }: Workload): Peer<Request> {
  const policy = policyOf(mission);
  const progress = freshProgress(mission);
  return {
    prepare: (question) => requestOf(policy, progress, JSON.parse(textOf(question)), question),
    allows: (request) => authorize(policy, request) !== undefined,
  };
}

/** Each call verifies the token, compiles it afresh and checks one action. */
export function fromToken(work: Workload): Peer<[Action, Question]> {
  const trust = changed(NO_TRUST, enrolment(work));
  return {
    prepare: (question) => [JSON.parse(textOf(question)), question],
    allows([action, question]) {
      const statement = authenticate(trust, work.token);
      if ('refusal' in statement) throw new Error(statement.message);
      const mission = statement.payload as Mission;
      const policy = policyOf(mission);
      return authorize(policy, requestOf(policy, freshProgress(mission), action, question)) !== undefined;
    },
  };
}

/** A store that keeps nothing, so that a long run does not time the growth of its own heap. */
export class ForgetfulStore extends MemoryStore {
  override async commit(): Promise<void> {}
}

/** The real gate with the mission active, in front of a robot that does nothing. */
export async function openedGate(work: Workload, store: Store): Promise<Gate> {
  const { site } = work;
  const gate = await Gate.open(throwawayOptions({ robot: ROBOT, site, safety: createSafety(site), store }));
  await gate.trust(enrolment(work));
  const { accepted, message } = await gate.submit(work.token);
  if (!accepted) throw new Error(message);
  gate.link.state(STATE);
  return gate;
}

/** Encodes, encrypts and chains again the record that a gate wrote for a question, and decides nothing. */
export async function recording(work: Workload): Promise<(question: number) => string> {
  const gate = await openedGate(work, new ForgetfulStore());
  const texts = work.questions.slice(0, 256).map(textOf);
  const records: GateRecord[] = [];
  gate.subscribe((record) => record.kind === 'decision' && records.push(record));
  for (const text of texts) {
    const { id } = await gate.propose(text);
    if (id !== undefined) gate.link.outcome(id, 'succeeded');
  }
  await gate.close();
  const chain = new Chain(EMPTY_HEAD, randomBytes(32));
  const entries = records.map(({ seq: _seq, time, secret, ...fields }, index) => {
    const input = { type: 'propose', action: JSON.parse(texts[index] as string) };
    const open = JSON.parse(JSON.stringify(fields));
    return { time, open, secret: { cause: { input, facts: { now: time, state: STATE } }, ...secret } };
  });
  return (question) => {
    const { time, open, secret } = entries[question % entries.length] as (typeof entries)[number];
    return chain.append(time, open, secret);
  };
}
