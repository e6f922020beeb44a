// AUTHGUARD_KILLS=500 npx vitest run --project unit test/faults/kills.test.ts
import { expect, test } from 'vitest';
import { Dice } from '../model/generate.ts';
import { inquestOnFolder } from './inquest.ts';
import { newFolder, runChild } from './processes.ts';

const KILLS = Number(process.env.AUTHGUARD_KILLS ?? 24);

test(`${KILLS} kills of a gate process on SQLite break no promise`, { timeout: KILLS * 20_000 }, async () => {
  const folder = await newFolder();
  const dice = new Dice(1);
  const notes = [];
  for (let kill = 0; kill < KILLS; kill++) {
    // One in five falls while the gate opens the log that the last kill left.
    const [after, delay] = dice.chance(0.2) ? [1, dice.below(250)] : [2 + dice.below(25), dice.below(4)];
    const onNote = ({ length }, child) => length === after && setTimeout(() => child.kill('SIGKILL'), delay);
    const life = await runChild(folder, Infinity, { onNote });
    expect([life.signal, life.errors]).toEqual(['SIGKILL', '']);
    notes.push(...life.notes);
  }
  const begun = Math.max(...notes.map(({ fields }) => Number(fields?.mission ?? 0)));
  const last = await runChild(folder, begun + 2);
  expect([last.status, last.errors]).toEqual([0, '']);
  notes.push(...last.notes);

  const { records, broken } = await inquestOnFolder(notes, folder);
  expect(broken).toEqual([]);
  expect(notes.filter(({ trouble }) => trouble)).toEqual([]);
  const count = (list, key) => list.filter((item) => item[key]).length;
  expect(count(notes, 'sent')).toBeGreaterThan(KILLS / 2);
  expect(count(records, 'unsettled')).toBeGreaterThan(0);
  if (process.env.AUTHGUARD_KILLS) {
    const [sent, unknown, opening] = [
      count(notes, 'sent'),
      count(records, 'unsettled'),
      KILLS + 1 - count(notes, 'open'),
    ];
    console.log({ records: records.length, acknowledged: count(notes, 'record'), sent, unknown, opening });
  }
});
