import { describe, expect, it } from 'vitest';
import { act, CAMERA, go, MINUTE, PICK, ROBOT, rig, settle } from '../support/rig.ts';
import { ALL, drive, started } from './started.ts';

describe('one action runs at a time', () => {
  it('denies another as busy, lets concurrent ones by, and takes a repeat as no change', async () => {
    const r = await started(ALL, PICK);
    expect(await r.gate.propose(go('bed'))).toMatchObject({
      reason: 'busy',
      deviation: 0,
      message: 'The robot is busy with pick. Wait for it to end, or stop it.',
    });
    expect(await r.gate.propose(PICK)).toMatchObject({
      decision: 'allow',
      reason: 'already_running',
      id: r.id,
      message: 'That action is already running.',
    });
    for (let line = 1; line < 16; line++) await r.gate.propose(act('speak', { text: `${line}` }));
    expect([r.sent.length, await r.reason(CAMERA)]).toEqual([16, 'busy']);
    r.gate.link.outcome(r.id, 'succeeded');
    expect(await r.reason(go('bed'))).toBe('granted');
  });

  it('lets a motion replace a motion, at the cost of a try', async () => {
    const r = await started(
      { ...ALL, steps: [{ id: 'there', ...go('bed'), attempts: 2 }], allow: ALL.allow.slice(1) },
      go('bed'),
    );
    expect(await r.reason(PICK)).toBe('busy');
    await r.does(CAMERA);
    const second = await r.gate.propose(go('bed', { speed: 0.1 }));
    expect(r.sent.map(({ replaces }) => replaces)).toEqual([undefined, undefined, r.id]);
    expect(await r.gate.outcome(r.id)).toEqual({ outcome: 'cancelled', cause: 'replaced' });
    expect(await r.reason(go('bed', { speed: 0.2 }))).toBe('grant_spent');
    await r.gate.propose(drive(0.1));
    expect([r.sent.at(-1).replaces, r.told()]).toEqual([second.id, ['send sense', 'send navigate', 'send drive']]);
  });

  it('keeps the first outcome, and takes none for an action that was not sent', async () => {
    const r = await rig({ steps: [{ id: 'fetch', ...PICK }] });
    r.store.hold();
    const decision = r.gate.propose(PICK);
    r.gate.link.outcome(r.gate.status().running[0].id, 'succeeded');
    await r.store.release();
    const { id } = await decision;
    const endings = [r.gate.outcome(id), r.gate.outcome(id)];
    r.gate.link.outcome(id, 'failed', 'slipped');
    r.gate.link.outcome(id, 'succeeded');
    for (const ending of endings)
      expect(await ending).toEqual({ outcome: 'failed', cause: 'robot', message: 'slipped' });
    expect(await r.gate.outcome(999)).toEqual({
      outcome: 'unknown',
      cause: 'forgotten',
      message: 'No recent action has the id 999.',
    });
  });

  it('takes no other action with the same arguments for a repeat', async () => {
    const r = await started({ allow: [PICK, act('place', PICK.args)] }, PICK);
    expect(await r.reason(act('place', PICK.args))).toBe('busy');
    expect(r.gate.status().mission.granted).toEqual(['pick(object: pills)', 'place(object: pills)']);
  });

  it('stops the robot on an unknown outcome, and on a revocation while nothing runs', async () => {
    const r = await started(ALL, PICK);
    r.gate.link.outcome(r.id, 'unknown');
    expect(r.told()).toEqual(['stop']);
    await r.sign('revocation', { mission: 'm' });
    expect(r.told()).toEqual(['stop']);
  });

  it('remembers only recent endings', async () => {
    const r = await rig(ALL);
    const ids = [];
    for (let times = 0; times < 257; times++) ids.push((await r.does(PICK)).id);
    await r.gate.propose(PICK);
    expect([(await r.gate.outcome(ids[0])).cause, (await r.gate.outcome(ids[1])).cause]).toEqual([
      'forgotten',
      'robot',
    ]);
  });

  it('stops a sensor when the mission completes', async () => {
    const r = await started({ steps: [{ id: 'fetch', ...PICK }], allow: [CAMERA] }, CAMERA);
    await r.does(PICK);
    expect([await r.ended(), r.told()]).toEqual(['mission_completed', ['send pick', 'stop']]);
  });
});

describe('drive and wait', () => {
  it('count a stream as one action, check each refresh, and send zero when the hold lapses', async () => {
    const r = await started(
      { allow: [CAMERA, { ...act('drive'), max_uses: 1 }], limits: { speed: 0.6 }, budget: { actions: 1 } },
      drive(0.5),
    );
    r.clock.advance(400);
    expect(await r.gate.propose(drive(0.5))).toMatchObject({ reason: 'granted', id: r.id });
    expect(await r.gate.propose(drive(0.4))).toMatchObject({ reason: 'granted', id: r.id });
    expect(await r.reason(drive(0.7))).toBe('limit_exceeded');
    r.clock.advance(480);
    expect([r.told(), r.sent.at(-1).replaces, r.gate.status().running[0].args.speed]).toEqual([
      ['send drive', 'send drive'],
      undefined,
      0.4,
    ]);
    r.clock.advance(20);
    expect(r.told()).toEqual(['stop']);
    expect(await r.gate.outcome(r.id)).toEqual({ outcome: 'succeeded', cause: 'elapsed' });
    expect(await r.reason(drive(0.5))).toBe('grant_spent');
  });

  it('lapse under an emergency grant too, when the clock is set back', async () => {
    const r = await rig(undefined, {
      site: { emergency: [{ ...drive(0.1), when: { alarm: true } }] },
      state: { alarm: true },
    });
    await r.gate.propose(drive(0.1));
    r.clock.set(0);
    r.clock.advance(500);
    expect([r.told(), r.running()]).toEqual([['send drive', 'stop'], []]);
  });

  it('start a new stream under another grant, and leave a sensor running', async () => {
    const r = await started({ allow: [drive(0.1), drive(0.2), CAMERA] }, drive(0.1));
    await r.gate.propose(CAMERA);
    await r.gate.propose(drive(0.1));
    const { id } = await r.gate.propose(drive(0.2));
    expect(r.sent.at(-1)).toMatchObject({ id, replaces: r.id });
    r.clock.advance(500);
    expect([r.told().at(-1), r.running(), r.gate.status().running[0].args]).toEqual([
      `cancel ${id}`,
      ['sense'],
      CAMERA.args,
    ]);
  });

  it('do not keep the last velocity while a refresh waits for the disk', async () => {
    const r = await started(ALL, drive(0.5));
    r.store.hold();
    r.clock.advance(300);
    const refresh = r.gate.propose(drive(0.4));
    r.clock.advance(180);
    expect(r.told()).toEqual([]);
    r.clock.advance(20);
    r.clock.advance(20);
    expect(r.told()).toEqual([`cancel ${r.id}`]);
    await r.store.release();
    expect([(await refresh).decision, r.told()]).toEqual(['allow', ['send drive']]);
  });

  it('never count as done before the robot has them', async () => {
    const r = await rig(ALL);
    r.store.hold();
    const decision = r.gate.propose(act('wait', { seconds: 1 }));
    r.clock.advance(2000);
    await r.store.release();
    r.clock.advance(20);
    expect(r.told()).toEqual(['send wait', `cancel ${(await decision).id}`]);
  });

  it('take an all-zero drive, however it is dressed, as a stop', async () => {
    const r = await rig();
    for (const stop of [drive(0, { lateral: 0, turn_rate: 0, junk: 1 }), { action: 'stop', args: 7, why: 'x' }]) {
      expect(await r.gate.propose(stop)).toEqual({
        decision: 'allow',
        reason: 'stop',
        field: null,
        message: 'The robot was told to stop.',
        deviation: 0,
        provenance: {},
        record: (await r.last()).seq,
      });
    }
    expect([r.told(), await r.last()]).toMatchObject([['stop', 'stop'], { kind: 'stop', by: 'planner' }]);
    expect(await r.reason(drive(0, { turn_rate: 1 }))).toBe('no_mission');
  });
});

describe('an unknown outcome', () => {
  const STEP = { steps: [{ id: 'ride', ...act('ride', { to: 'bed' }) }], allow: [PICK] };
  const settles = (r, id, outcome, gate = 'gate-1') => r.sign('settlement', { robot: ROBOT, gate, id, outcome });

  it('follows a timeout, and blocks all but emergencies until an operator settles it', async () => {
    const site = { emergency: [{ ...go('dock'), when: { at: 'wing' } }] };
    const r = await started(STEP, act('ride', { to: 'bed' }), { site });
    r.clock.advance(MINUTE - 20);
    expect(await r.ended()).toBeUndefined();
    r.clock.advance(20);
    expect([r.told(), await r.ended()]).toEqual([['stop'], 'timeout']);
    expect(await r.does(PICK)).toMatchObject({
      reason: 'unsettled',
      message: expect.stringContaining('an operator must settle'),
    });
    expect(await r.reason(go('far'))).toBe('unsettled');
    expect(await r.reason(go('dock'), 'unknown')).toBe('emergency');
    const [first, second] = r.gate.status().unsettled;
    expect(r.gate.status().alerts[0].message).toBe(
      `Nobody knows how action ${r.id} (ride) ended. An operator must settle it.`,
    );
    expect((await settles(r, r.id, 'succeeded', 'gate-2')).message).toBe(`This gate has no unsettled action ${r.id}.`);
    expect((await settles(r, 1, 'succeeded')).reason).toBe('not_applicable');
    expect((await settles(r, first.id, 'succeeded')).message).toBe(`Action ${r.id} is settled as succeeded.`);
    expect([r.gate.status().mission.status, r.alerts()]).toEqual(['completed', [`unsettled ${second.id}`]]);
    expect(r.gate.status().unsettled).toEqual([second]);
  });

  it('follows a crash: the robot is stopped, and nothing is sent again', async () => {
    const r = await started(STEP, act('ride', { to: 'bed' }));
    const next = await r.restart();
    expect(new Set(next.told())).toEqual(new Set(['stop']));
    expect((await next.log()).slice(-3)).toMatchObject([
      { kind: 'start' },
      { outcome: 'unknown', cause: 'restart' },
      { kind: 'alert' },
    ]);
    await next.activate(
      {
        steps: [
          { id: 'first', ...PICK },
          { ...STEP.steps[0], after: [] },
        ],
      },
      { version: 2 },
    );
    await settles(next, r.id, 'failed');
    expect(next.gate.status().mission.steps[1]).toMatchObject({ status: 'open', tries_left: 2 });
  });

  it.each([
    [ALL, drive(0.1), 0],
    [ALL, act('wait', { seconds: 5 }), 0],
    [ALL, CAMERA, 0],
    [ALL, PICK, 1],
    [{ steps: [{ id: 'look', ...CAMERA }] }, CAMERA, 1],
    [{ steps: [{ id: 'fetch', ...PICK }], allow: [CAMERA] }, CAMERA, 0],
  ])('needs settling only where it leaves doubt (%#)', async (mission, action, count) => {
    expect((await (await started(mission, action)).restart()).gate.status().unsettled).toHaveLength(count);
  });

  it.each([
    ['throws', () => JSON.parse('')],
    ['rejects', async () => JSON.parse('')],
  ])('follows a driver that %s', async (_, send) => {
    const r = await rig(ALL, { driver: { send } });
    const { id } = await r.gate.propose(PICK);
    expect(await r.gate.outcome(id)).toMatchObject({
      outcome: 'unknown',
      cause: 'driver_error',
      message: expect.stringContaining('JSON'),
    });
    expect(r.told()).toEqual(['stop']);
  });

  it.each(['stop', 'cancel'])('halts when the driver fails to %s a robot that was acting', async (call) => {
    const r = await rig(ALL, { driver: { [call]: () => Promise.reject(new Error('no link')) } });
    await settle();
    expect(r.gate.status().halt).toBeNull();
    await r.gate.propose(act('wait', { seconds: 1 }));
    if (call === 'stop') r.gate.stop();
    r.clock.advance(1000);
    await settle();
    expect(r.gate.status().halt.message).toBe('The driver could not stop the robot: no link');
  });
});
