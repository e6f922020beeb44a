import { execSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { examine } from '../../src/service/doctor.ts';
import { gateFolder } from '../support/served-gate.ts';

const SERVER = `"${process.execPath}" "${resolve('test/support/robot-mcp-server.mjs')}"`;

test('its advice can be pasted into a shell, and a robot that is set up without state does not fail', async () => {
  const { folder, path } = await gateFolder({ mcp: SERVER });
  writeFileSync(path("olga's spare.key"), '', { mode: 0o644 });
  const failures = async () => (await examine(folder)).filter(({ verdict }) => verdict === 'fail');
  const [{ check, message }] = await failures();
  expect(check).toBe('keys');
  execSync(message.split('Run: ')[1]);
  expect(await failures()).toEqual([]);
});
