import { setImmediate as nextTurn } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { COMMIT_DEADLINE } from '../../src/gate/owner.ts';
import { MAX_BACKLOG } from '../../src/gate/pipeline.ts';
import { Arena, OPEN_DOOR, PICK, stepOf, tokenOf } from '../games/arena.ts';
import { FaultyStore } from './faulty-store.ts';

const GO = { action: 'navigate', args: { to: 'bed' } };
const DRIVE = { action: 'drive', args: { speed: 0.3 } };
const SPEAK = { action: 'speak', args: { text: 'hello' } };

async function atWork() {
  const arena = await Arena.open({ store: new FaultyStore() });
  const allow = [{ ...GO, while: { battery: { min: 0.2 } } }, DRIVE, SPEAK, OPEN_DOOR];
  await arena.gate.submit(tokenOf({ steps: [stepOf(PICK)], allow }));
  arena.gate.link.state({ battery: 1 });
  return arena;
}

async function pass({ clock }, time) {
  for (let passed = 0; passed < time; passed += 100) {
    clock.advance(100);
    await nextTurn();
  }
}

async function approveLast(arena) {
  await arena.gate.propose(OPEN_DOOR);
  const body = { request: arena.gate.status().pending[0].request, verdict: 'approve' };
  await arena.say('approval', body, 'ann');
  return arena.sign('approval', body, 'bob');
}

describe('an allowed action that waits for its commit is never sent after', () => {
  const INTERRUPTIONS = {
    'a stop': ({ gate }) => gate.stop(),
    'an all-zero drive': ({ gate }) => gate.propose({ action: 'drive', args: { speed: 0 } }),
    'a halt': ({ gate }) => gate.halt(),
    'a broken guard': ({ gate }) => gate.link.state({ battery: 0.1 }),
    'its expiry, with no tick in between': ({ clock }) => clock.set(clock.wall() + 60_000),
  };

  test.each(Object.keys(INTERRUPTIONS))('%s', async (name) => {
    const arena = await atWork();
    const release = arena.store.hold();
    const waiting = arena.gate.propose(GO);
    await nextTurn();
    INTERRUPTIONS[name](arena);
    release();
    expect(await waiting).toMatchObject({ decision: 'deny', reason: 'stopped' });
    await pass(arena, 500);
    expect(arena.sent).toEqual([]);
  });

  test('a stop, though the same action proposed after it is sent', async () => {
    const arena = await atWork();
    const release = arena.store.hold();
    const before = arena.gate.propose(PICK);
    await nextTurn();
    arena.gate.stop();
    const after = arena.gate.propose(PICK);
    release();
    expect([(await before).reason, (await after).reason]).toEqual(['stopped', 'granted']);
    expect(arena.sent).toEqual([PICK]);
  });

  test('a stop, when its last approval allowed it', async () => {
    const arena = await atWork();
    const last = await approveLast(arena);
    const release = arena.store.hold();
    const waiting = arena.gate.submit(last);
    await nextTurn();
    arena.gate.stop();
    release();
    expect((await waiting).decided.reason).toBe('stopped');
    expect(arena.sent).toEqual([]);
  });
});

describe('while a commit hangs', () => {
  test('those who wait are denied in time, and the action is not sent when the commit lands', async () => {
    const arena = await atWork();
    const release = arena.store.hold();
    const waiting = arena.gate.propose(PICK);
    await pass(arena, COMMIT_DEADLINE + 1000);
    expect((await waiting).reason).toBe('storage_failed');
    expect((await arena.gate.propose(SPEAK)).reason).toBe('storage_failed');
    release();
    await pass(arena, 1500);
    expect(arena.sent).toEqual([]);
    expect(arena.gate.status()).toMatchObject({ trouble: null, unsettled: [PICK] });
  });

  test('a stop gets through a flood of proposals', async () => {
    const arena = await atWork();
    const release = arena.store.hold();
    const flood = Array.from({ length: MAX_BACKLOG + 10 }, () => arena.gate.propose(DRIVE));
    expect((await flood.at(-1)).reason).toBe('overloaded');
    const { stops } = arena;
    expect(arena.gate.stop().decision).toBe('allow');
    expect(arena.stops).toBe(stops + 1);
    release();
    await Promise.all(flood);
    expect(arena.sent).toEqual([]);
  });

  test('a hold lapses on time, however often it is refreshed', async () => {
    const arena = await atWork();
    await arena.gate.propose(DRIVE);
    const { stops } = arena;
    arena.store.hold();
    for (let refresh = 0; refresh < 6; refresh++) {
      void arena.gate.propose(DRIVE);
      await pass(arena, 100);
    }
    expect([arena.sent.length, arena.stops]).toEqual([1, stops + 1]);
  });

  test('a broken guard still stops the robot', async () => {
    const arena = await atWork();
    await arena.gate.propose(GO);
    arena.store.hold();
    void arena.gate.propose(SPEAK);
    await nextTurn();
    const { stops } = arena;
    arena.gate.link.state({ battery: 0.1 });
    expect(arena.stops).toBe(stops + 1);
  });
});

describe('while the disk is full', () => {
  test('the first failed commit stops the robot', async () => {
    const arena = await atWork();
    await arena.gate.propose(GO);
    const { stops } = arena;
    arena.store.fill();
    expect((await arena.gate.propose(SPEAK)).reason).toBe('storage_failed');
    expect(arena.stops).toBeGreaterThan(stops);
  });

  test('a halt says that it is not stored, and latches once there is room', async () => {
    const arena = await atWork();
    const empty = arena.store.fill();
    expect((await arena.gate.halt()).reason).toBe('storage_failed');
    await pass(arena, 2500);
    empty();
    await pass(arena, 1500);
    await arena.restart();
    expect((await arena.gate.propose(PICK)).reason).toBe('halted');
  });

  test('a stop voids a request for approval, and is counted once there is room', async () => {
    const arena = await atWork();
    const last = await approveLast(arena);
    const records = [];
    arena.gate.subscribe((record) => records.push(record));
    const empty = arena.store.fill();
    arena.gate.stop();
    await pass(arena, 500);
    arena.gate.stop();
    empty();
    await pass(arena, 3000);
    expect((await arena.gate.submit(last)).reason).toBe('not_applicable');
    expect(records.find(({ kind }) => kind === 'counted').counts.stop).toBeGreaterThan(0);
  });

  test('a revocation is refused, and the same one works later', async () => {
    const arena = await atWork();
    const revocation = arena.sign('revocation', { mission: 'errand' });
    const empty = arena.store.fill();
    expect((await arena.gate.submit(revocation)).reason).toBe('storage_failed');
    empty();
    await pass(arena, 1500);
    expect((await arena.gate.submit(revocation)).accepted).toBe(true);
  });
});

test('a second owner of a log fences the first, which stops the robot and sends nothing more', async () => {
  const first = await atWork();
  const second = await Arena.open({ store: first.store });
  const { stops } = first;
  const decisions = await Promise.all([first, second].map(({ gate }) => gate.propose(PICK)));
  await first.gate.fenced;
  expect(decisions.map(({ reason }) => reason)).toEqual(['storage_failed', 'granted']);
  expect([first.sent, second.sent]).toEqual([[], [PICK]]);
  expect(first.stops).toBeGreaterThan(stops);
});
