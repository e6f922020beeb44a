import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'rolldown';
import { type Bench, race, type Timing } from '../measure.ts';

const SIGN = 'mission sign mission.yaml --key operator.key --yes --out';

const CRYPTO = "require('node:crypto').hash('sha256', '');";
const LOG = "new (require('node:sqlite').DatabaseSync)('gate/log.db').prepare('SELECT 1 FROM owner').get();";
const THREAD = "new (require('node:worker_threads').Worker)('./log.cjs'); require('node:net');";
const MAP = "require('pngjs').PNG.sync.read(require('node:fs').readFileSync('map.png'));";
const LIBRARIES = `
  import { readFileSync } from 'node:fs';
  import { Command } from 'commander';
  import { parseEvents } from 'js-yaml';
  import * as z from 'zod';
  new Command().parse([], { from: 'user' });
  z.strictObject({ events: z.array(z.unknown()) }).parse({ events: parseEvents(readFileSync('site.yaml', 'utf8'), {}) });`;

/** Programs with none of our code, which do only what a command cannot avoid. */
const FLOORS = {
  log: ['crypto, and opening the log', `${CRYPTO}${LOG}`],
  thread: ['crypto, and opening the log in a thread', `${CRYPTO}${THREAD}`],
  files: ['crypto, and a file read with commander, js-yaml and zod', `${LIBRARIES}${CRYPTO}`],
  'files-log': ['that, and opening the log', `${LIBRARIES}${CRYPTO}${LOG}`],
  'files-thread': ['that, and opening the log in a thread', `${THREAD}require('./files.cjs');`],
  'files-map': ['that, and decoding the map', `${THREAD}require('./files.cjs');${MAP}`],
} as const;
type Floor = keyof typeof FLOORS;

/** Each command, with the floor under it. With no gate running, `status` and `run` open the gate themselves. */
const ALONE: Readonly<Record<string, Floor | undefined>> = {
  '--help': undefined,
  [`${SIGN} -`]: 'files',
  'audit verify': 'files-log',
  status: 'files-thread',
  'run plan.jsonl --dry-run': 'files-map',
};

/** Bundled as the command is. */
async function writeFloors(folder: string): Promise<void> {
  for (const [name, [, source]] of Object.entries(FLOORS)) {
    const input = join(folder, `${name}.js`);
    writeFileSync(input, source);
    const output = { file: join(folder, `${name}.cjs`), format: 'cjs', comments: false } as const;
    await build({ input, platform: 'node', external: ['pngjs', './files.cjs'], output });
  }
}

/** The command as it is where the package was built by another Node, whose bytecode is of no use. */
function withoutBytecode(folder: string): string {
  cpSync('dist', join(folder, 'dist'), { recursive: true, filter: (path) => basename(path) !== 'bytecode' });
  cpSync('package.json', join(folder, 'package.json'));
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'));
  return join(folder, 'dist/authguard.cjs');
}

/** Whole commands on the ward example, from starting the process to its exit. */
export default async function command(bench: Bench): Promise<void> {
  const cwd = bench.scratch;
  cpSync(resolve('examples/ward'), cwd, { recursive: true });
  await writeFloors(cwd);
  const plain = withoutBytecode(join(cwd, 'package'));
  // Extra certificates are read at every start of Node, which would pad both sides.
  const { NODE_EXTRA_CA_CERTS: _unread, ...env } = process.env;
  const node = (...args: string[]): unknown => execFileSync(process.execPath, args, { cwd, env, stdio: 'ignore' });
  const run = (words: string, file = bench.command): unknown => node(file, ...words.split(' '));
  run('key new operator --no-passphrase');
  run('init gate --robot medbot-01 --site site.yaml --operator operator.pub');
  run(`${SIGN} mission.token`);
  run('mission activate mission.token');

  async function time(
    commands: Readonly<Record<string, Floor | undefined>>,
    floors: Floor[],
    when: string,
  ): Promise<void> {
    const times: Record<string, Timing> = await race(
      {
        ...Object.fromEntries(Object.keys(commands).map((words) => [words, () => run(words)])),
        ...Object.fromEntries(Object.keys(commands).map((words) => [`plain ${words}`, () => run(words, plain)])),
        ...Object.fromEntries(floors.map((name) => [name, () => node(`${name}.cjs`)])),
        node: () => node('-e', '0'),
      },
      { seconds: 0.5 },
    );
    const ms = (side: string): number => (times[side] as Timing).p50 / 1000;
    bench.figure(`node -e 0${when}`, ms('node'), 'ms');
    for (const name of floors)
      bench.figure(`floor${when}: ${FLOORS[name][0]}, over node -e 0`, ms(name) / ms('node'), 'x');
    for (const [words, floor] of Object.entries(commands)) {
      const name = `authguard ${words.split(' ').slice(0, 2).join(' ')}${when}`;
      bench.figure(name, ms(words), 'ms');
      bench.goal(`${name}, over node -e 0`, ms(words) / ms('node'), { atMost: 3 });
      bench.figure(`${name}, without bytecode, over node -e 0`, ms(`plain ${words}`) / ms('node'), 'x');
      if (floor) bench.figure(`${name}, over its floor`, ms(words) / ms(floor), 'x');
    }
  }
  await time(ALONE, Object.keys(FLOORS) as Floor[], '');

  const server = spawn(process.execPath, [bench.command, 'serve', '--port', '0'], {
    cwd,
    env,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  try {
    await once(server.stdout, 'data');
    await sleep(3000);
    const resident = Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, 'utf8'))?.[1]);
    bench.goal('an idle gate, resident', (resident * 1024) / 1e6, { atMost: 100 }, 'MB');
    await time({ status: undefined, 'run plan.jsonl --dry-run': 'files' }, ['files'], ', served');
    // Last, since a halted gate refuses the plan.
    await time({ halt: undefined }, [], ', served and halted');
  } finally {
    server.kill();
    await once(server, 'exit');
  }
}
