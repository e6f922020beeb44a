import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { diff } from '../../src/authoring/analysis/diff.ts';
import { lint } from '../../src/authoring/analysis/lint.ts';
import { missionText } from '../../src/authoring/drafting/compose.ts';
import { completeMission, parseMission } from '../../src/authoring/mission.ts';
import { parseSite } from '../../src/authoring/site.ts';
import type { Mission } from '../../src/mission/mission.ts';
import type { Bench } from '../measure.ts';

const GRANTS = 1000;
const REPEATS = 3;

type Grant = Record<string, unknown>;
type Grants = { steps?: Grant[]; allow?: Grant[] };

const names = (kind: string): string[] => Array.from({ length: GRANTS }, (_, at) => `${kind}-${at}`);
const [places, objects] = [names('bay'), names('box')];
const siteFile = {
  name: 'depot',
  places: Object.fromEntries(places.map((name, at) => [name, { x: 3 * (at % 40), y: 3 * Math.floor(at / 40) }])),
  regions: {
    floor: {
      polygon: [
        [-2, -2],
        [130, -2],
        [130, 90],
        [-2, 90],
      ],
    },
  },
  objects,
  approvals: { high: { need: 1, of: ['supervisor'] } },
};

function shapes(random: () => number): Record<string, Grants> {
  const any = (list: readonly string[]): string => list[Math.floor(random() * list.length)] as string;
  const handle = (at: number): Grant => ({
    action: at % 2 ? 'place' : 'pick',
    args: { object: objects[at >> 1] },
    when: { at: any(places) },
  });
  const go = (): Grant => ({ action: 'navigate', args: { to: [any(places), any(places)] } });
  const many = (count: number, make: (at: number) => Grant): Grant[] =>
    Array.from({ length: count }, (_, at) => make(at));
  const anywhere = [{ action: 'navigate', args: { to: 'floor' } }];
  return {
    'steps in a row': { steps: many(GRANTS - 1, handle), allow: anywhere },
    'steps in any order': { steps: many(GRANTS - 1, (at) => ({ ...handle(at), after: [] })), allow: anywhere },
    'standing grants, some high risk': {
      allow: many(GRANTS, (at) => ({ ...(at % 3 ? handle(at) : go()), max_uses: 2, risk: at % 10 ? 'low' : 'high' })),
    },
  };
}

function median(run: () => unknown): number {
  const times = Array.from({ length: REPEATS }, () => {
    const start = performance.now();
    run();
    return performance.now() - start;
  });
  return times.sort((a, b) => a - b)[REPEATS >> 1] as number;
}

export default async function authoring(bench: Bench): Promise<void> {
  const site = parseSite(siteFile);
  const [first, second] = [shapes(() => bench.random()), shapes(() => bench.random())];
  const command = (...args: string[]): void => {
    const { status, stderr } = spawnSync(process.execPath, [bench.command, 'mission', ...args], { cwd: bench.scratch });
    if (status !== 0 && status !== 1) throw new Error(String(stderr));
  };
  writeFileSync(join(bench.scratch, 'site.yaml'), missionText(siteFile));
  for (const [shape, grants] of Object.entries(first)) {
    const versions = { old: [grants, 0.6], slower: [grants, 0.4], other: [second[shape], 0.6] } as const;
    const texts = Object.entries(versions).map(([file, [these, speed]]) => {
      const text = missionText({
        name: file,
        robot: 'r',
        valid_for: '1h',
        stay_within: ['floor'],
        limits: { speed },
        ...these,
      });
      writeFileSync(join(bench.scratch, `${file}.yaml`), text);
      return text;
    });
    const [old, slower, other] = texts.map((text) =>
      completeMission(parseMission(text, site), { now: 0, issuer: '' }),
    ) as [Mission, Mission, Mission];
    if (!diff(old, slower).onlyNarrows || diff(old, other).verdict !== 'widens')
      throw new Error(`diff misjudged ${shape}`);
    // A copy has no compiled policy yet.
    bench.figure(
      `${shape}: lint, in process`,
      median(() => lint({ ...old }, site)),
      'ms',
    );
    bench.figure(
      `${shape}: diff, in process, all grants changed`,
      median(() => diff(old, other, { site })),
      'ms',
    );
    bench.goal(
      `${shape}: mission lint`,
      median(() => command('lint', 'old.yaml')),
      { atMost: 1000 },
      'ms',
    );
    bench.goal(
      `${shape}: mission diff, a lower limit`,
      median(() => command('diff', 'old.yaml', 'slower.yaml')),
      { atMost: 1000 },
      'ms',
    );
    bench.goal(
      `${shape}: mission diff, all grants changed`,
      median(() => command('diff', 'old.yaml', 'other.yaml')),
      { atMost: 1000 },
      'ms',
    );
  }
}
