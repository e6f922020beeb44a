import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { workplace } from '../support/simulated-gate.ts';

/** Notes each chunk that V8 took from bytecode. */
const SPY = `
  const vm = require('node:vm');
  const taken = [];
  vm.Script = class extends vm.Script {
    constructor(source, options) {
      super(source, options);
      if (this.cachedDataRejected === false) taken.push(/([a-z]+)-.{8}.cjs$/.exec(options.filename)[1]);
    }
  };
  process.on('exit', () => console.log(JSON.stringify(taken)));`;

/** A copy of the built package, which a test may change. */
function installed() {
  const { path } = workplace();
  for (const part of ['dist', 'package.json']) cpSync(part, path(part), { recursive: true });
  symlinkSync(resolve('node_modules'), path('node_modules'), 'junction');
  writeFileSync(path('spy.cjs'), SPY);
  function show(...flags) {
    const args = [...flags, '-r', path('spy.cjs'), path('dist/authguard.cjs'), 'mission', 'show', 'mission.yaml'];
    const lines = execFileSync(process.execPath, args, { cwd: 'examples/ward', encoding: 'utf8' }).trim().split('\n');
    return { taken: JSON.parse(lines.pop()), text: lines.join('\n') };
  }
  return { path, show };
}

test('a command runs from the bytecode that the build left', () => {
  const { taken, text } = installed().show();
  expect(taken).toEqual(expect.arrayContaining(['options', 'reader', 'site', 'review']));
  expect(text).toContain('medbot-01');
});

test('a chunk that was edited runs as edited, even at the same length', () => {
  const { path, show } = installed();
  for (const file of readdirSync(path('dist/chunks')).map((name) => join(path('dist/chunks'), name)))
    writeFileSync(
      file,
      readFileSync(file, 'utf8').replaceAll('Everything else is denied', 'Everything else is DENIED'),
    );
  expect(show().text).toContain('Everything else is DENIED');
});

test('another Node, or other flags, compile as usual and write nothing', () => {
  const { path, show } = installed();
  const usual = { taken: [], text: expect.stringContaining('medbot-01') };
  expect(show('--no-opt')).toEqual(usual);
  const [node] = readdirSync(path('dist/bytecode'));
  expect(node).toContain(`${process.version}-${process.platform}-${process.arch}`);
  renameSync(path(`dist/bytecode/${node}`), path('dist/bytecode/another'));
  expect(show()).toEqual(usual);
  expect(readdirSync(path('dist/bytecode'))).toEqual(['another']);
});
