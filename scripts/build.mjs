import { chmodSync, copyFileSync, mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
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

/** Changes the text of a bundled library, and fails the build if a new release no longer has that text. */
function patch(name, id, from, to) {
  let isPatched = false;
  function handler(code) {
    const patched = code.replace(from, to);
    isPatched ||= patched !== code;
    return patched;
  }
  function buildEnd(error) {
    if (!error && !isPatched) throw new Error(`${name}: no file that matches ${id} has ${from}`);
  }
  return { name, transform: { filter: { id }, handler }, buildEnd };
}

/** Commander loads this at once, for subcommands that are programs of their own. We have none. */
const withoutChildProcesses = patch(
  'without-child-processes',
  /commander.lib.command\.js$/,
  "import childProcess from 'node:child_process'",
  'let childProcess',
);

/** js-yaml makes its writer's patterns and all its schemas as it loads. Marked as pure, those that we never use are left out. */
const withoutYamlWriter = patch(
  'without-yaml-writer',
  /js-yaml\.mjs$/,
  /^(var \S+ = )?(?=new (RegExp|Schema)\(|define\w+Tag\()/gm,
  '$&/* @__PURE__ */ ',
);

/**
 * What short commands load, as a few chunks and not a hundred. A chunk holds the modules named, and all that they import
 * which no chunk above it holds. The bundler splits the rest as it likes.
 */
const CHUNKS = {
  words: ['world/parse-action', 'gate/decision', 'authoring/reader/quantities', 'authoring/reader/text-file'],
  options: ['cli/option-values', 'cli/statement-options', 'cli/model-options', 'cli/status-text', 'cli/confirm'],
  keys: ['signing/key-file', 'signing/passkey'],
  'key-files': ['cli/signing-key'],
  reach: ['service/reach', 'service/halt'],
  plans: ['service/read-plan', 'service/run-plan'],
  zod: ['world/name-schema'],
  reader: ['authoring/reader/document', 'authoring/reader/fields'],
  ledger: ['gate/ledger', 'mission/progress'],
  statements: ['gate/statements'],
  site: ['authoring/site'],
  rules: ['gate/judge', 'safety/rules', 'authoring/mission'],
  review: ['authoring/analysis/lint', 'authoring/analysis/diff', 'authoring/summary'],
  signing: ['cli/mission/sign'],
  log: ['service/gate-files', 'service/anchors/anchor', 'gate/snapshot'],
  audit: ['cli/audit/check'],
  maps: ['service/safety'],
  gate: ['gate/gate', 'service/host'],
  simulator: ['service/drivers/simulator'],
};
const groups = Object.entries(CHUNKS).map(([name, modules]) => {
  const files = modules.map((module) => realpathSync(`src/${module}.ts`));
  return { name, test: (id) => files.includes(id) };
});

// CommonJS, because Node takes a third longer to start the same program as ES modules.
const { output } = await build({
  input: {
    index: 'src/index.ts',
    authguard: 'src/cli/start.ts',
    main: 'src/cli/main.ts',
    'code-cache': 'src/cli/code-cache.ts',
    console: 'src/console/index.ts',
    // Each command is an entry of its own, so that running one loads no other.
    ...entries(/^src\/cli\/commands\/[^/]+\.ts$/, 'commands'),
    ...entries(/\.worker\.ts$/, 'workers'),
  },
  platform: 'node',
  external: (id) => external.some((name) => id === name || id.startsWith(`${name}/`)),
  plugins: [withoutChildProcesses, withoutYamlWriter],
  output: {
    dir: 'dist',
    format: 'cjs',
    strict: true,
    exports: 'named',
    comments: false,
    cleanDir: true,
    codeSplitting: { groups },
    entryFileNames: '[name].cjs',
    chunkFileNames: 'chunks/[name]-[hash].cjs',
  },
});
// `npm install --global .` links to this file, and the link must outlive a build.
chmodSync('dist/authguard.cjs', 0o755);
const exported = output.find(({ fileName }) => fileName === 'index.cjs').exports;
writeFileSync('dist/index.js', `export { ${exported.join(', ')} } from './index.cjs';\n`);
writeFileSync('dist/LICENSES.txt', joined(BUNDLED.map((name) => `node_modules/${name}/LICENSE`)));

// Bytecode for those chunks. Code that is loaded from it cannot call `import()`.
const { cacheFileOf, compile } = createRequire(import.meta.url)('../dist/code-cache.cjs');
for (const { name, fileName, code } of output) {
  if (!(name in CHUNKS)) continue;
  if (code.includes('import(')) throw new Error(`${fileName} calls import(): move that call to a module of its own`);
  const source = Buffer.from(code);
  // Every function is compiled now. V8 refuses bytecode that was saved under other flags than the reader's.
  setFlagsFromString('--no-lazy');
  const script = compile(fileName, source);
  setFlagsFromString('--lazy');
  mkdirSync(dirname(cacheFileOf(source)), { recursive: true });
  writeFileSync(cacheFileOf(source), script.createCachedData());
}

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
