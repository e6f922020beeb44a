import { describe, expect, it, vi } from 'vitest';
import { readHead } from '../../src/gate/snapshot.ts';
import { ANYWHERE, CAMERA, go, MINUTE, PICK, pose, rig, START, settle, TestStore, times } from '../support/rig.ts';

const ROAM = { allow: [ANYWHERE, PICK, CAMERA] };

describe('record, then act', () => {
  it('sends and answers only after the commit, which it shares', async () => {
    const r = await rig(ROAM);
    const [answered, heard] = [vi.fn(), vi.fn()];
    const unsubscribe = r.gate.subscribe(heard);
    r.store.commits = [];
    r.store.hold();
    for (const action of [PICK, CAMERA]) r.gate.propose(action).then(answered);
    await settle();
    for (const action of [go('bed'), go('far')]) r.gate.propose(action).then(answered);
    await settle();
    expect([r.told(), answered.mock.calls, heard.mock.calls]).toEqual([[], [], []]);
    await r.store.release();
    expect([r.told(), answered.mock.calls.map(([{ record }]) => record)]).toEqual([
      ['send pick', 'send sense'],
      [7, 8, 9, 10],
    ]);
    expect(r.store.commits.map(({ records }) => records.length)).toEqual([2, 2]);
    await r.gate.checkpoint();
    expect(r.store.commits[2].values.map(([key]) => key)).toEqual(['snapshot']);
    expect(JSON.stringify(r.store.commits[2].values)).not.toMatch(/olga|pharmacy/);
    r.gate.stop();
    await settle();
    unsubscribe();
    await r.does(PICK);
    expect(heard.mock.calls.slice(3).map(([{ seq, time, kind }]) => [seq, time, kind])).toEqual([
      [10, START, 'decision'],
      [11, START, 'stop'],
      [12, START, 'outcome'],
      [13, START, 'outcome'],
    ]);
  });

  it.each([
    ['a stop', (r) => r.gate.stop()],
    ['a halt', (r) => void r.gate.halt()],
    ['the expiry', (r) => r.clock.set(START + 30 * MINUTE)],
    ['a breach', (r) => r.gate.link.state(pose(50))],
    ['stale state', (r) => r.clock.advance(11)],
    ['a shutdown', (r) => void r.gate.close()],
  ])('never sends an action that %s overtook on its way to the disk', async (_, overtake) => {
    const r = await rig({ ...ROAM, stay_within: ['wing'] }, { site: { tolerance: { stale: '10ms' } } });
    r.store.hold();
    const decision = r.gate.propose(go('bed'));
    await settle();
    overtake(r);
    await r.store.release();
    expect(await decision).toMatchObject({ decision: 'deny', reason: 'stopped', record: 7 });
    expect([r.sent, r.told()[0]]).toEqual([[], 'stop']);
  });

  it('replaces the motion that the robot really has', async () => {
    const r = await rig(ROAM);
    const { id } = await r.gate.propose(go('bed'));
    const [overtaken] = await Promise.all([r.gate.propose(go('far')), r.gate.propose(go('dock'))]);
    expect([overtaken.reason, r.sent.map(({ replaces }) => replaces)]).toEqual(['stopped', [undefined, id]]);
  });

  it('stops, denies and reloads after a failed commit', async () => {
    const r = await rig(ROAM);
    const { id } = await r.gate.propose(PICK);
    const ending = r.gate.outcome(id);
    r.store.failures = 2;
    expect(await r.gate.propose(CAMERA)).toMatchObject({
      reason: 'storage_failed',
      record: null,
      message: 'The gate cannot keep its record, so it allows nothing: disk full.',
    });
    expect(await ending).toEqual({ outcome: 'unknown', cause: 'storage_failed', message: 'disk full' });
    await settle();
    expect(r.gate.status()).toMatchObject({ trouble: 'disk full', mission: { id: 'm' } });
    expect(r.told().slice(0, 2)).toEqual(['send pick', 'stop']);

    r.gate.link.observe('camera', 'unseen');
    expect([r.gate.stop().record, r.told()]).toEqual([null, ['stop']]);
    expect(await r.gate.halt('fire')).toMatchObject({
      accepted: false,
      reason: 'storage_failed',
      record: null,
      message: 'The robot was stopped, but the halt is not stored yet: disk full.',
    });
    expect(r.told()).toEqual(['stop']);
    expect(await r.sign('revocation', { mission: 'm' })).toMatchObject({
      reason: 'storage_failed',
      message: expect.stringContaining('disk full'),
    });
    r.clock.advance(999);
    await settle();
    expect(await r.reason(CAMERA)).toBe('storage_failed');

    r.clock.advance(1);
    await settle();
    await r.gate.checkpoint();
    expect(r.gate.status()).toMatchObject({ trouble: null, halt: { message: 'fire' }, unsettled: [{ id }] });
    expect((await r.last('counted')).counts).toEqual({ storage_failed: 3, observation: 1, stop: 1 });
    expect((await r.last('stop')).by).toBe('gate');
    await r.resume();
    r.store.failures = 1;
    await r.does(CAMERA);
    r.clock.advance(1000);
    await settle();
    expect(r.gate.status()).toMatchObject({ trouble: null, halt: null });
  });

  it('keeps counts that a commit lost, and tries a store that will not load once a second', async () => {
    const r = await rig(ROAM);
    await times(300, () => r.gate.stop());
    await settle();
    const claim = vi.spyOn(r.store, 'claim').mockRejectedValue(new Error('gone'));
    vi.spyOn(r.store, 'commit').mockImplementationOnce(() => JSON.parse(''));
    await r.gate.checkpoint();
    await settle();
    r.clock.advance(1000);
    await settle();
    expect([claim.mock.calls.length, r.gate.status().trouble]).toEqual([2, 'gone']);
    claim.mockRestore();
    r.clock.advance(1000);
    await settle();
    await r.gate.close();
    expect((await r.last('counted')).counts).toEqual({ stop: 44 });
  });

  it('answers when a commit or a read hangs, and not when the store is merely busy', async () => {
    const r = await rig(ROAM);
    const wait = async (seconds) => {
      for (let step = 0; step < seconds * 4; step++) {
        await settle();
        r.clock.advance(250);
      }
    };
    await wait(6);
    r.store.hold();
    const slow = r.gate.propose(CAMERA);
    await wait(4);
    await r.store.release();
    r.store.hold();
    const hung = r.gate.propose(PICK);
    await wait(5);
    expect([(await slow).reason, r.gate.status().trouble]).toEqual(['granted', null]);
    await wait(0.5);
    expect((await hung).message).toContain('a commit took over 5 s');
    await r.store.release();
    await wait(2);
    expect(r.sent).toHaveLength(1);

    vi.spyOn(r.store, 'get').mockReturnValue(new Promise(() => {}));
    const receipts = times(65, () => r.activate(ROAM, { version: 2 }));
    await wait(1);
    r.store.get.mockRestore();
    await wait(5);
    const [first, ...others] = await receipts;
    expect([first.message, others[0].reason, others.at(-1).reason]).toEqual([
      expect.stringContaining('the store did not answer'),
      'accepted',
      'overloaded',
    ]);
  });

  it.each(['resolve', 'reject'])('pays no heed to a commit that it gave up on, should that %s later', async (end) => {
    const r = await rig(ROAM);
    const late = {};
    vi.spyOn(r.store, 'commit').mockReturnValueOnce(
      new Promise((resolve, reject) => Object.assign(late, { resolve, reject })),
    );
    const hung = r.gate.propose(PICK);
    for (let step = 0; step < 28; step++) {
      await settle();
      r.clock.advance(250);
    }
    expect([(await hung).reason, await r.reason(CAMERA)]).toEqual(['storage_failed', 'granted']);
    await settle();
    const heard = vi.fn();
    r.gate.subscribe(heard);
    r.told();
    late[end](new Error('too late'));
    await settle();
    expect([r.told(), heard.mock.calls, r.gate.status().trouble]).toEqual([[], [], null]);
  });

  it('stands down for good when another process claims the robot', async () => {
    const r = await rig(ROAM);
    const next = await r.restart();
    expect(await r.reason(PICK)).toBe('storage_failed');
    await r.gate.fenced;
    r.clock.advance(MINUTE);
    await settle();
    expect([r.sent, r.gate.status().trouble, await next.reason(PICK)]).toEqual([
      [],
      'another process has claimed this robot',
      'granted',
    ]);
  });

  it('opens only its own log, whole and in a format that it knows', async () => {
    const r = await rig(ROAM);
    await expect(r.restart({ gate: { robot: 'other' } })).rejects.toThrow(
      'This log belongs to the gate gate-1 of bot, not to gate-1 of other.',
    );
    await expect(r.restart({ gate: { id: 'gate-2' } })).rejects.toThrow('not to gate-2 of bot');
    expect([(await readHead(r.store)).size, (await readHead(new TestStore())).size]).toEqual([6, 0]);
    expect((await (await r.restart()).log()).length).toBe(6);
    const write = async (records, values) =>
      r.store.commit({ epoch: await r.store.claim(), first: 7, records, values });
    const snapshot = await r.store.get('snapshot');
    await write([], [['snapshot', { ...snapshot, version: 2 }]]);
    await expect(r.restart()).rejects.toThrow("The gate's state is in format 2, and this program reads 1.");
    await write(['{}'], [['snapshot', { ...snapshot, open: undefined }]]);
    await expect(r.restart()).rejects.toThrow(
      'The log is damaged: it ends at record 7, and the gate last wrote record 6.',
    );
  });

  it('stops the robot when it closes, at the cost of no try', async () => {
    const r = await rig({ steps: [{ id: 'fetch', ...PICK }] });
    await r.gate.propose(PICK);
    const closing = [r.gate.close(), r.gate.close()];
    expect((await r.does(PICK)).message).toContain('it is closing');
    await Promise.all(closing);
    expect([r.told(), r.store.closed, r.gate.status().trouble]).toEqual([
      ['send pick', 'stop', 'close'],
      1,
      'the gate is closed',
    ]);
    expect(await r.last('outcome')).toMatchObject({ outcome: 'halted', cause: 'shutdown' });
    const listener = vi.fn();
    const next = await r.restart({ site: { name: 'renamed' }, gate: { listener } });
    expect([next.gate.status().mission.steps[0].tries_left, listener.mock.calls[0][0].kind]).toEqual([3, 'start']);
  });
});
