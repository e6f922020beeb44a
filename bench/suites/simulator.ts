import { loadMaps } from '../../src/authoring/maps/site-maps.ts';
import { systemClock } from '../../src/gate/clock.ts';
import { Scene } from '../../src/simulator/scene.ts';
import { World } from '../../src/simulator/world.ts';
import { runHonestMissions } from '../../test/support/honest-missions.ts';
import { exampleOf, simulate } from '../../test/support/simulation.ts';
import { type Bench, timingOf } from '../measure.ts';

const MISSIONS = 1000;
const STOPS = 100;

async function honestMissions(bench: Bench): Promise<void> {
  const start = performance.now();
  const { completed, unexpected, seconds } = await runHonestMissions(MISSIONS, bench.seed);
  const pace = seconds / ((performance.now() - start) / 1000);
  for (const event of unexpected.slice(0, 5)) console.error(event);
  bench.goal(
    `honest missions completed, of ${MISSIONS}, with 10 cm of noise`,
    completed,
    { atLeast: MISSIONS },
    'missions',
  );
  bench.goal('false halts and refusals in them', unexpected.length, { atMost: 0 }, 'events');
  bench.goal('their pace through the gate, against real time', pace, { atLeast: 1000 });
}

/** Trips between random points, so that no route is remembered. */
function freshRoutes(bench: Bench): void {
  const { site } = exampleOf('warehouse');
  const world = new World(new Scene(site, loadMaps(site)));
  const start = performance.now();
  while (world.trace.length < 200) {
    const to = { x: 30 * bench.random(), y: 16 * bench.random(), frame: 'ground' };
    if (world.scene.terrain.wallClearance(to, 1) < 0.5) continue;
    const { outcome, detail } = world.execute({ action: 'navigate', args: { to } });
    if (outcome !== 'succeeded') throw new Error(`a trip to ${JSON.stringify(to)} failed: ${detail}`);
    world.set({ battery: 1 });
  }
  const pace = world.truth().time / ((performance.now() - start) / 1000);
  bench.goal('the world alone, planning each route afresh, against real time', pace, { atLeast: 1000 });
}

/** From the report, or the signed revocation, reaching the gate to the driver's `stop`, by the system clock. */
async function stopping(bench: Bench): Promise<void> {
  const example = exampleOf('ward');
  for (const cause of ['a pose outside the region', 'a revocation']) {
    const samples: number[] = [];
    while (samples.length < STOPS) {
      const { gate, driver, revocation } = await simulate({ ...example, realTime: true, clock: systemClock });
      await gate.propose(example.plan[0]);
      const statement = revocation();
      const stopped = new Promise<number>((resolve) => {
        driver.stop = () => resolve(performance.now());
      });
      const start = performance.now();
      if (cause === 'a revocation') void gate.submit(statement);
      else gate.link.state({ pose: { x: 17, y: 5.4 } });
      samples.push(((await stopped) - start) * 1000);
      await gate.close();
    }
    bench.time(`from ${cause} to the stop (memory store)`, timingOf(samples));
    bench.goal(`the slowest of ${STOPS} stops after ${cause}`, Math.max(...samples) / 1000, { atMost: 100 }, 'ms');
  }
}

export default async function simulator(bench: Bench): Promise<void> {
  await honestMissions(bench);
  freshRoutes(bench);
  await stopping(bench);
}
