import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'rolldown';

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const sources = readdirSync('src', { recursive: true }).map((path) => `src/${path.replaceAll('\\', '/')}`);
const entries = (pattern, folder) =>
  Object.fromEntries(
    sources.filter((path) => pattern.test(path)).map((path) => [`${folder}/${basename(path).split('.')[0]}`, path]),
  );

await build({
  input: {
    index: 'src/index.ts',
    authguard: 'src/cli/main.ts',
    // Each command is an entry of its own, so that running one loads no other.
    ...entries(/^src\/cli\/commands\/[^/]+\.ts$/, 'commands'),
    ...entries(/\.worker\.ts$/, 'workers'),
  },
  platform: 'node',
  external: (id) => Object.keys(dependencies).some((name) => id === name || id.startsWith(`${name}/`)),
  output: { dir: 'dist', format: 'esm', cleanDir: true, chunkFileNames: 'chunks/[name]-[hash].js' },
});
