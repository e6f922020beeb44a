import { describe, expect, test } from 'vitest';
import { payloadTypeOf } from '../../src/gate/statements.ts';
import { seal } from '../../src/signing/envelope.ts';
import { generateKey } from '../../src/signing/keys.ts';
import { ROBOT, SITE, START } from '../model/setting.ts';
import { softPasskey } from '../support/passkey.ts';
import { Arena, KEYS, OPEN_DOOR, PICK, payloadIn, stepOf, tokenOf, withPayload } from './arena.ts';

const expires = START + 1000;
const ours = { robot: ROBOT, mission: 'errand' };

/** For each kind, a statement that the gate of `ready` would accept. */
const KINDS = {
  mission: () =>
    tokenOf({
      version: 2,
      steps: [{ ...stepOf(PICK), when: { at: 'dock' }, while: { battery: { min: 0.2 } }, within: 1000, risk: 'high' }],
      allow: [{ ...OPEN_DOOR, max_uses: 1, after: ['only'], until: ['only'] }],
      ...{ limits: { speed: 1 }, budget: { actions: 9, distance: 9 }, stay_within: ['wing'], max_idle: 1000 },
      ...{ approvals: SITE.approvals, unenforced: ['stop'], actions: { pick: SITE.actions.pick } },
    }),
  revocation: (arena) => arena.sign('revocation', { mission: 'errand' }),
  closure: (arena) => arena.sign('closure', ours),
  answer: (arena) => arena.sign('answer', { ...ours, action: 'navigate', arg: 'to', value: { x: 1, y: 2 }, expires }),
  approval: (arena, { pending }) => arena.sign('approval', { request: pending[0].request, verdict: 'approve' }, 'ann'),
  resumption: (arena, { halt }) => arena.sign('resumption', { robot: ROBOT, halt: halt.id }),
  settlement: (arena, { gate, unsettled }) =>
    arena.sign('settlement', { robot: ROBOT, gate, id: unsettled[0].id, outcome: 'succeeded' }),
  invitation: (arena) => arena.sign('invitation', { robot: ROBOT, person: 'fay', roles: ['supervisor'], expires }),
  'key-rotation': (arena) => arena.sign('key-rotation', { next: generateKey().public.spki }),
  'key-revocation': (arena) => arena.sign('key-revocation', { key: KEYS.eve.public.id }),
};

async function ready(kind) {
  const arena = await Arena.open();
  const { gate } = arena;
  await gate.submit(tokenOf({ allow: [PICK, OPEN_DOOR] }));
  gate.link.state({ pose: { x: 1, y: 1 }, holding: 'none' });
  await gate.propose(OPEN_DOOR);
  gate.link.outcome((await gate.propose(PICK)).id, 'unknown');
  if (kind === 'resumption') await gate.halt();
  const offered = kind === 'invitation' ? softPasskey().key : undefined;
  return { text: KINDS[kind](arena, gate.status()), submit: (text) => gate.submit(text, offered) };
}

/** Every value that differs in one place: a field changed, removed or added. */
function* variantsOf(value) {
  if (typeof value !== 'object' || value === null) {
    yield typeof value === 'boolean' ? !value : value + 1;
    return;
  }
  const rebuilt = (entries) => (Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries));
  const entries = Object.entries(value);
  yield rebuilt([...entries, ['extra', 1]]);
  for (const [index, [key, item]] of entries.entries()) {
    yield rebuilt(entries.toSpliced(index, 1));
    for (const variant of variantsOf(item)) yield rebuilt(entries.with(index, [key, variant]));
  }
}

describe.each(Object.keys(KINDS))('a signed %s', (kind) => {
  test('breaks if any field is changed, removed or added', async () => {
    const { text, submit } = await ready(kind);
    const variants = [...variantsOf(payloadIn(text))];
    expect(variants.length).toBeGreaterThan(2 * Object.keys(payloadIn(text)).length);
    for (const variant of variants) expect((await submit(withPayload(text, variant))).reason).toBe('bad_signature');
    for (const wire of variantsOf(JSON.parse(text))) expect((await submit(JSON.stringify(wire))).accepted).toBe(false);
    expect((await submit(withPayload(text, payloadIn(text)))).reason).toBe('accepted');
  });

  test('passes as no other kind', async () => {
    const { text, submit } = await ready(kind);
    for (const other of Object.keys(KINDS).filter((name) => name !== kind)) {
      const payloadType = payloadTypeOf(other);
      expect((await submit(JSON.stringify({ ...JSON.parse(text), payloadType }))).reason).toBe('bad_signature');
      // Even a signer who is tricked into using the wrong type signs nothing of use.
      expect((await submit(seal(payloadType, payloadIn(text), KEYS.olga))).reason).toBe('malformed');
    }
    expect((await submit(text)).reason).toBe('accepted');
  });

  test('is taken once', async () => {
    const { text, submit } = await ready(kind);
    expect((await submit(text)).reason).toBe('accepted');
    expect((await submit(text)).reason).toBe(kind === 'key-rotation' ? 'key_ended' : 'replayed');
  });

  test('is refused with an unknown field or schema version, however well it is signed', async () => {
    const { text, submit } = await ready(kind);
    for (const change of [{ schema: 2 }, { extra: 1 }]) {
      const signed = seal(payloadTypeOf(kind), { ...payloadIn(text), ...change }, KEYS.olga);
      expect((await submit(signed)).reason).toBe('malformed');
    }
  });
});
