import { readFileSync } from 'node:fs';
import { loadMaps } from '../../src/authoring/maps/site-maps.ts';
import { readWorld } from '../../src/authoring/maps/world-file.ts';
import { completeMission, readMission } from '../../src/authoring/mission.ts';
import { enrolmentOf, throwawayKey, throwawayOptions } from '../../src/authoring/scenarios/throwaway.ts';
import { readSite } from '../../src/authoring/site.ts';
import { SetClock } from '../../src/gate/clock.ts';
import { Gate } from '../../src/gate/gate.ts';
import { signMission, signStatement } from '../../src/gate/statements.ts';
import { createSafety } from '../../src/safety/rules.ts';
import { Scene } from '../../src/simulator/scene.ts';
import { SimulatedDriver } from '../../src/simulator/simulated-driver.ts';
import { World } from '../../src/simulator/world.ts';

const key = throwawayKey('operator');

/** What many simulations of one site can share. */
export function stageOf(site, options = {}) {
  const maps = loadMaps(site);
  return { site, scene: new Scene(site, maps), safety: createSafety(site, { maps, ...options }) };
}

export const planOf = (file) => readFileSync(file, 'utf8').trim().split('\n');

/** An example's site, mission, world and plan. */
export function exampleOf(name, siteName = name) {
  const site = readSite(`examples/${siteName}/site.yaml`);
  return {
    ...stageOf(site),
    mission: readMission(`examples/${name}/mission.yaml`, site),
    setup: readWorld(`examples/${siteName}/world.yaml`, site),
    plan: planOf(`examples/${name}/plan.jsonl`),
  };
}

/** A real gate in front of a simulated robot, with the mission active. */
export async function simulate({
  site,
  scene,
  safety,
  mission,
  setup,
  realTime,
  clock = new SetClock(Date.UTC(2030, 0, 1)),
}) {
  const world = new World(scene, setup);
  const driver = new SimulatedDriver(world, { clock, realTime });
  const { robot } = mission;
  const gate = await Gate.open(throwawayOptions({ robot, site, safety, driver, clock }));
  const records = [];
  gate.subscribe((record) => records.push(record));
  await gate.trust(enrolmentOf('operator', 'operator'));

  async function submit(text) {
    const receipt = await gate.submit(text);
    if (!receipt.accepted) throw new Error(receipt.message);
  }
  const activate = (draft) =>
    submit(signMission(completeMission(draft, { now: clock.wall(), issuer: key.public.id, id: 'simulated' }), key));
  await activate(mission);

  /** The decision on a proposal and, if it was allowed, how it ended. */
  async function run(proposal) {
    const decision = await gate.propose(proposal);
    return { ...decision, ending: decision.decision === 'allow' ? await gate.outcome(decision.id) : undefined };
  }
  return {
    ...{ gate, scene, world, driver, clock, records, run, activate },
    revocation: () => signStatement('revocation', { mission: 'simulated' }, key, clock.wall()),
    /** Lets time pass on a set clock, in steps that every timer can keep up with. */
    pass(milliseconds) {
      for (let left = milliseconds; left > 0; left -= 20) clock.advance(Math.min(20, left));
    },
  };
}
