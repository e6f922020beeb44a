import { execSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { examine } from '../../src/service/doctor.ts';
import { gateFolder, MCP_ROBOT } from '../support/served-gate.ts';

test('its advice can be pasted into a shell, and a robot that is set up without state does not fail', async () => {
  const { folder, path } = await gateFolder({ mcp: MCP_ROBOT });
  writeFileSync(path("olga's spare.key"), '', { mode: 0o644 });
  const failures = async () => (await examine(folder)).filter(({ verdict }) => verdict === 'fail');
  const [{ check, message }] = await failures();
  expect(check).toBe('keys');
  execSync(message.split('Run: ')[1]);
  expect(await failures()).toEqual([]);
});
