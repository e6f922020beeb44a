// node test/model/many.mjs [--bare] [histories] [first seed]
import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { build } from 'rolldown';

const { values, positionals } = parseArgs({ options: { bare: { type: 'boolean' } }, allowPositionals: true });
const [count = 1_000_000, first = 0] = positionals.map(Number);
const BARE = resolve('test/model/bare.ts');
const withoutCryptography = {
  name: 'bare',
  resolveId: (id, from) => (/\/(statements|chain)\.ts$/.test(id) && from !== BARE ? BARE : null),
  // The site's digest only labels a record.
  transform: (code) => code.replace('digestOf({ site, abilities })', "'site'"),
};
// The bundle stays inside the package, where its imports resolve.
const file = resolve(`.cache/compare-${process.pid}.mjs`);
await build({
  input: resolve('test/model/compare.ts'),
  platform: 'node',
  external: (id) => !/^[./]/.test(id),
  plugins: values.bare ? [withoutCryptography] : [],
  output: { file, codeSplitting: false },
});
const { compare, explain } = await import(file);
rmSync(file);

const reached = new Map();
const seen = (kind) => reached.set(kind, (reached.get(kind) ?? 0) + 1);
const shown = new Map();
let differences = 0;
for (let seed = first; seed < first + count; seed++) {
  const difference = await compare(seed, { seen });
  if ((seed - first + 1) % 25_000 === 0) console.log(`${seed - first + 1} histories, ${differences} differences`);
  if (!difference) continue;
  differences++;
  const kind = `${difference.what} after ${Object.keys(difference.history.at(-1))[0]}`;
  shown.set(kind, (shown.get(kind) ?? 0) + 1);
  if (shown.get(kind) <= 2) console.log(`seed ${seed}, ${await explain(difference)}`);
}
for (const [kind, times] of [...[...reached].sort(), ...shown]) console.log(`${String(times).padStart(9)} ${kind}`);
console.log(`${count} histories, ${differences} differences, ${Math.round(process.cpuUsage().user / 1e6)} s of CPU`);
process.exitCode = differences === 0 ? 0 : 1;
