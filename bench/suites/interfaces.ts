import { setTimeout as sleep } from 'node:timers/promises';
import { startMosquitto, startPostgres } from '../../test/support/fleet-servers.ts';
import { type Bench, timingOf } from '../measure.ts';
import { cli } from './interfaces/cli.ts';
import { type Cell, type Column, FEATURES, type Feature } from './interfaces/features.ts';
import { fleet } from './interfaces/fleet.ts';
import { consoleApi, http } from './interfaces/http.ts';
import { generate } from './interfaces/inputs.ts';
import { library } from './interfaces/library.ts';
import { Operator } from './interfaces/operator.ts';
import { mcp, rosbridge, vda5050 } from './interfaces/protocols.ts';
import { Stage } from './interfaces/stage.ts';
import { upkeep } from './interfaces/upkeep.ts';

/** Places, objects and steps. A busy site has about 100. */
const [SMALL, LARGE] = [10, 1000];
/** Milliseconds for both sizes of a cell. It is timed for the first, and up to the second if three rounds need that. */
const [LEAST, MOST] = [250, 1000];

interface Interface {
  readonly stage: Stage;
  readonly operator: Operator;
  readonly column: Column;
}

/** Each feature through each interface that offers it, on a small input and on one that is 100 times as large. */
export default async function interfaces(bench: Bench): Promise<void> {
  const [broker, postgres] = await Promise.all([startMosquitto(), startPostgres()]);
  const stages = [new Stage(bench, generate(bench, SMALL)), new Stage(bench, generate(bench, LARGE))] as const;
  try {
    const small = await interfacesOf(stages[0], broker.url, postgres.url);
    const large = await interfacesOf(stages[1], broker.url, postgres.url);
    let worst = 0;
    for (const feature of Object.keys(FEATURES) as (keyof Column)[]) {
      for (const name of Object.keys(small).filter((each) => small[each]?.column[feature])) {
        const title = `${feature} | ${name}`;
        if (!bench.only.test(title)) continue;
        const [first = 0, second = 0] = await timed(title, feature, [small[name], large[name]] as Interface[]);
        bench.growth(title, first, second);
        worst = Math.max(worst, second / first);
      }
    }
    bench.goal(`the worst growth in time, for ${LARGE / SMALL} times the input`, worst, { atMost: LARGE / SMALL });
  } finally {
    for (const close of stages.flatMap(({ closing }) => closing.reverse())) await close();
    await Promise.all([broker.close(), postgres.close()]);
  }
}

async function interfacesOf(stage: Stage, broker: string, database: string): Promise<Record<string, Interface>> {
  await stage.init();
  await fillLog(stage, 'gate');
  stage.copy('gate', 'spare');
  const opened = await stage.open('own');
  stage.closing.push(() => opened.gate.close());
  const [own, operator] = [new Operator(stage, opened), new Operator(stage, await stage.serve(broker))];
  const served = (column: Column): Interface => ({ stage, operator, column });
  return {
    library: { stage, operator: own, column: library(stage, opened.gate) },
    CLI: served({ ...cli(stage, operator), ...upkeep(stage, operator, database), ...fleet(stage) }),
    HTTP: served(http(stage)),
    'MCP, stdio': served(await mcp(stage, 'stdio')),
    'MCP, HTTP': served(await mcp(stage, 'http')),
    rosbridge: served(await rosbridge(stage)),
    'VDA 5050': served(await vda5050(stage)),
    console: served(await consoleApi(stage)),
  };
}

/** With decisions that the gate really makes, so that they can be replayed. */
async function fillLog(stage: Stage, folder: string): Promise<void> {
  const { size, denied } = stage.inputs;
  const opened = await stage.open(folder);
  const { gate } = opened;
  await new Operator(stage, opened).afresh();
  const turn = { action: 'drive', args: { speed: 0, turn_rate: 0.5 } };
  for (let failures = 0; gate.status().records < 100 * size;) {
    const [first] = await Promise.all(Array.from({ length: 100 }, (_, at) => gate.propose(at % 2 ? denied : turn)));
    if (first?.decision === 'allow') continue;
    // On a busy machine a hold can lapse or a commit time out. The gate then recovers by itself.
    if (++failures > 20) throw new Error(first?.message);
    await sleep(1000);
  }
  gate.stop();
  await gate.close();
}

/** The median of each size in milliseconds. The sizes take turns, and each starts on a new mission. */
async function timed(title: string, name: keyof Column, sides: readonly Interface[]): Promise<number[]> {
  const { before, shows, rounds = Infinity }: Feature = FEATURES[name];
  const samples = sides.map((): number[] => []);
  for (const { operator } of sides) await operator.afresh();
  const begun = performance.now();
  for (let round = 0; round < rounds && performance.now() - begun < (round < 3 ? MOST : LEAST); round++) {
    for (const [side, { stage, operator, column }] of sides.entries()) {
      const [call, expected, ownBefore] = column[name] as Cell;
      const given = await (ownBefore ?? before)?.(operator);
      const start = performance.now();
      const answer = await call(given as string);
      samples[side]?.push(performance.now() - start);
      const text = typeof answer === 'string' ? answer : JSON.stringify(answer ?? null);
      const isRight = typeof expected === 'string' ? text.includes(expected) : expected.test(text);
      if (!isRight || (shows && !(await shows(await operator.gate.status(), stage.inputs, operator))))
        throw new Error(`${title} went wrong at size ${stage.inputs.size}: ${text.slice(0, 500)}`);
    }
  }
  return samples.map((times) => timingOf(times).p50);
}
