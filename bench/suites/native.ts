import { execFileSync, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Gate } from '../../src/gate/gate.ts';
import { type Bench, type Timing, timingOf } from '../measure.ts';
import { check, ForgetfulStore, openedGate, recording } from './decision/ours.ts';
import * as policy from './decision/workload.ts';

const HOME = '.cache/native';
const PEERS = ['cedarpy==4.12.2', 'tenuo==0.3.3'];
/** tenuo's check of constraints alone verifies nothing, and its manual forbids authorizing with it. It has no goal. */
const RIVALS = ['cedarpy', 'cedarpy, batched', 'tenuo'];
const FLOOR = 'floor: parse and record';
const BATCH = 64;
const [WARM_UP, TURNS] = [12, 12];

/** A whole decision in memory, against peers with a Rust core that are timed inside Python. */
export default async function native(bench: Bench): Promise<void> {
  execFileSync('python3', ['-m', 'venv', HOME], { stdio: ['ignore', 2, 2] });
  const install = ['install', '--quiet', '--disable-pip-version-check', '--only-binary', ':all:', ...PEERS];
  execFileSync(`${HOME}/bin/pip`, install, { stdio: ['ignore', 2, 2] });
  for (const objects of [20, 10_000]) {
    const times = await raced(policy.workload(bench, objects));
    for (const [name, timing] of Object.entries(times)) bench.time(`${name}, ${objects} objects`, timing);
    for (const name of RIVALS) {
      const ratio = (times[name] as Timing).p50 / (times.ours as Timing).p50;
      bench.goal(`whole decision: speed over ${name}, ${objects} objects`, ratio, { atLeast: 2 });
    }
    const lead = (times['cedarpy, batched'] as Timing).p50 / (times[FLOOR] as Timing).p50;
    bench.figure(`floor: its speed over cedarpy, batched, ${objects} objects`, lead, 'x');
  }
}

/** Each side in turn answers all the questions. A sample is the mean of a batch, since denials cost a side less or more. */
async function raced(work: policy.Workload): Promise<Record<string, Timing>> {
  const python = spawn(`${HOME}/bin/python`, ['bench/suites/native/peers.py'], { stdio: ['pipe', 'pipe', 'inherit'] });
  const lines = createInterface(python.stdout)[Symbol.asyncIterator]();
  const ask = async <Answer>(message: object): Promise<Answer> => {
    python.stdin.write(`${JSON.stringify(message)}\n`);
    return JSON.parse((await lines.next()).value);
  };
  const questions = [...work.questions, ...policy.probes(work)];
  const answers = await ask<Record<string, boolean[]>>({ ...termsOf(work), questions });
  for (const [name, given] of Object.entries(answers)) compare(name, work, questions, given);

  const gate = await openedGate(work, new ForgetfulStore());
  const texts = work.questions.map(policy.textOf);
  const record = await recording(work);
  const sides: Record<string, () => number[] | Promise<number[]>> = {
    ours: () => ours(gate, texts),
    [FLOOR]: () => floor(record, texts),
  };
  for (const side in answers) sides[side] = () => ask({ side, questions: texts.length, batch: BATCH });
  const samples = new Map(Object.keys(sides).map((side) => [side, [] as number[]]));
  for (let turn = -WARM_UP; turn < TURNS; turn++)
    for (const [side, kept] of samples) {
      const means = (await sides[side]?.()) ?? [];
      if (turn >= 0) kept.push(...means);
    }
  python.stdin.end();
  await gate.close();
  return Object.fromEntries([...samples].map(([side, kept]) => [side, timingOf(kept)]));
}

function termsOf({ mission: { robot, starts, expires }, objects, places }: policy.Workload): object {
  const limits = {
    speed: policy.MAX_SPEED,
    force: policy.MAX_FORCE,
    wait: policy.MAX_WAIT,
    battery: policy.MIN_BATTERY,
  };
  return { robot, starts, expires, objects, places, limits, sensor: policy.STATE.sensor };
}

/** tenuo reads its own clock, so it is not asked about other times. */
function compare(name: string, work: policy.Workload, questions: policy.Question[], answers: boolean[]): void {
  const { prepare, allows } = check(work);
  questions.forEach((question, index) => {
    if (name.startsWith('tenuo') && question.now !== questions[0]?.now) return;
    if (answers[index] !== allows(prepare(question)))
      throw new Error(`${name} disagrees on ${JSON.stringify(question)}`);
  });
}

/** From each proposal's text to its answer. The robot's report that it is done is not timed. */
async function ours(gate: Gate, texts: readonly string[]): Promise<number[]> {
  const means: number[] = [];
  let spent = 0;
  for (const [index, text] of texts.entries()) {
    const start = performance.now();
    const { id } = await gate.propose(text);
    spent += performance.now() - start;
    if ((id !== undefined) !== (index % 2 === 0)) throw new Error(`the gate answered ${text} wrongly`);
    if (id !== undefined) gate.link.outcome(id, 'succeeded');
    if ((index + 1) % BATCH > 0) continue;
    means.push((spent * 1000) / BATCH);
    spent = 0;
  }
  return means;
}

/** Reads each proposal and writes its record, with no check between. */
function floor(record: (question: number) => string, texts: readonly string[]): number[] {
  return Array.from({ length: Math.floor(texts.length / BATCH) }, (_, batch) => {
    const start = performance.now();
    for (let at = batch * BATCH; at < (batch + 1) * BATCH; at++) if (JSON.parse(texts[at] as string)) record(at);
    return ((performance.now() - start) * 1000) / BATCH;
  });
}
