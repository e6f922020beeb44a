import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { guide } from '../support/reader.ts';

guide('docs/maps.md', async (reader) => {
  await reader.begin('depot');
  cpSync(join(process.env.AUTHGUARD_SHARED ?? '../shared', 'data/nav2'), reader.folder, { recursive: true });
  await reader.follow();
  expect(await reader.type('cat site.yaml site.svg')).toMatch(/keep_out_mask.*<svg/s);
});
