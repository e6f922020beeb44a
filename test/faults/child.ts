// A gate process for others to kill or starve of disk: child <gate folder> <missions to see ended>
import { writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { openGate } from '../../src/service/library.ts';
import { Crew } from './crew.ts';

const [folder, missions] = process.argv.slice(2);
/** Not buffered, so that a kill cannot take back what was noted. */
const crew = new Crew((note) => void writeSync(1, `${JSON.stringify(note)}\n`));

/** On a busy machine, another process may hold the gate for longer than `openGate` waits. */
const open = () =>
  openGate(folder, { driver: crew.driver }).catch((error) => {
    if (/in use by another process/.test(error.message)) return open();
    writeSync(2, `The gate did not open: ${error.message}`);
    process.exit(1);
  });

crew.note({ opening: true });
const gate = await open();
crew.note({ open: true });
await crew.serve(gate, Number(missions), () => {
  crew.note({ trouble: gate.status().trouble });
  return sleep(50);
});
await gate.close();
