// A real gate process, with strace failing one system call on its SQLite files. AUTHGUARD_STRIDE=1 tries every call.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FILES } from '../../src/service/gate-files.ts';
import { inquestOnFolder } from '../faults/inquest.ts';
import { newFolder, runChild } from '../faults/processes.ts';

/** The system call, what happens to it, to how many calls in a row, and how many calls apart the tries are. */
const FAULTS = {
  'a write fails': ['pwrite64', 'error=EIO', 1, 37],
  'the disk is full for three writes': ['pwrite64', 'error=ENOSPC', 3, 47],
  'the process is killed at a write': ['pwrite64', 'signal=KILL', 1, 43],
  'a sync fails': ['fsync', 'error=EIO', 1, 7],
  'a sync takes 0.3 s': ['fsync', 'delay_enter=300000', 1, 9],
};

test.each(Object.keys(FAULTS))('no promise is broken when %s', { timeout: 3_600_000 }, async (name) => {
  const [call, fault, calls, stride] = FAULTS[name];
  let [tries, noticed] = [0, 0];
  for (let nth = 1; ; nth += Number(process.env.AUTHGUARD_STRIDE ?? stride), tries++) {
    const folder = await newFolder();
    const [log, trace] = [folder.locate(FILES.log), folder.locate('../trace')];
    const inject = `inject=${call}:${fault}:when=${nth}..${nth + calls - 1}`;
    const under = ['strace', '-f', '-o', trace, '-P', log, '-P', `${log}-wal`, '-e', `trace=${call}`, '-e', inject];
    const lives = [await runChild(folder, 1, { under })];
    if (!/INJECTED|DELAYED|killed by SIGKILL/.test(readFileSync(trace, 'utf8'))) break;
    if (lives[0].signal || lives[0].errors.startsWith('The gate did not open')) lives.push(await runChild(folder, 1));
    expect([lives.at(-1).status, lives.at(-1).errors], `at call ${nth}`).toEqual([0, '']);
    const { broken, records } = await inquestOnFolder(
      lives.flatMap(({ notes }) => notes),
      folder,
    );
    expect(broken, `at call ${nth}`).toEqual([]);
    expect(records.find(({ kind }) => kind === 'end')).toMatchObject({ status: 'completed' });
    if (lives.length > 1 || lives[0].notes.some(({ trouble }) => trouble)) noticed++;
  }
  expect(tries).toBeGreaterThan(1);
  expect(noticed > 0).toBe(!fault.startsWith('delay'));
  if (process.env.AUTHGUARD_STRIDE) console.log(`${name}: ${tries} calls, ${noticed} of them reported as trouble`);
});
