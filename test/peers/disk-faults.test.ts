import { spawnSync } from 'node:child_process';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { openSqliteReader, openSqliteStore } from '../../src/store/sqlite.ts';
import { scratchFolder } from '../support/scratch.ts';

const records = ['1', '2', '3', '4', '5'].map((digit) => digit.repeat(3000));

it.each(['pread64:error=EIO', 'fsync:error=EIO'])(
  'the store loses nothing, and goes on, whichever call fails with %s',
  async (fault) => {
    const folder = scratchFolder();
    const store = await openSqliteStore(join(folder, 'first'));
    await store.commit({ epoch: await store.claim(), first: 1, records: records.slice(0, 1), values: [] });
    await store.close();

    let reported = 0;
    for (let nth = 1; ; nth++) {
      const path = join(folder, `${nth}`);
      copyFileSync(join(folder, 'first'), path);
      const tracing = ['-f', '-P', path, '-P', `${path}-wal`, '-e', `inject=${fault}:when=${nth}`];
      const run = spawnSync('strace', [...tracing, process.execPath, 'test/peers/disk-faults.mjs', path], {
        encoding: 'utf8',
      });
      expect(run.status, run.stderr).toBe(0);
      const log = await openSqliteReader(path);
      expect([await log.read(1, 9), await log.get('last')]).toEqual([records, 5]);
      await log.close();
      if (!run.stderr.includes('(INJECTED)')) break;
      reported += Number(run.stdout);
    }
    expect(reported).toBeGreaterThan(0);
  },
);
