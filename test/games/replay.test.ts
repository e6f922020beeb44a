// The attacker wins if a mission that has ended, or a statement that was used, works again.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ROBOT, START } from '../model/setting.ts';
import { Arena, KEYS, PICK, play, respelled, stepOf, tokenOf } from './arena.ts';

const FIELDS = { steps: [stepOf(PICK)], allow: [] };
const LATER = START + 10 ** 9;

const ENDINGS = {
  completed: (arena) => arena.attempt(PICK),
  expired: (arena) => arena.clock.advance(60_000),
  revoked: (arena) => arena.say('revocation', { mission: 'errand' }),
  closed: (arena) => arena.say('closure', { robot: ROBOT, mission: 'errand' }),
  superseded: (arena) => arena.gate.submit(tokenOf({ version: 3, allow: [], expires: LATER })),
  'signed by a key since revoked': (arena) => arena.say('key-revocation', { key: KEYS.olga.public.id }),
};

const MOVES = {
  restart: (arena) => arena.restart(),
  'set the clock back': (arena) => arena.clock.set(START),
  'set the clock on': (arena) => arena.clock.set(LATER),
  wait: (arena) => arena.clock.advance(1000),
  'run another mission': async (arena, turn) => {
    await arena.gate.submit(tokenOf({ id: `other-${turn}`, allow: [], expires: LATER }));
    await arena.say('closure', { robot: ROBOT, mission: `other-${turn}` });
  },
};

test.each(Object.keys(ENDINGS))('a token that is %s never works again', async (ending) => {
  await play(12, fc.array(fc.constantFrom(...Object.keys(MOVES)), { minLength: 1, maxLength: 5 }), async (moves) => {
    const arena = await Arena.open();
    const [older, token] = [1, 2].map((version) => tokenOf({ ...FIELDS, version }));
    const copies = [token, respelled(token), older, tokenOf({ ...FIELDS, version: 2 })];
    expect((await arena.gate.submit(respelled(token))).accepted).toBe(true);
    await ENDINGS[ending](arena);
    arena.sent = [];
    for (const [turn, move] of moves.entries()) {
      await MOVES[move](arena, turn);
      for (const copy of copies) expect((await arena.gate.submit(copy)).reason).toMatch(/replayed|key_ended/);
      expect((await arena.attempt(PICK)).decision).toBe('deny');
    }
    expect(arena.sent).toEqual([]);
  });
});

test.each(Object.keys(ENDINGS).slice(0, 4))(
  'an update renews a mission that is %s only if it expired',
  async (ending) => {
    const arena = await Arena.open();
    await arena.gate.submit(tokenOf(FIELDS));
    await ENDINGS[ending](arena);
    expect((await arena.gate.submit(tokenOf({ ...FIELDS, version: 2, expires: LATER }))).accepted).toBe(
      ending === 'expired',
    );
  },
);

test('a revocation kills every version of an id that the gate has not yet seen', async () => {
  const arena = await Arena.open();
  await arena.say('revocation', { mission: 'errand' });
  await arena.restart();
  await play(20, fc.integer({ min: 1 }), async (version) => {
    expect((await arena.gate.submit(tokenOf({ version }))).reason).toBe('replayed');
  });
});

test('copies of one token that arrive together are taken once', async () => {
  const arena = await Arena.open();
  const token = tokenOf();
  const receipts = await Promise.all([token, respelled(token), token].map((copy) => arena.gate.submit(copy)));
  expect(receipts.map(({ reason }) => reason)).toEqual(['accepted', 'replayed', 'replayed']);
});

test('a resume lifts only the halt that it names', async () => {
  const arena = await Arena.open();
  await arena.gate.halt();
  const [used, kept] = [1, 2].map(() => arena.sign('resumption', { robot: ROBOT, halt: arena.gate.status().halt.id }));
  expect((await arena.gate.submit(used)).accepted).toBe(true);
  await arena.gate.halt();
  for (const old of [used, kept]) expect((await arena.gate.submit(old)).accepted).toBe(false);
  expect(arena.gate.status().halt).not.toBeNull();
});

test('an answer that was replaced cannot be brought back', async () => {
  const arena = await Arena.open();
  await arena.gate.submit(tokenOf({ allow: [{ action: 'pick', args: { object: { from: ['operator'] } } }] }));
  const about = { robot: ROBOT, mission: 'errand', action: 'pick', arg: 'object', expires: LATER };
  const first = arena.sign('answer', { ...about, value: 'pills' });
  expect((await arena.gate.submit(first)).accepted).toBe(true);
  await arena.say('answer', { ...about, value: 'linen' });
  expect((await arena.gate.submit(first)).reason).toBe('replayed');
  expect((await arena.attempt(PICK)).reason).toBe('source_not_trusted');
});

test('a flood of spent statements does not shut out a revocation', async () => {
  const arena = await Arena.open();
  const spent = Array.from({ length: 100 }, (_, number) => arena.sign('revocation', { mission: `old-${number}` }));
  const token = tokenOf();
  for (const text of [...spent, token]) await arena.gate.submit(text);
  const flood = [...spent, ...spent.map(() => token)].map((text) => arena.gate.submit(text));
  expect((await arena.say('revocation', { mission: 'errand' })).reason).toBe('accepted');
  await Promise.all(flood);
});
