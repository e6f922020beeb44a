import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Gate } from '../../src/gate/gate.ts';
import { Arena, OPEN_DOOR, PICK, play, SAFE, SEAL_KEY, tokenOf } from '../games/arena.ts';
import { ROBOT, SITE, START } from '../model/setting.ts';
import { inquest } from './inquest.ts';

const YEAR = 365 * 86_400_000;
const LIFE = 60_000;

const move = fc.oneof(
  fc.record({ wait: fc.integer({ min: 1, max: 30_000 }) }),
  fc.record({ jump: fc.oneof(fc.integer({ min: -90_000, max: 30_000 }), fc.constantFrom(-YEAR, YEAR)) }),
  fc.constant({ restart: true }),
);

test('however the date jumps, a mission gets no more time than was signed, and the gate works afterwards', async () => {
  await play(40, fc.array(move, { minLength: 3, maxLength: 12 }), async (moves) => {
    const arena = await Arena.open();
    const { clock } = arena;
    const token = tokenOf();
    await arena.gate.submit(token);
    let [isOver, hasJumpedOn] = [false, false];
    for (const { wait, jump, restart } of moves) {
      if (wait) clock.advance(wait);
      if (jump) clock.set(clock.wall() + jump);
      if (restart) await arena.restart();
      hasJumpedOn ||= jump > 0;
      const { reason } = await arena.attempt(PICK);
      isOver ||= clock.steady() >= LIFE || clock.wall() >= START + LIFE;
      if (isOver || !hasJumpedOn) expect(reason).toBe(isOver ? 'mission_expired' : 'granted');
      isOver ||= reason === 'mission_expired';
    }
    await arena.say('closure', { robot: ROBOT, mission: 'errand' });
    const now = START + clock.steady();
    clock.set(now);
    expect((await arena.gate.submit(token)).reason).toBe('replayed');
    await arena.gate.submit(tokenOf({ id: 'next', issued: now, starts: now, expires: now + LIFE }));
    expect((await arena.attempt(PICK)).reason).toBe('granted');
    await arena.gate.close();
    expect((await inquest([], arena.store, SEAL_KEY)).broken).toEqual([]);
  });
});

test('a restart with the date set back does not give back the time that a mission stood idle', async () => {
  const arena = await Arena.open();
  await arena.gate.submit(tokenOf({ expires: START + 30 * LIFE }));
  for (let minute = 0; minute < 29; minute++) arena.clock.advance(LIFE);
  arena.clock.set(START);
  await arena.restart();
  arena.clock.advance(3 * LIFE);
  expect((await arena.attempt(PICK)).reason).toBe('mission_expired');
});

test('a mission that a wrong date ended can be renewed, even after a restart', async () => {
  const arena = await Arena.open();
  await arena.gate.submit(tokenOf());
  arena.clock.set(START + 70 * YEAR);
  expect((await arena.attempt(PICK)).reason).toBe('mission_expired');
  await arena.restart();
  arena.clock.set(START);
  await arena.gate.submit(tokenOf({ version: 2 }));
  expect((await arena.attempt(PICK)).reason).toBe('granted');
});

test('a token that was refused as expired stays refused when the date is set back', async () => {
  const arena = await Arena.open();
  const token = tokenOf();
  arena.clock.advance(LIFE);
  expect((await arena.gate.submit(token)).reason).toBe('expired');
  arena.clock.set(START);
  await arena.restart();
  expect((await arena.gate.submit(token)).reason).toBe('replayed');
});

test('setting the date back prolongs no hold, no reading of state and no request for approval', async () => {
  const arena = await Arena.open();
  const { gate, clock } = arena;
  const drive = { action: 'drive', args: { speed: 0.3 } };
  const allow = [drive, OPEN_DOOR, { ...PICK, when: { holding: 'none' } }];
  await gate.submit(tokenOf({ allow, expires: START + YEAR }));
  gate.link.state({ holding: 'none' });
  await gate.propose(OPEN_DOOR);
  await gate.propose(drive);
  const { stops } = arena;
  const { expires } = gate.status().pending[0].request;
  clock.set(START - YEAR);
  clock.advance(500);
  expect(arena.stops).toBe(stops + 1);
  clock.advance(SITE.tolerance.stale);
  expect((await gate.propose(PICK)).reason).toBe('state_unknown');
  clock.advance(expires - START);
  expect(gate.status().pending).toEqual([]);
});

test('a resume from a rollback that was signed under a wrong date does not disable the gate for good', async () => {
  const arena = await Arena.open();
  await arena.gate.close();
  let contradiction = 'it is shorter than its anchor';
  const anchor = {
    contradicts: async () => contradiction,
    send: async () => contradiction,
    restart: async () => {
      contradiction = undefined;
    },
  };
  const { id, robot, site, store, clock, driver } = arena;
  arena.gate = await Gate.open({ id, robot, site, store, clock, driver, anchor, safety: SAFE, sealKey: SEAL_KEY });
  const resume = () => arena.say('resumption', { robot, halt: arena.gate.status().halt.id });
  clock.set(START + 70 * YEAR);
  expect((await resume()).accepted).toBe(true);
  clock.set(START);
  expect((await arena.gate.submit(tokenOf())).message).toMatch(/halt and resume/);
  await arena.gate.halt();
  await resume();
  await arena.gate.submit(tokenOf());
  expect((await arena.attempt(PICK)).reason).toBe('granted');
});
