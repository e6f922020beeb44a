import { randomBytes } from 'node:crypto';
import { close, fdatasync, openSync, write } from 'node:fs';
import { join } from 'node:path';
import { readRecord } from '../../src/audit/chain.ts';
import type { Gate } from '../../src/gate/gate.ts';
import type { Store } from '../../src/gate/store.ts';
import { explain } from '../../src/mission/explain.ts';
import { fill } from '../../src/mission/fill.ts';
import { policyOf } from '../../src/mission/policy.ts';
import { createSafety } from '../../src/safety/rules.ts';
import { openSqliteStore } from '../../src/store/sqlite.ts';
import { parseAction } from '../../src/world/parse-action.ts';
import { type Bench, type Runner, race, type Timing, timingOf } from '../measure.ts';
import { check, ForgetfulStore, fromToken, openedGate, recording } from './decision/ours.ts';
import { biscuit, casl, cedar, cel, type Peer } from './decision/peers.ts';
import { probes, QUESTIONS, STATE, textOf, type Workload, workload } from './decision/workload.ts';

export default async function decision(bench: Bench): Promise<void> {
  const [small, large] = [workload(bench, 20), workload(bench, 10_000)];
  await cold(bench, small);
  await authorization(bench, small, large);
  await inMemory(bench, small);
  await durable(bench, small);
  await stages(bench, small);
  for (const work of [small, large]) await token(bench, work);
}

/** Each side gets a loop compiled for it alone, as it would in a program that used only that library. */
function looping<Input>(inputs: readonly Input[], call: (input: Input) => unknown): Runner {
  const source = `/* ${randomBytes(8).toString('hex')} */ let at = 0;
    return (count) => { let kept = 0; for (let n = 0; n < count; n++) kept += call(inputs[at++ % inputs.length]) ? 1 : 0; return kept; };`;
  return new Function('inputs', 'call', source)(inputs, call);
}

/** Throws unless the side answers as the gate's own check does. */
function side<Prepared>(name: string, work: Workload, peer: Peer<Prepared>, asked = QUESTIONS): Runner {
  const ours = check(work);
  const answers = [...work.questions.slice(0, asked), ...probes(work)].map((question) => {
    const answer = ours.allows(ours.prepare(question));
    if (peer.allows(peer.prepare(question)) !== answer)
      throw new Error(`${name} disagrees on ${JSON.stringify(question)}`);
    return answer;
  });
  if (answers.slice(0, asked).some((answer, index) => answer !== (index % 2 === 0)))
    throw new Error('half must be denied');
  return looping(work.questions.map(peer.prepare), peer.allows);
}

async function authorization(bench: Bench, small: Workload, large: Workload): Promise<void> {
  const sides = Object.fromEntries(
    [small, large].flatMap((work) =>
      Object.entries({ ours: check, CASL: casl, 'cel-js': cel }).map(([name, make]) => [
        `${name}, ${work.objects.length} objects`,
        side(name, work, make(work) as Peer<unknown>),
      ]),
    ),
  );
  const times = await race(sides, { batch: QUESTIONS, seconds: 0.6 });
  const p50 = (name: string, objects: number): number => (times[`${name}, ${objects} objects`] as Timing).p50;
  for (const [name, timing] of Object.entries(times)) bench.time(`authorization check: ${name}`, timing);
  for (const objects of [20, 10_000]) {
    const ratio = Math.min(p50('CASL', objects), p50('cel-js', objects)) / p50('ours', objects);
    bench.goal(`authorization check: speed over the faster peer, ${objects} objects`, ratio, { atLeast: 2 });
  }
  bench.goal('authorization check: time with 10000 objects over 20', p50('ours', 10_000) / p50('ours', 20), {
    atMost: 1.5,
  });
}

/** Times each proposal by itself, from its text to its answer. The robot's report that it is done is not timed. */
function proposing(gate: Gate, texts: readonly string[], samples: number[]): Runner {
  let at = 0;
  return async (count) => {
    for (let n = 0; n < count; n++) {
      const start = performance.now();
      const { id } = await gate.propose(texts[at++ % texts.length]);
      samples.push((performance.now() - start) * 1000);
      if (id !== undefined) gate.link.outcome(id, 'succeeded');
    }
  };
}

const steady = (samples: number[]): Timing => timingOf(samples.slice(samples.length / 4));

/** `hostile` has a denial for each allowed action, each recorded; `flood` has only denials, which soon are only counted. */
function loadsOf({ questions }: Workload): Record<'benign' | 'hostile' | 'flood', string[]> {
  const texts = questions.map(textOf);
  return {
    benign: texts.filter((_, index) => index % 2 === 0),
    hostile: texts,
    flood: texts.filter((_, index) => index % 2 === 1),
  };
}

async function cold(bench: Bench, work: Workload): Promise<void> {
  const gate = await openedGate(work, await openSqliteStore(join(bench.scratch, 'cold.db')));
  const samples: number[] = [];
  await proposing(gate, loadsOf(work).hostile, samples)(100);
  await gate.close();
  bench.figure('durable decision, cold: the first in a new process', samples[0] as number, 'µs');
  bench.time('durable decision, cold: the first 100', timingOf(samples));
}

async function inMemory(bench: Bench, work: Workload): Promise<void> {
  const loads = await Promise.all(
    Object.entries(loadsOf(work)).map(async ([name, texts]) => {
      const gate = await openedGate(work, new ForgetfulStore());
      const samples: number[] = [];
      return { name, gate, samples, run: proposing(gate, texts, samples) };
    }),
  );
  const sides = Object.fromEntries(loads.map(({ name, run }) => [name, run]));
  const times = await race({ ...sides, cedar: side('cedar-wasm', work, cedar(work)) }, { batch: 16 });
  bench.time('bare check: cedar-wasm', times.cedar);
  for (const { name, gate, samples } of loads) {
    await gate.close();
    bench.time(`whole decision in memory: ${name}`, steady(samples));
    if (name !== 'flood')
      bench.goal(`whole decision in memory: time over cedar-wasm, ${name}`, steady(samples).p50 / times.cedar.p50, {
        atMost: 0.5,
      });
  }
}

/** Commits the records of a gate's log again, a decision at a time, and decides nothing. */
async function committing(path: string, from: Store): Promise<{ run: Runner; close(): Promise<void> }> {
  const commits: string[][] = [[]];
  for (const text of await from.read(4, 200)) {
    commits.at(-1)?.push(text);
    if (readRecord(text).kind === 'decision') commits.push([]);
  }
  commits.pop();
  const store = await openSqliteStore(path);
  const epoch = await store.claim();
  let [at, next] = [0, 1];
  const run = (): Promise<void> => {
    const [records, first] = [commits[at++ % commits.length] as string[], next];
    next += records.length;
    return store.commit({ epoch, first, records, values: [] });
  };
  return { run, close: () => store.close() };
}

async function durable(bench: Bench, work: Workload): Promise<void> {
  for (const load of ['benign', 'hostile'] as const) {
    const store = await openSqliteStore(join(bench.scratch, `${load}.db`));
    const gate = await openedGate(work, store);
    const samples: number[] = [];
    const run = proposing(gate, loadsOf(work)[load], samples);
    await run(200);
    const decisions = (await store.read(4, 200)).filter((text) => readRecord(text).kind === 'decision');
    const bytes = Math.round(decisions.join('').length / decisions.length);
    const file = openSync(join(bench.scratch, `${load}.bare`), 'a');
    const line = Buffer.alloc(bytes, 'x');
    const bare = (): Promise<unknown> => new Promise((synced) => write(file, line, () => fdatasync(file, synced)));
    const alone = await committing(join(bench.scratch, `${load}.alone.db`), store);
    const times = await race({ run, bare, alone: alone.run }, { seconds: 1.5 });
    close(file);
    await Promise.all([gate.close(), alone.close()]);
    bench.figure(`bytes a decision's record: ${load}`, bytes, 'B');
    bench.time(`bare asynchronous append and sync: ${load}`, times.bare);
    bench.time(`durable decision: ${load}`, steady(samples));
    bench.figure(
      `floor: its SQLite commit alone, over a bare append and sync, ${load}`,
      times.alone.p50 / times.bare.p50,
      'x',
    );
    bench.goal(`durable decision: time over a bare append and sync, ${load}`, steady(samples).p50 / times.bare.p50, {
      atMost: 1.5,
    });
  }
}

async function stages(bench: Bench, work: Workload): Promise<void> {
  const texts = work.questions.map(textOf);
  const policy = policyOf(work.mission);
  const safety = createSafety(work.site);
  const requests = work.questions.map(check(work).prepare);
  const recorded = await recording(work);
  const times = await race(
    {
      parse: looping(texts, parseAction),
      'check types and fill in': looping(
        texts.map((text) => JSON.parse(text)),
        (action) => fill(policy, action, STATE),
      ),
      'safety check': looping(requests, ({ action }) => safety.check(action, STATE)),
      'explain a denial': looping(
        requests.filter((_, index) => index % 2 === 1),
        (request) => explain(policy, request),
      ),
      'encode, encrypt and chain a record': looping([...texts.keys()], recorded),
    },
    { batch: 256, seconds: 0.3 },
  );
  for (const [name, timing] of Object.entries(times)) bench.time(`stage: ${name}`, timing);
}

async function token(bench: Bench, work: Workload): Promise<void> {
  const objects = work.objects.length;
  const peer = biscuit(work);
  const asked = objects > 100 ? 2 : 200;
  const times = await race({
    ours: side('ours', work, fromToken(work), asked),
    Biscuit: side('Biscuit', work, peer, asked),
  });
  bench.figure(`token size: ours, ${objects} objects`, work.token.length, 'B');
  bench.figure(`token size: Biscuit, ${objects} objects`, peer.bytes, 'B');
  for (const [name, timing] of Object.entries(times))
    bench.time(`verify a token and decide: ${name}, ${objects} objects`, timing);
  bench.goal(`verify a token and decide: speed over Biscuit, ${objects} objects`, times.Biscuit.p50 / times.ours.p50, {
    atLeast: objects > 100 ? 20 : 1,
  });
}
