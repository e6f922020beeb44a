import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { initGate } from '../../src/service/init.ts';
import { bundle } from '../support/bundle.mjs';
import { scratchFolder } from '../support/scratch.ts';
import { PEOPLE, ROBOT, SITE_FILE } from './crew.ts';

export const newFolder = () =>
  initGate(join(scratchFolder(), 'gate'), { robot: ROBOT, site: SITE_FILE, people: PEOPLE });

/** Builds child.ts for a test file. Returns a function that runs it, under another program if one is given. */
export function childProgram() {
  let file = '';
  beforeAll(async () => {
    file = await bundle('test/faults/child.ts');
  });
  afterAll(() => rmSync(file));

  return async (folder, missions, { under = [], onNote } = {}) => {
    const [program, ...args] = [...under, process.execPath, file, folder.path, `${missions}`];
    const child = spawn(program, args);
    onTestFinished(() => void child.kill('SIGKILL'));
    const notes = [];
    let errors = '';
    child.stderr.on('data', (text) => {
      errors += text;
    });
    createInterface(child.stdout).on('line', (line) => {
      notes.push(JSON.parse(line));
      onNote?.(notes, child);
    });
    const [status, signal] = await once(child, 'close');
    return { notes, status, signal, errors };
  };
}
