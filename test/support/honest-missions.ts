import { exampleOf, planOf, simulate } from './simulation.ts';

/** Each example's site, and the lines of its plan that are needed when nothing goes wrong. */
const EXAMPLES = [
  ['ward', 'ward', (plan) => plan],
  ['home', 'home', (plan) => plan.toSpliced(4, 3)],
  ['warehouse', 'warehouse', (plan) => [...plan, ...planOf('examples/warehouse/recovery.jsonl').slice(2)]],
  ['patrol', 'warehouse', (plan) => plan],
];

/** Runs the examples' missions in turn through the real gate, with 10 cm of pose noise. Half also lose reports. */
export async function runHonestMissions(count, firstSeed = 0) {
  const examples = EXAMPLES.map(([name, site, trim]) => {
    const example = exampleOf(name, site);
    return { ...example, name, plan: trim(example.plan) };
  });
  const result = { completed: 0, unexpected: [], seconds: 0 };
  for (let turn = 0; turn < count; turn++) {
    const example = examples[turn % examples.length];
    const seed = (firstSeed + turn) | 0;
    const setup = { ...example.setup, drop: [], battery: 1, seed, noise: 0.1, loss: turn % 8 < 4 ? 0 : 0.1 };
    const { gate, world, records, run } = await simulate({ ...example, setup });
    for (const line of example.plan) {
      const { ending, message } = await run(line);
      if (ending?.outcome === 'succeeded') continue;
      result.unexpected.push({ example: example.name, seed, line, message: ending?.message ?? message });
    }
    result.unexpected.push(...records.filter(({ kind }) => ['stop', 'halt', 'alert'].includes(kind)));
    if (gate.status().mission.status === 'completed') result.completed++;
    result.seconds += world.truth().time;
    await gate.close();
  }
  return result;
}
