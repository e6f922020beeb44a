import { mkdirSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { build } from 'rolldown';

/** Makes a TypeScript program that plain Node can run. It stays inside the package, where its imports resolve. */
export async function bundle(input, plugins = []) {
  mkdirSync('.cache/bundles', { recursive: true });
  const file = resolve(`.cache/bundles/${basename(input, '.ts')}-${process.pid}.mjs`);
  const external = (id) => !/^[./]/.test(id);
  await build({ input: resolve(input), platform: 'node', external, plugins, output: { file, codeSplitting: false } });
  return file;
}
