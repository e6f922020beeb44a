import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { onTestFinished } from 'vitest';
import { initGate } from '../../src/service/init.ts';
import { scratchFolder } from '../support/scratch.ts';
import { PEOPLE, ROBOT, SITE_FILE } from './crew.ts';

export const newFolder = () =>
  initGate(join(scratchFolder(), 'gate'), { robot: ROBOT, site: SITE_FILE, people: PEOPLE });

/** Runs child.ts, under another program if one is given. */
export async function runChild(folder, missions, { under = [], onNote } = {}) {
  const [program, ...args] = [...under, process.execPath, 'test/faults/child.ts', folder.path, `${missions}`];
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
}
