import { describe, expect, it, vi } from 'vitest';
import { ANYWHERE, CAMERA, DOOR, keys, MINUTE, PICK, ROBOT, rig, START, settle } from '../support/rig.ts';

const ROAM = { allow: [ANYWHERE, PICK, CAMERA] };

describe('the anchor', () => {
  const anchorWith = (contradiction) => ({
    contradicts: vi.fn(async () => contradiction),
    send: vi.fn(async () => undefined),
    restart: vi.fn(async () => {}),
  });
  const sizes = (call) => call.mock.calls.splice(0).map(([{ size }]) => size);

  it('gets a checkpoint on each change of authority, on a timer and at the close', async () => {
    const anchor = anchorWith();
    const r = await rig({ steps: [{ id: 'door', ...DOOR }], allow: [PICK] }, { gate: { anchor } });
    const anchored = async () => {
      const { seq } = await r.last();
      return sizes(anchor.send).at(-1) === seq;
    };
    expect(await anchored()).toBe(true);
    await r.gate.submit('junk');
    const { id } = await r.does(PICK, 'unknown');
    r.clock.advance(29_000);
    expect(await anchored()).toBe(false);
    r.clock.advance(1000);
    expect(await anchored()).toBe(true);
    r.clock.advance(29_000);
    await r.gate.checkpoint();
    expect(await anchored()).toBe(false);
    const changes = [
      () => r.sign('settlement', { robot: ROBOT, gate: 'gate-1', id, outcome: 'failed' }),
      () => r.gate.halt(),
      () => r.resume(),
      () => r.sign('revocation', { mission: 'other' }),
      () => r.sign('answer', { robot: ROBOT, mission: 'm', action: 'a', arg: 'b', value: 1, expires: START * 2 }),
      () => r.activate(ROAM, { now: 0, id: 'old' }),
      () => r.gate.trust({ change: 'revoke', keys: [keys.cy.public.id] }),
      () => r.gate.propose(DOOR).then(() => r.approve('ann')),
      () => r.approve('bob').then(({ decided }) => settle().then(() => r.gate.link.outcome(decided.id, 'succeeded'))),
      () => r.does(PICK).then(() => r.gate.close()),
    ];
    for (const change of changes) {
      await change();
      expect(await anchored(), `${change}`).toBe(true);
    }
    expect(anchor.restart).not.toHaveBeenCalled();
  });

  it('keeps a rollback that the store could not take, whatever halt comes after it', async () => {
    const anchor = anchorWith();
    const r = await rig(ROAM, { gate: { anchor } });
    await r.does(PICK);
    await settle();
    anchor.send.mockResolvedValueOnce('it saw another');
    r.store.failures = 2;
    await r.gate.checkpoint();
    await settle();
    await r.gate.halt('later');
    r.clock.advance(1000);
    await settle();
    expect(r.gate.status()).toMatchObject({ trouble: null, halt: { rollback: true } });
  });

  it('cannot keep the gate from closing', async () => {
    const anchor = anchorWith();
    anchor.send.mockReturnValue(new Promise(() => {}));
    const r = await rig(ROAM, { gate: { anchor } });
    const closing = r.gate.close();
    r.clock.advance(9999);
    await settle();
    expect(r.store.closed).toBe(0);
    r.clock.advance(1);
    await closing;
    expect(r.store.closed).toBe(1);
  });

  it('raises an alert while it is out of reach, and stops nothing', async () => {
    const anchor = anchorWith();
    for (const call of [anchor.contradicts, anchor.send]) call.mockRejectedValue(new Error('no route'));
    const r = await rig(ROAM, { gate: { anchor } });
    expect((await r.log())[1]).toMatchObject({
      alert: 'unanchored',
      subject: 'anchor',
      message: 'The log cannot be anchored: no route',
    });
    expect([await r.reason(PICK, 'unknown'), r.alerts()[0]]).toEqual(['granted', 'unanchored anchor']);
    anchor.send.mockResolvedValue(undefined);
    await r.gate.checkpoint();
    await r.gate.checkpoint();
    expect([r.alerts(), (await r.log('cleared')).length]).toEqual([[expect.stringMatching(/^unsettled/)], 1]);
    anchor.send.mockRejectedValue(new Error('no route'));
    await r.gate.halt();
    await settle();
    expect(r.alerts()).toContain('unanchored anchor');
  });

  it('halts a log that was rolled back, and a resume kills all that was signed before it', async () => {
    const r = await rig(ROAM);
    const old = r.token(ROAM, { id: 'old' });
    const anchor = anchorWith('it saw more');
    const first = await r.restart({ gate: { anchor } });
    const { halt } = first.gate.status();
    expect(halt).toMatchObject({ rollback: true, message: 'The log was rolled back or replaced: it saw more' });
    await first.gate.halt('another');
    await first.gate.close();
    anchor.contradicts.mockRejectedValue(new Error('no route'));
    await (await r.restart({ gate: { anchor } })).gate.close();
    anchor.contradicts.mockResolvedValue('it saw more');
    const next = await r.restart({ gate: { anchor } });
    expect([next.gate.status().halt, sizes(anchor.send)]).toEqual([halt, []]);

    next.clock.advance(MINUTE);
    await next.resume();
    await next.gate.checkpoint();
    expect(next.gate.status().mission.status).toBe('closed');
    expect(await next.gate.submit(old)).toMatchObject({
      reason: 'replayed',
      message: expect.stringContaining(
        'signed before 2030-01-01T00:01:00.000Z, when a rollback was accepted. Sign it again',
      ),
    });
    for (const [kind, body] of [
      ['revocation', { mission: 'x' }],
      ['key-revocation', { key: 'x' }],
    ])
      expect((await next.sign(kind, body, 'olga', 0)).accepted).toBe(true);
    expect((await next.activate(ROAM, { id: 'new' })).accepted).toBe(true);
    const { seq } = await next.last();
    expect([anchor.restart.mock.calls.length, sizes(anchor.send).at(-1)]).toEqual([1, seq]);
  });

  it('halts on a contradiction that it learns later, and a resume under a wrong clock can be undone', async () => {
    const anchor = anchorWith();
    const r = await rig(undefined, { gate: { anchor } });
    await r.gate.halt('first');
    await settle();
    anchor.send.mockResolvedValueOnce('it saw another');
    r.gate.stop();
    await r.gate.checkpoint();
    expect(r.gate.status().halt.rollback).toBe(true);
    await r.resume(START * 2);
    expect((await r.activate(ROAM)).reason).toBe('replayed');
    await r.gate.halt();
    await r.resume();
    expect((await r.activate(ROAM)).accepted).toBe(true);
  });
});
