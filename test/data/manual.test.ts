import { cpSync } from 'node:fs';
import { expect } from 'vitest';
import { outside } from '../support/outside-data.ts';
import { guide } from '../support/reader.ts';

guide('docs/maps.md', async (reader) => {
  await reader.begin('depot');
  cpSync(outside('data/nav2'), reader.folder, { recursive: true });
  await reader.follow();
  expect(await reader.type('cat site.yaml site.svg')).toMatch(/keep_out_mask.*<svg/s);
});
