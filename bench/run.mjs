import { execSync, fork } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { cpus, loadavg, totalmem } from 'node:os';
import { basename, isAbsolute, join } from 'node:path';
import { parseArgs } from 'node:util';
import { build } from 'rolldown';

const root = join(import.meta.dirname, '..');
const built = join(root, '.cache/bench');
const all = readdirSync(join(root, 'bench/suites')).flatMap((file) =>
  file.endsWith('.ts') ? [basename(file, '.ts')] : [],
);
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    json: { type: 'boolean' },
    seed: { type: 'string' },
    profile: { type: 'boolean' },
    only: { type: 'string' },
  },
});
const names = positionals.length > 0 ? positionals : all;
if (names.some((name) => !all.includes(name))) {
  console.error(`The suites are: ${all.join(', ')}`);
  process.exit(2);
}

async function prepare() {
  const run = (command, cwd) => execSync(command, { cwd, stdio: ['ignore', 2, 2] });
  // `npm ls` fails if a peer is missing, or is not the pinned version.
  run('npm ls --silent >/dev/null || npm ci --ignore-scripts', join(root, 'bench'));
  run('npm run --silent build', root);
  await build({
    input: {
      measure: 'bench/measure.ts',
      ...Object.fromEntries(names.map((name) => [name, `bench/suites/${name}.ts`])),
    },
    cwd: root,
    platform: 'node',
    external: (id) => !id.startsWith('.') && !isAbsolute(id) && !id.startsWith('bench/'),
    output: { dir: built, format: 'esm', cleanDir: true },
  });
  // From here the peers resolve first, and then the package's own dependencies.
  symlinkSync(join(root, 'bench/node_modules'), join(built, 'node_modules'), 'junction');
}

const rounded = (value) => Number(value.toPrecision(3)).toLocaleString('en-US', { maximumFractionDigits: 4 });

function show({ name, unit, value, p95, p99, small, goal, met }) {
  const growth = small === undefined ? '' : `  small ${rounded(small)}  ratio ${rounded(value / small)}`;
  const tail = p95 === undefined ? '' : `  p95 ${rounded(p95)}  p99 ${rounded(p99)}`;
  const aim = goal && (goal.atLeast === undefined ? `at most ${goal.atMost}` : `at least ${goal.atLeast}`);
  console.log(
    `  ${name.padEnd(72)} ${rounded(value).padStart(9)} ${unit}${tail}${growth}${aim ? `  ${met ? 'met' : 'MISSED'}: ${aim}` : ''}`,
  );
}

/** Each suite gets a process of its own, so that none warms or pollutes another. */
async function runSuite(name, seed) {
  const scratch = mkdtempSync(join(root, '.cache/scratch-'));
  const settings = JSON.stringify({ seed, scratch, only: values.only, command: join(root, 'dist/authguard.cjs') });
  // Biscuit imports its WebAssembly as a module, of which Node warns.
  const execArgv = ['--expose-gc', '--disable-warning=ExperimentalWarning'];
  if (values.profile)
    execArgv.push('--cpu-prof', `--cpu-prof-dir=${join(root, '.cache')}`, `--cpu-prof-name=${name}.cpuprofile`);
  const stdio = ['ignore', 2, 2, 'ipc'];
  const child = fork(join(root, 'bench/suite-process.mjs'), [join(built, `${name}.js`), settings], {
    cwd: root,
    execArgv,
    stdio,
  });
  const figures = [];
  if (!values.json) console.log(`\n${name}`);
  child.on('message', (figure) => {
    figures.push(figure);
    if (!values.json) show(figure);
  });
  const [status] = await once(child, 'close');
  rmSync(scratch, { recursive: true, force: true });
  if (status !== 0) process.exitCode = 1;
  return { failed: status !== 0, figures };
}

mkdirSync(built, { recursive: true });
await prepare();
const seed = values.seed === undefined ? randomInt(2 ** 31) : Number(values.seed);
const machine = {
  cpu: cpus()[0].model,
  cores: cpus().length,
  gib: Math.round(totalmem() / 2 ** 30),
  node: process.version,
  load: loadavg()[0],
};
if (!values.json)
  console.log(`${machine.cores} cores of ${machine.cpu}, Node ${machine.node}, load ${machine.load}, seed ${seed}`);
const suites = {};
for (const name of names) suites[name] = await runSuite(name, seed);
if (values.json) console.log(JSON.stringify({ version: 1, seed, machine, suites }, null, 1));
