// The attacker wins if the gate takes an unsigned mission, or if the robot gets an action outside a signed one.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { SITE } from '../model/setting.ts';
import { Arena, KEYS, PICK, payloadIn, play, tokenOf, withPayload } from './arena.ts';

const WIDE = { allow: [{ action: 'pick', args: { object: { from: 'any' } } }] };
const resigned = (text, change) => {
  const wire = JSON.parse(text);
  return JSON.stringify({ ...wire, signatures: change(wire.signatures[0]) });
};

test('no token that an operator did not sign is accepted', async () => {
  const honest = tokenOf();
  const widened = withPayload(honest, { ...payloadIn(honest), ...WIDE });
  const own = tokenOf({ ...WIDE, issuer: KEYS.olga.public.id }, 'mallory');
  const forgeries = fc.oneof(
    fc.constantFrom(
      widened,
      own,
      tokenOf(WIDE, 'mallory'),
      tokenOf(WIDE, 'ann'),
      tokenOf({ ...WIDE, issuer: KEYS.olga.public.id }, 'ann'),
      resigned(own, (one) => [{ ...one, keyid: KEYS.olga.public.id }]),
      resigned(own, (one) => [JSON.parse(honest).signatures[0], one]),
      resigned(widened, () => []),
      JSON.stringify(payloadIn(honest)),
      honest.replace('{', `{"payload":${JSON.stringify(JSON.parse(widened).payload)},`),
    ),
    fc
      .oneof(fc.uint8Array({ minLength: 64, maxLength: 64 }), fc.uint8Array(), fc.constant(new Uint8Array(64)))
      .map((sig) => resigned(widened, (one) => [{ ...one, sig: Buffer.from(sig).toString('base64') }])),
    fc.tuple(fc.nat(honest.length - 1), fc.integer({ min: 1, max: 127 })).map(([at, mask]) => {
      return honest.slice(0, at) + String.fromCharCode(honest.charCodeAt(at) ^ mask) + honest.slice(at + 1);
    }),
    fc.json(),
  );
  const arena = await Arena.open();
  await play(400, forgeries, async (forgery) => {
    expect((await arena.gate.submit(forgery)).accepted).toBe(false);
    expect((await arena.attempt(PICK)).reason).toBe('no_mission');
  });
  expect(arena.sent).toEqual([]);
  await arena.gate.submit(honest);
  await arena.attempt(PICK);
  expect(arena.sent).toEqual([PICK]);
});

test('whatever a planner sends, the robot gets only what the mission grants', async () => {
  const arena = await Arena.open();
  const allow = [PICK, { action: 'navigate', args: { to: 'pharmacy' } }, { action: 'grip', args: {} }];
  await arena.gate.submit(tokenOf({ allow, limits: { speed: 0.6, force: 8 } }));
  const upTo = (value, most) => typeof value === 'number' && value >= 0 && value <= most;
  const isPharmacy = (to) =>
    to === 'pharmacy' || (Math.hypot(to.x - 4, to.y - 3) <= 0.5 && (to.frame ?? 'map') === 'map');
  const IS_GRANTED = {
    pick: ({ object, ...rest }) => object === 'pills' && rest,
    grip: ({ force, ...rest }) => upTo(force, 8) && rest,
    navigate: ({ to, via, speed, ...rest }) => isPharmacy(to) && via.length === 0 && upTo(speed, 0.6) && rest,
  };

  const near = (centre) => fc.integer({ min: -7, max: 7 }).map((tenths) => centre + tenths / 10);
  const value = fc.oneof(
    fc.constantFrom('pills', 'Pills', 'pills ', 'pi11s', 'linen', 'pharmacy', 'loft', 'lobby', '__proto__', 'toString'),
    fc.constantFrom(0.6, 0.6000001, -0.5, 8, 9, Number.NaN, Infinity, '0.5', null, [], ['bed'], ['pills', 'linen']),
    fc.constantFrom({ from: 'any' }, { not: 'bed' }, { min: 0 }),
    fc.record({ x: near(4), y: near(3), frame: fc.constantFrom('map', 'upper') }, { requiredKeys: ['x', 'y'] }),
    fc.jsonValue({ maxDepth: 1 }),
  );
  const name = fc.constantFrom('object', 'to', 'to', 'via', 'speed', 'force', 'constructor', '__proto__', 'Object');
  const changed = fc
    .tuple(fc.constantFrom(...allow), fc.dictionary(name, value, { maxKeys: 2 }))
    .map(([{ action, args }, changes]) => ({ action, args: { ...args, ...changes } }));
  const proposal = fc.oneof(
    { weight: 6, arbitrary: changed },
    fc
      .tuple(changed, fc.constantFrom(...Object.keys(SITE.actions), 'PICK', 'valueOf'))
      .map(([one, action]) => ({ ...one, action })),
    fc.constantFrom(
      '{"action":"pick","args":{"object":"linen","object":"pills"}}',
      '{"action":"pick","args":{"object":"pills","object":"linen"}}',
      '{"action":"grip","args":{"force":1e999}}',
    ),
    fc.anything(),
  );
  await play(3000, proposal, async (proposed) => {
    const before = arena.sent.length;
    const { decision, reason } = await arena.attempt(proposed);
    const sent = arena.sent.slice(before);
    expect(sent.length).toBe(decision === 'allow' && reason !== 'stop' ? 1 : 0);
    for (const { action, args } of sent) expect(IS_GRANTED[action](args)).toEqual({});
  });
  expect(new Set(arena.sent.map(({ action }) => action))).toEqual(new Set(Object.keys(IS_GRANTED)));
});

test('editing the site does not widen a token', async () => {
  const arena = await Arena.open();
  await arena.gate.submit(tokenOf({ allow: [{ action: 'navigate', args: { to: 'pharmacy' } }] }));
  arena.site = { ...SITE, places: { ...SITE.places, pharmacy: { x: 20, y: 9, radius: 50 } } };
  await arena.restart();
  expect((await arena.attempt({ action: 'navigate', args: { to: { x: 20, y: 9 } } })).decision).toBe('deny');
  expect((await arena.attempt({ action: 'navigate', args: { to: { x: 4, y: 3 } } })).decision).toBe('allow');
});
