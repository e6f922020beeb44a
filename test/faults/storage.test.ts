import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { readSite } from '../../src/authoring/site.ts';
import { SetClock } from '../../src/gate/clock.ts';
import { Gate } from '../../src/gate/gate.ts';
import { openSafety } from '../../src/service/safety.ts';
import { Crew, PEOPLE, ROBOT, SITE_FILE } from './crew.ts';
import { FaultyStore } from './faulty-store.ts';
import { brokenPromises, inquest } from './inquest.ts';

const site = readSite(SITE_FILE);
const safety = await openSafety(site);
const sealKey = Buffer.alloc(32, 1);
const fail = () => Promise.reject(new Error('the disk failed'));

/** What becomes of the chosen call. `lasts` extends the fault to each write in that many milliseconds. */
const FAULTS = {
  fails: { act: fail },
  'lands and is reported as failed': { act: (call) => call().then(fail) },
  'finds the disk full for 3 s': { act: fail, lasts: 3000 },
  'takes 1 s': { act: (call, wait) => wait(1000).then(call) },
  'hangs for 8 s and then lands': { act: (call, wait) => wait(8000).then(call) },
};

/** Runs one mission from an empty log to its end, with a fault at one call. */
async function runWith({ act, lasts = 0 }, nth) {
  const [clock, store, notes] = [new SetClock(1_800_000_000_000), new FaultyStore(), []];
  const wait = (time) => new Promise((done) => clock.after(time, done));
  const crew = new Crew((note) => {
    notes.push(note);
    // The read is made at once, before any later commit can land.
    if (note.sent)
      store.disk.span().then(({ last }) => last < note.sent && notes.push({ fault: 'sent before its commit' }));
  });
  let [until, isFaulty, isOver] = [0, false, false];
  store.meddle = async (call, { number, isWrite }) => {
    if (number === nth) until = clock.steady() + lasts;
    else if (!isWrite || clock.steady() >= until) return call();
    isFaulty = true;
    return act(call, wait).finally(() => {
      isFaulty = false;
    });
  };
  const passTime = async () => {
    for (let turn = 0; !isOver; turn++) {
      await nextTurn();
      clock.advance(250);
      // Half of the runs send stops while the call is stuck. The others leave its action to wait.
      if (isFaulty && crew.gate && turn % 2 === 0 && sendsStops) crew.stop();
      if (turn > 1000) throw new Error(`the gate never recovered from a fault at call ${nth}`);
    }
  };
  const sendsStops = nth % 2 === 0;
  const serve = async () => {
    const open = () =>
      Gate.open({ id: 'faults', robot: ROBOT, site, safety, sealKey, store, clock, driver: crew.driver });
    const reopen = () => open().catch(() => wait(500).then(reopen));
    const gate = await reopen();
    for (const enrolment of PEOPLE)
      while (!(await gate.trust({ change: 'add', ...enrolment })).accepted) await wait(250);
    await crew.serve(gate, 2, () => wait(250));
    await crew.tryOldAuthority(gate.status());
    await gate.close();
    isOver = true;
  };
  await Promise.all([serve(), passTime()]);
  return { notes, calls: store.calls, ...(await inquest(notes, store.disk, sealKey)) };
}

const clean = await runWith({}, 0);

test.each(Object.keys(FAULTS))('no promise is broken, whichever storage call %s', async (fault) => {
  expect(clean.calls).toBeGreaterThan(40);
  for (let nth = 1; nth <= clean.calls; nth++) {
    expect((await runWith(FAULTS[fault], nth)).broken, `at call ${nth}`).toEqual([]);
  }
});

test('the inquest notices a lost record, a second dispatch, an unrecorded one and a revived token', () => {
  const { notes, records, broken } = clean;
  const sent = notes.find(({ job }) => job);
  const token = notes.find(({ fields }) => fields?.kind === 'mission');
  expect(broken).toEqual([]);
  expect(brokenPromises(notes, records.slice(0, 10)).join()).toMatch(/is lost/);
  expect(brokenPromises([sent, ...notes], records).join()).toMatch(/sent twice/);
  expect(brokenPromises([{ ...sent, sent: 1 }], records).join()).toMatch(/no record/);
  expect(brokenPromises([...notes, token], records).join()).toMatch(/accepted twice/);
});
