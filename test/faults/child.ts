// A gate process for others to kill or starve of disk: child <gate folder> <missions to see ended>
import { writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { openGate } from '../../src/service/host.ts';
import { Crew } from './crew.ts';

const [folder, missions] = process.argv.slice(2);
/** Not buffered, so that a kill cannot take back what was noted. */
const crew = new Crew((note) => void writeSync(1, `${JSON.stringify(note)}\n`));

async function open(triesLeft) {
  try {
    return await openGate(folder, { driver: crew.driver });
  } catch (error) {
    if (triesLeft === 0) throw error;
    crew.note({ trouble: error.message });
    return open(triesLeft - 1);
  }
}

crew.note({ opening: true });
const gate = await open(50);
crew.note({ open: true });
await crew.serve(gate, Number(missions), () => {
  crew.note({ trouble: gate.status().trouble });
  return sleep(50);
});
await gate.close();
