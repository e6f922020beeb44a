import { expect } from 'vitest';
import { guide } from '../support/reader.ts';

guide('docs/audit.md', async (reader) => {
  await reader.beginWithGate();
  reader.install('.cache/tlog');
  const { origin, key } = JSON.parse(await reader.type('mkdir cold\nauthguard audit key --json'));
  reader.replace({ ORIGIN: origin, KEY: key, '/mnt/cold': 'cold' });
  const printed = await reader.follow();
  expect(printed.match(/^OK: /gm)).toHaveLength(4);
  expect(await reader.type('witnessctl list-logs -db witness.db')).toContain(origin);
});
