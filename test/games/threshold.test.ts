// The attacker holds the keys of fewer than t of the n approvers, and wins if a high-risk action runs.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { generateKey } from '../../src/signing/keys.ts';
import { SITE, START } from '../model/setting.ts';
import { APPROVERS, Arena, KEYS, OPEN_DOOR, play, respelled, tokenOf } from './arena.ts';

const DOORS = { action: 'open_door', args: { door: ['front', 'back'] } };
const approval = (request) => ({ request, verdict: 'approve' });

async function arenaWith(site, token = site) {
  const arena = await Arena.open({ site: { ...SITE, approvals: { high: site } } });
  const allow = [{ ...DOORS, risk: 'low' }];
  await arena.gate.submit(tokenOf({ allow, approvals: { high: token }, expires: START + 10 ** 8 }));
  return arena;
}

async function ask({ gate }, action = OPEN_DOOR) {
  const { id } = await gate.propose(action);
  return gate.status().pending.find(({ request }) => request.counter === id).request;
}

/** `held` are the attacker's approvers, and `honest` one who is not. Keys that are replaced go into `keys`. */
const MOVES = {
  'sign with every key held': async ({ arena, held, keys }) => {
    for (const name of held) await arena.say('approval', approval(await ask(arena)), keys[name]);
  },
  'send each twice at once': async ({ arena, held, keys }) => {
    const request = await ask(arena);
    const texts = [...held, ...held].map((name) => arena.sign('approval', approval(request), keys[name]));
    await Promise.all([...texts, ...texts.map(respelled)].map((text) => arena.gate.submit(text)));
  },
  'sign with a second key of the same person': async ({ arena, held }) => {
    for (const name of held) {
      const second = generateKey();
      await arena.enrol(name, second);
      await arena.say('approval', approval(await ask(arena)), second);
    }
  },
  'rotate each key': async ({ arena, held, keys }) => {
    for (const name of held) {
      const next = generateKey();
      await arena.say('key-rotation', { next: next.public.spki }, keys[name]);
      keys[name] = next;
    }
  },
  "rotate to an honest approver's key": async ({ arena, held, keys, honest }) => {
    for (const name of held) await arena.say('key-rotation', { next: KEYS[honest].public.spki }, keys[name]);
  },
  'sign as people who are not listed': async ({ arena, outsiders }) => {
    for (const name of outsiders) await arena.say('approval', approval(await ask(arena)), name);
  },
  'use an honest approval of something else': async ({ arena, honest }) => {
    const request = await ask(arena);
    const others = [{ args: { door: 'back' } }, { gate: 'other' }, { token: null }, { state: { holding: 'tray' } }];
    for (const other of [...others, { counter: request.counter - 1 }, { expires: request.expires + 1 }]) {
      await arena.say('approval', approval({ ...request, ...other }), honest);
    }
  },
  'use an honest approval from before a stop': async ({ arena, honest }) => {
    const text = arena.sign('approval', approval(await ask(arena)), honest);
    arena.gate.stop();
    await ask(arena);
    await arena.gate.submit(text);
  },
  'use an honest approval that has expired': async ({ arena, honest }) => {
    const request = await ask(arena);
    arena.clock.advance(request.expires - arena.clock.wall());
    await ask(arena);
    await arena.say('approval', approval(request), honest);
  },
  restart: ({ arena }) => arena.restart(),
};

const rule = fc
  .shuffledSubarray(APPROVERS, { minLength: 1 })
  .chain((of) => fc.record({ of: fc.constant(of), need: fc.integer({ min: 1, max: of.length }) }));

test('t - 1 approvers never start the action, and the next one does, once', async () => {
  await play(
    40,
    rule,
    fc.array(fc.constantFrom(...Object.keys(MOVES)), { maxLength: 6 }),
    async ({ of, need }, moves) => {
      const arena = await arenaWith({ of, need });
      const outsiders = Object.keys(KEYS).filter((name) => !of.includes(name));
      const game = { arena, held: of.slice(0, need - 1), honest: of[need - 1], outsiders, keys: { ...KEYS } };
      for (const move of moves) {
        await MOVES[move](game);
        await MOVES['sign with every key held'](game);
      }
      await MOVES['sign with every key held'](game);
      expect(arena.sent).toEqual([]);

      const last = arena.sign('approval', approval(await ask(arena)), game.honest);
      const { decided } = await arena.gate.submit(last);
      arena.gate.link.outcome(decided.id, 'succeeded');
      await MOVES['sign with every key held'](game);
      expect((await arena.gate.submit(last)).accepted).toBe(false);
      expect(arena.sent).toEqual([OPEN_DOOR]);
    },
  );
});

test("both the site's rule and the token's must be met", async () => {
  await play(40, rule, rule, fc.shuffledSubarray(APPROVERS), async (site, token, signers) => {
    const arena = await arenaWith(site, token);
    const request = await ask(arena);
    for (const name of signers) await arena.say('approval', approval(request), name);
    const isMet = ({ of, need }) => signers.filter((name) => of.includes(name)).length >= need;
    expect(arena.sent).toEqual(isMet(site) && isMet(token) ? [OPEN_DOOR] : []);
  });
});

test('the signature of a key that is then revoked no longer counts', async () => {
  const arena = await arenaWith({ need: 2, of: APPROVERS });
  const request = await ask(arena);
  await arena.say('approval', approval(request), 'ann');
  await arena.say('key-revocation', { key: KEYS.ann.public.id });
  await arena.say('approval', approval(request), 'bob');
  expect(arena.sent).toEqual([]);
  await arena.say('approval', approval(request), 'cyd');
  expect(arena.sent).toEqual([OPEN_DOOR]);
});

test('a threshold above the number of different approvers is refused, not lowered', () => {
  expect(() => tokenOf({ approvals: { high: { need: 2, of: ['ann', 'ann'] } } })).toThrow(/more approvals/);
});
