import { hash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import Module, { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Script } from 'node:vm';

// Compiling is half of a short command's time, so the build keeps V8's bytecode for the largest chunks.

const DIST = dirname(fileURLToPath(import.meta.url));
/** V8 takes bytecode from another build of its own version, and may then crash. */
const NODE = [process.version, process.platform, process.arch, statSync(process.execPath).size].join('-');

/** V8 compares only the length of the source, so the name says which source and which Node the bytecode is for. */
export function cacheFileOf(source: Buffer): string {
  return join(DIST, 'bytecode', NODE, hash('sha256', source));
}

export function compile(filename: string, source: Buffer, cachedData?: Buffer): Script {
  return new Script(Module.wrap(source.toString()), { filename, cachedData });
}

/** From now on `require` uses the bytecode that the build left. Any other file loads as usual, and nothing is written. */
export function useCodeCache(): void {
  const { extensions } = createRequire(import.meta.url);
  const usual = extensions['.cjs'] ?? extensions['.js'];
  extensions['.cjs'] = (module, file) => {
    const source = file.startsWith(join(DIST, 'chunks')) && readFileSync(file);
    const cache = source && cacheFileOf(source);
    if (!cache || !existsSync(cache)) return usual(module, file);
    const run = compile(file, source, readFileSync(cache)).runInThisContext();
    run(module.exports, (id: string) => module.require(id), module, file, dirname(file));
  };
}
