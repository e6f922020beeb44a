import { describe, expect, it } from 'vitest';
import { signStatement } from '../../src/gate/statements.ts';
import { ANYWHERE, CAMERA, DOOR, go, keys, PICK, rig, START, settle, times } from '../support/rig.ts';

const ROAM = { allow: [ANYWHERE, PICK, CAMERA] };

describe('nothing grows without bound', () => {
  it('counts a flood of denials, forgeries, requests and observations', async () => {
    const r = await rig(ROAM);
    const denials = await times(300, () => r.gate.propose(DOOR));
    expect(denials.map(({ record }) => record !== null).lastIndexOf(true)).toBe(255);
    expect(denials.at(-1)).toMatchObject({ reason: 'action_not_granted', message: denials[0].message });
    expect(await r.gate.submit('junk')).toMatchObject({ reason: 'malformed', record: null });
    expect((await r.gate.request(DOOR, 'please')).reason).toBe('overloaded');
    expect((await r.activate(ROAM, { now: 0, id: 'old' })).record).not.toBeNull();
    await times(260, () => r.gate.link.observe('audio', 'noise'));
    await r.does(PICK);
    expect([(await r.does(DOOR)).record, (await r.does(DOOR)).record]).toEqual([expect.any(Number), null]);
    r.clock.advance(999);
    expect(await r.last('counted')).toBeUndefined();
    r.clock.advance(1);
    expect((await r.last('counted')).counts).toEqual({
      action_not_granted: 45,
      refused_malformed: 1,
      petition: 1,
      observation: 4,
    });
    expect((await times(30, () => r.gate.propose(DOOR))).filter(({ record }) => record)).toHaveLength(20);
  });

  it('still stops, asks for approval and revokes under a flood', async () => {
    const r = await rig({ allow: [DOOR, PICK] });
    await times(300, () => r.gate.stop());
    expect([r.told().length, (await r.log('stop')).length]).toEqual([300, 256]);
    expect((await r.gate.propose(DOOR)).record).not.toBeNull();
    expect([r.gate.stop().record, r.gate.status().pending]).toEqual([expect.any(Number), []]);
  });

  it('takes a revocation while replays fill the line of statements', async () => {
    const r = await rig(ROAM);
    const [token, revocation] = [r.token(ROAM), signStatement('revocation', { mission: 'm' }, keys.olga)];
    const reasons = async (texts) =>
      (await Promise.all(texts.map((text) => r.gate.submit(text)))).slice(64).map(({ reason }) => reason);
    const flood = Array(65).fill(token);
    expect(await reasons([...flood, revocation, revocation])).toEqual(['overloaded', 'accepted', 'overloaded']);
    expect(await reasons([...flood, revocation])).toEqual(['overloaded', 'replayed']);
  });

  it('frees a statement’s place in the line once it is answered', async () => {
    const r = await rig(ROAM);
    const token = r.token(ROAM);
    for (let sent = 0; sent < 65; sent++) expect((await r.gate.submit(token)).reason).toBe('replayed');
  });

  it('turns proposals away while too many records wait', async () => {
    const r = await rig(ROAM);
    r.store.hold();
    const flood = times(2100, (index) => r.gate.propose(go({ x: index, y: 0 })));
    const revoked = r.sign('revocation', { mission: 'm' });
    await settle();
    expect([r.gate.status().mission.status, r.gate.stop().record]).toEqual(['revoked', null]);
    await r.store.release();
    expect([(await flood).filter(({ reason }) => reason === 'overloaded').length, (await revoked).accepted]).toEqual([
      51,
      true,
    ]);
  });

  it('keeps the latest requests for more authority, until the mission changes', async () => {
    const r = await rig({ allow: [go('bed')] });
    r.gate.link.observe('camera', 'far');
    expect((await r.gate.request('{', '')).message).toBe('That is not an action: it is not valid JSON.');
    expect(await r.gate.request(DOOR, 'x'.repeat(4096))).toMatchObject({
      reason: 'malformed',
      message: 'A request has at most 4096 characters.',
    });
    const receipts = await times(9, (index) => r.gate.request(go('far'), `${index}`));
    expect(receipts[8].message).toContain('Nothing is granted unless they sign');
    expect(
      r.gate
        .status()
        .petitions.map(({ text }) => text)
        .join(''),
    ).toBe('12345678');
    expect(r.gate.status().petitions[7]).toMatchObject({
      action: go('far'),
      provenance: { to: 'camera' },
      record: receipts[8].record,
      time: START,
    });
    await r.activate(ROAM, { version: 2 });
    expect(r.gate.status().petitions).toEqual([]);
  });
});
