import { statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runCommand } from '../support/command.ts';
import { scratchFolder } from '../support/scratch.ts';

it('makes a private key that only its passphrase opens, and never overwrites one', async () => {
  const folder = scratchFolder();
  const key = (line, passphrase = '') =>
    runCommand(folder, ['key', ...line.split(' ')], { AUTHGUARD_PASSPHRASE: passphrase });
  expect(await key('new a')).toMatchObject({ status: 2, stderr: expect.stringContaining('--no-passphrase') });
  const { id } = JSON.parse((await key('new a --json', 'right')).stdout);
  expect(statSync(join(folder, 'a.key')).mode & 0o777).toBe(0o600);
  expect((await key('new a --no-passphrase')).status).toBe(2);
  expect([(await key('show a.pub')).stdout, (await key('show a.key', 'right')).stdout]).toEqual([`${id}\n`, `${id}\n`]);
  expect(await key('show a.key', 'wrong')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('a.key: the passphrase is wrong'),
  });
});
