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

function shapes(random: () => number, size: number): Record<string, Grants> {
  const any = (list: readonly string[]): string => list[Math.floor(random() * list.length)] as string;
  const handle = (at: number): Grant => ({
    action: at % 2 ? 'place' : 'pick',
    args: { object: objects[(at >> 1) % GRANTS] },
    when: { at: any(places) },
  });
  const go = (): Grant => ({ action: 'navigate', args: { to: [any(places), any(places)] } });
  const many = (count: number, make: (at: number) => Grant): Grant[] =>
    Array.from({ length: count }, (_, at) => make(at));
  const anywhere = [{ action: 'navigate', args: { to: 'floor' } }];
  return {
    'steps in a row': { steps: many(size - 1, handle), allow: anywhere },
    'steps in any order': { steps: many(size - 1, (at) => ({ ...handle(at), after: [] })), allow: anywhere },
    'standing grants, some high risk': {
      allow: many(size, (at) => ({ ...(at % 3 ? handle(at) : go()), max_uses: 2, risk: at % 10 ? 'low' : 'high' })),
    },
    [MIXED]: { steps: many(size / 2, handle), allow: many(size / 2, go) },
  };
}

/** The one shape in which a mission may have 10,000 grants: `steps` and `allow` hold 5,000 each. */
const MIXED = 'half steps, half standing grants';

/** The longest way to a difference. */
function withLastChanged({ steps, allow }: Grants): Grants {
  const changed = (grants: Grant[]): Grant[] =>
    grants.with(-1, { ...grants.at(-1), action: 'speak', args: { text: 'done' } });
  return steps ? { steps: changed(steps), allow } : { allow: changed(allow ?? []) };
}

function median(run: () => unknown): number {
  const times = Array.from({ length: REPEATS }, () => {
    const start = performance.now();
    run();
    return performance.now() - start;
  });
  return times.sort((a, b) => a - b)[REPEATS >> 1] as number;
}

const COMMANDS = {
  'mission lint': ['lint', 'old.yaml'],
  'mission diff, a lower limit': ['diff', 'old.yaml', 'slower.yaml'],
  'mission diff, the last grant changed': ['diff', 'old.yaml', 'last.yaml'],
  'mission diff, all grants changed': ['diff', 'old.yaml', 'other.yaml'],
};

export default async function authoring(bench: Bench): Promise<void> {
  const site = parseSite(siteFile);
  const random = (): number => bench.random();
  // Extra certificates are read at every start of Node.
  const { NODE_EXTRA_CA_CERTS: _unread, ...env } = process.env;
  const command = (args: readonly string[]): number =>
    median(() => {
      const options = { cwd: bench.scratch, env, maxBuffer: Infinity };
      const { status, stderr } = spawnSync(process.execPath, [bench.command, 'mission', ...args], options);
      if (stderr.length > 0 || (status !== 0 && status !== 1)) throw new Error(String(stderr));
    });
  writeFileSync(join(bench.scratch, 'site.yaml'), missionText(siteFile));

  /** Writes the files that the commands read, and checks the verdicts on them. */
  function prepare(shape: string, size: number): { old: Mission; other: Mission } {
    const write = (name: string, grants: Grants, speed = 0.6): Mission => {
      const terms = { name, robot: 'r', valid_for: '1h', stay_within: ['floor'], limits: { speed } };
      const text = missionText({ ...terms, ...grants });
      writeFileSync(join(bench.scratch, `${name}.yaml`), text);
      return completeMission(parseMission(text, site), { now: 0, issuer: '' });
    };
    const [first, second] = [shapes(random, size)[shape], shapes(random, size)[shape]] as [Grants, Grants];
    const [old, other] = [write('old', first), write('other', second)];
    const widens = [other, write('last', withLastChanged(first))].every((next) => diff(old, next).verdict === 'widens');
    if (!widens || !diff(old, write('slower', first, 0.4)).onlyNarrows) throw new Error(`diff misjudged ${shape}`);
    return { old, other };
  }

  for (const shape of Object.keys(shapes(random, GRANTS))) {
    const { old, other } = prepare(shape, GRANTS);
    // A copy has no compiled policy yet.
    const [linted, diffed] = [median(() => lint({ ...old }, site)), median(() => diff(old, other, { site }))];
    bench.figure(`${shape}: lint, in process`, linted, 'ms');
    bench.figure(`${shape}: diff, in process, all grants changed`, diffed, 'ms');
    for (const [name, args] of Object.entries(COMMANDS))
      bench.goal(`${shape}: ${name}`, command(args), { atMost: 1000 }, 'ms');
  }
  prepare(MIXED, 10 * GRANTS);
  for (const [name, args] of Object.entries(COMMANDS)) bench.figure(`10,000 grants: ${name}`, command(args), 'ms');
}
