import { Writable } from 'node:stream';
import { expect, test } from 'vitest';
import { ServiceLog } from '../../src/service/serve-log.ts';
import { act, ROBOT, rig, settle } from '../support/rig.ts';

/** A log whose reader can stall. */
function logged() {
  const lines = [];
  const reader = { isStalled: false, resume: () => {} };
  const output = new Writable({
    write(line, _encoding, done) {
      lines.push(JSON.parse(line));
      if (reader.isStalled) reader.resume = done;
      else done();
    },
  });
  return { log: new ServiceLog(output), lines, reader };
}

test('a stream of velocities is one line, so that it cannot crowd out a denial', async () => {
  const { log, lines } = logged();
  const r = await rig({ allow: [act('drive')], limits: { speed: 0.5 } });
  await settle();
  r.gate.subscribe((record) => log.record(ROBOT, record));
  for (let count = 0; count < 300; count++) await r.gate.propose(act('drive', { speed: 0.2 }));
  await r.gate.propose(act('drive', { speed: 0.9 }));
  await settle();
  expect(lines.map(({ level, reason }) => `${level} ${reason}`)).toEqual(['info granted', 'warn limit_exceeded']);
  expect(await r.log('decision')).toHaveLength(301);
});

test('lines that nobody reads are dropped, and the next one counts them', async () => {
  const { log, lines, reader } = logged();
  reader.isStalled = true;
  for (let count = 0; count < 1000; count++) log.write('info', 'note', { text: 'x'.repeat(1000) });
  reader.isStalled = false;
  reader.resume();
  await settle();
  const kept = lines.length;
  log.write('info', 'last', {});
  expect(kept).toBeLessThan(300);
  expect(lines.at(-1)).toMatchObject({ event: 'last', dropped: 1000 - kept });
});
