import { chmodSync, copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { build } from 'rolldown';

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
// Short commands need these. Bundled, they load as a few files, not hundreds.
const BUNDLED = ['canonicalize', 'commander', 'js-yaml', 'yaml', 'zod'];
const external = Object.keys(dependencies).filter((name) => !BUNDLED.includes(name));
const installed = (name, file) => join(dirname(createRequire(import.meta.url).resolve(`${name}/package.json`)), file);
const joined = (files) => files.map((file) => readFileSync(file, 'utf8')).join('\n');
const sources = readdirSync('src', { recursive: true }).map((path) => `src/${path.replaceAll('\\', '/')}`);
const entries = (pattern, folder) =>
  Object.fromEntries(
    sources.filter((path) => pattern.test(path)).map((path) => [`${folder}/${basename(path).split('.')[0]}`, path]),
  );

/** Commander loads this at once, for subcommands that are programs of their own. We have none. */
const withoutChildProcesses = {
  name: 'without-child-processes',
  transform: {
    filter: { id: /commander.lib.command\.js$/ },
    handler: (code) => code.replace("require('node:child_process')", 'undefined'),
  },
};

// CommonJS, because Node takes a third longer to start the same program as ES modules.
const { output } = await build({
  input: {
    index: 'src/index.ts',
    authguard: 'src/cli/main.ts',
    console: 'src/console/index.ts',
    // Each command is an entry of its own, so that running one loads no other.
    ...entries(/^src\/cli\/commands\/[^/]+\.ts$/, 'commands'),
    ...entries(/\.worker\.ts$/, 'workers'),
  },
  platform: 'node',
  external: (id) => external.some((name) => id === name || id.startsWith(`${name}/`)),
  plugins: [withoutChildProcesses],
  output: {
    dir: 'dist',
    format: 'cjs',
    strict: true,
    exports: 'named',
    comments: false,
    cleanDir: true,
    entryFileNames: '[name].cjs',
    chunkFileNames: 'chunks/[name]-[hash].cjs',
  },
});
// `npm install --global .` links to this file, and the link must outlive a build.
chmodSync('dist/authguard.cjs', 0o755);
const exported = output.find(({ fileName }) => fileName === 'index.cjs').exports;
writeFileSync('dist/index.js', `export { ${exported.join(', ')} } from './index.cjs';\n`);
writeFileSync('dist/LICENSES.txt', joined(BUNDLED.map((name) => `node_modules/${name}/LICENSE`)));

// The console's page. All that it loads is in dist/page.
const APP = 'src/console/app';
const FONT = '@fontsource-variable/inter';

await build({
  input: `${APP}/main.tsx`,
  platform: 'browser',
  tsconfig: `${APP}/tsconfig.json`,
  output: { file: 'dist/page/app.js', format: 'esm', minify: true },
});
writeFileSync('dist/page/app.css', joined(sources.filter((path) => path.startsWith(`${APP}/styles/`)).sort()));
writeFileSync('dist/page/LICENSES.txt', joined([installed('preact', 'LICENSE'), installed(FONT, 'LICENSE')]));
copyFileSync(installed(FONT, 'files/inter-latin-wght-normal.woff2'), 'dist/page/inter.woff2');
for (const file of ['index.html', 'icon.svg']) copyFileSync(`${APP}/${file}`, `dist/page/${file}`);
