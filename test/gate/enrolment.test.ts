import { describe, expect, it } from 'vitest';
import { payloadOf, payloadTypeOf, signStatement } from '../../src/gate/statements.ts';
import { generateKey } from '../../src/signing/keys.ts';
import { softPasskey } from '../support/passkey.ts';
import { ANYWHERE, go, keys, MINUTE, PICK, ROBOT, rig, START } from '../support/rig.ts';

const ROAM = { allow: [ANYWHERE, PICK] };
const refused = (reason, text) => ({ accepted: false, reason, message: expect.stringContaining(text) });
const statusOf = (r) => r.gate.status().mission.status;

describe('keys', () => {
  const person = (name) => ({ name, roles: ['operator', 'supervisor'], robots: ['*'] });

  it('rotate: the old key signs nothing new, and what it signed stands', async () => {
    const r = await rig(ROAM);
    const next = generateKey();
    expect(await r.sign('key-rotation', { next: 'AAAA' })).toMatchObject(
      refused('malformed', 'The new key cannot be used: '),
    );
    expect(await r.sign('key-rotation', { next: keys.ann.public.spki })).toMatchObject(
      refused('not_applicable', 'That key already belongs to ann.'),
    );
    expect((await r.sign('key-rotation', { next: keys.olga.public.spki })).reason).toBe('not_applicable');
    expect((await r.sign('key-rotation', { next: next.public.spki })).message).toBe(
      `The key ${next.public.id} replaces ${keys.olga.public.id}.`,
    );
    expect(await r.sign('revocation', { mission: 'm' })).toMatchObject(refused('key_ended', 'retired or revoked'));
    expect(await r.gate.trust({ change: 'add', person: person('olga'), key: keys.olga.public })).toMatchObject(
      refused('not_applicable', 'That key is retired'),
    );
    expect(statusOf(r)).toBe('active');
    expect((await r.sign('key-revocation', { key: keys.olga.public.id }, next)).message).toBe(
      `Revoked: ${keys.olga.public.id}.`,
    );
    expect(statusOf(r)).toBe('revoked');
    expect(r.gate.status().trust.keys).toHaveLength(5);
  });

  it('are rotated or revoked by their owner, and otherwise revoked only by an operator', async () => {
    const r = await rig({ allow: [go({ from: ['supervisor'] })] });
    await r.sign(
      'answer',
      { robot: ROBOT, mission: 'm', action: 'navigate', arg: 'to', value: 'bed', expires: START + MINUTE },
      'ann',
    );
    expect((await r.sign('key-revocation', { key: keys.ann.public.id }, 'bob')).reason).toBe('not_permitted');
    expect((await r.sign('key-rotation', { next: generateKey().public.spki }, 'bob')).accepted).toBe(true);
    expect(await r.reason(go('bed'))).toBe('granted');
    expect((await r.sign('key-revocation', { key: keys.ann.public.id }, 'ann')).accepted).toBe(true);
    expect(await r.reason(go('bed'))).toBe('source_not_trusted');
  });

  it('never stand for two people, or come back once revoked', async () => {
    const { gate } = await rig();
    const [barred, fresh] = [generateKey().public, generateKey().public];
    expect((await gate.trust({ change: 'add', person: person('eve'), key: keys.ann.public })).accepted).toBe(false);
    expect(await gate.trust({ change: 'revoke', keys: [] })).toMatchObject(
      refused('not_applicable', 'No key was named.'),
    );
    await gate.trust({ change: 'revoke', keys: [barred.id] });
    expect(await gate.trust({ change: 'add', person: person('eve'), key: barred })).toMatchObject(
      refused('not_applicable', 'That key is revoked'),
    );
    expect((await gate.trust({ change: 'add', person: person('eve'), key: fresh })).message).toBe(
      `eve is trusted as operator and supervisor, with the key ${fresh.id}.`,
    );
  });

  it('enrol one passkey for each invitation, which cannot sign for more authority', async () => {
    const r = await rig(ROAM);
    const passkey = softPasskey();
    const invite = (more, by = keys.olga) =>
      signStatement(
        'invitation',
        { robot: ROBOT, person: 'ann', roles: ['operator'], expires: START + 1, ...more },
        by,
        START,
      );
    const invitation = invite();
    expect((await r.gate.submit(invite({}, keys.ann), passkey.key)).reason).toBe('not_permitted');
    expect(await r.gate.submit(invite({ expires: START }), passkey.key)).toMatchObject(
      refused('expired', 'The invitation has expired.'),
    );
    expect(await r.gate.submit(invitation)).toMatchObject(refused('not_applicable', 'used in the console'));
    expect((await r.gate.submit(invitation, { ...passkey.key, spki: keys.ann.public.spki })).reason).toBe('malformed');
    expect((await r.gate.submit(invitation, passkey.key)).accepted).toBe(true);
    expect((await r.gate.submit(invitation, softPasskey().key)).reason).toBe('replayed');
    await r.gate.trust({ change: 'revoke', keys: [keys.bob.public.id] });
    await r.gate.submit(invite({ person: 'bob' }), softPasskey().key);
    expect(r.gate.status().trust.people.slice(-2)).toEqual([
      { name: 'ann', roles: ['supervisor', 'operator'], robots: [ROBOT] },
      { name: 'bob', roles: ['operator'], robots: [ROBOT] },
    ]);

    const signs = (kind, body) => r.gate.submit(passkey.seal(payloadTypeOf(kind), payloadOf(kind, body, START)));
    expect(await signs('key-revocation', { key: 'x' })).toMatchObject(
      refused('not_permitted', 'A passkey cannot sign this key-revocation.'),
    );
    expect((await signs('resumption', { robot: ROBOT, halt: 'x' })).reason).toBe('not_applicable');
    expect((await signs('settlement', { robot: ROBOT, gate: 'x', id: 1, outcome: 'failed' })).reason).toBe(
      'not_applicable',
    );
    expect((await signs('closure', { robot: ROBOT, mission: 'm' })).accepted).toBe(true);
    expect((await signs('revocation', { mission: 'm' })).accepted).toBe(true);
  });
});
