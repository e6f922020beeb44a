// Vitest loads every module again for each mutant, which takes hours. Mocha keeps one bundle loaded.
import { readdirSync } from 'node:fs';
import { build } from 'rolldown';

const folders = ['mission', 'approval', 'signing', 'audit', 'gate'].map((name) => `test/${name}`);
const tests = folders.flatMap((folder) =>
  readdirSync(folder).flatMap((file) => (file.endsWith('.test.ts') ? [`${folder}/${file}`] : [])),
);
const adapter = `${import.meta.dirname}/vitest-on-mocha.mjs`;

await build({
  input: tests,
  platform: 'node',
  tsconfig: false,
  plugins: [
    {
      name: 'vitest-on-mocha',
      resolveId(id, importer) {
        if (id === 'vitest' && importer !== adapter) return adapter;
        return importer && /^[\w@]/.test(id) ? { id, external: true } : null;
      },
    },
  ],
  output: { dir: '.cache/mutation', format: 'esm', cleanDir: true, chunkFileNames: 'chunks/[name].js' },
});
