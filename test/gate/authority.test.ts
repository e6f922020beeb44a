import { describe, expect, it } from 'vitest';
import { SetClock } from '../../src/gate/clock.ts';
import { readStatement } from '../../src/gate/statements.ts';
import { readEnvelope, seal } from '../../src/signing/envelope.ts';
import { generateKey } from '../../src/signing/keys.ts';
import { ANYWHERE, act, CAMERA, go, keys, MINUTE, PICK, ROBOT, rig, START } from '../support/rig.ts';

const ONE_STEP = { steps: [{ id: 'fetch', ...PICK }] };
const ROAM = { allow: [ANYWHERE, PICK] };
const refused = (reason, text) => ({ accepted: false, reason, message: expect.stringContaining(text) });
const statusOf = (r) => r.gate.status().mission.status;

describe('a token', () => {
  it('is accepted once, and recorded with its signer', async () => {
    const r = await rig();
    const token = r.token(ONE_STEP);
    const [first, second] = await Promise.all([r.gate.submit(`${token}\r\n`), r.gate.submit(token)]);
    expect(first).toEqual({
      accepted: true,
      reason: 'accepted',
      message: 'The mission m is active, at version 1.',
      record: 6,
    });
    expect(second).toMatchObject({ ...refused('replayed', 'This mission is already active.'), record: 7 });
    expect(await r.last('mission')).toMatchObject({
      mission: 'm',
      version: 1,
      by: 'olga',
      key: keys.olga.public.id,
      secret: { cause: { input: { text: token } } },
    });
    expect(await r.last()).toMatchObject({ kind: 'refusal', statement: 'mission', by: 'olga' });
  });

  it.each([
    [
      'for another robot',
      (r) => r.token({ ...ONE_STEP, robot: 'other' }),
      'wrong_robot',
      'It is for other, and this gate guards bot.',
    ],
    ['by a supervisor', (r) => r.token(ONE_STEP, { by: 'ann' }), 'not_permitted', 'ann is not an operator.'],
    [
      'in another’s name',
      (r) => r.token(ONE_STEP, { issuer: keys.ann.public.id }),
      'not_permitted',
      'Its issuer is not the key',
    ],
    ['by a stranger', (r) => resealed(r, {}, generateKey()), 'unknown_key', 'does not trust the key'],
    [
      'with a borrowed key id',
      (r) => resealed(r, {}, { ...generateKey(), public: keys.olga.public }),
      'bad_signature',
      'Its signature is wrong',
    ],
    ['with an unknown field', (r) => resealed(r, { admin: true }), 'malformed', 'mission: Unrecognized key'],
    ['of a later schema', (r) => resealed(r, { schema: 2 }), 'malformed', 'It is not a signed statement: schema: '],
    ['with a bad budget', (r) => resealed(r, { budget: { actions: -1 } }), 'malformed', 'budget.actions: '],
    ['whose expiry overflows', (r) => resealed(r, { expires: 2 ** 53 }), 'malformed', 'expires'],
    ['with a short nonce', (r) => resealed(r, { nonce: 'abc' }), 'malformed', 'nonce'],
    [
      'with more approvals than approvers',
      (r) => resealed(r, { approvals: { high: { need: 2, of: ['ann', 'ann'] } } }),
      'malformed',
      'needs more approvals',
    ],
    [
      'of another type',
      (r) => resealed(r, {}, keys.olga, 'text/plain'),
      'malformed',
      'its payload type "text/plain" is unknown',
    ],
    ['that is no envelope', () => '{}', 'malformed', 'not a DSSE envelope'],
  ])('is refused %s', async (_, make, reason, message) => {
    const r = await rig();
    expect(await r.gate.submit(make(r))).toMatchObject(refused(reason, message));
    expect(await r.last()).toMatchObject({ kind: 'refusal', reason });
    expect(await r.reason(PICK)).toBe('no_mission');
  });

  function resealed(r, change, key = keys.olga, type = 'application/vnd.authguard.mission+json') {
    return seal(type, { ...readEnvelope(r.token(ONE_STEP)).envelope.payload, ...change }, key);
  }

  it('needs a signer who may sign for this robot', async () => {
    const r = await rig();
    await r.gate.trust({
      change: 'add',
      person: { name: 'olga', roles: ['operator'], robots: ['other'] },
      key: keys.olga.public,
    });
    expect(await r.activate(ROAM)).toMatchObject(refused('not_permitted', 'olga may not sign for bot.'));
    expect(r.gate.status().trust.keys).toHaveLength(4);
  });

  it('can be read without trusting it', async () => {
    expect(readStatement((await rig()).token(ROAM))).toMatchObject({ kind: 'mission', payload: { id: 'm' } });
    expect(readStatement('nonsense').refusal).toBe('malformed');
  });

  it('waits for the active mission to be closed', async () => {
    const r = await rig(ROAM);
    const next = r.token(ONE_STEP, { id: 'next' });
    expect(await r.gate.submit(next)).toMatchObject(refused('mission_active', 'The mission m is still active.'));
    expect(await r.sign('closure', { robot: ROBOT, mission: 'next' })).toMatchObject(
      refused('not_applicable', "next is not this robot's open mission"),
    );
    expect((await r.sign('closure', { robot: ROBOT, mission: 'm' })).message).toBe('The mission m is closed.');
    expect([await r.reason(PICK), r.gate.mission(), r.gate.latestMission().status]).toEqual([
      'mission_closed',
      undefined,
      'closed',
    ]);
    expect((await r.gate.submit(next)).accepted).toBe(true);
    expect(r.gate.mission().mission.id).toBe('next');
  });

  it.each([
    [{ stops: false }, ROAM, 'stop'],
    [{ reports: [] }, { ...ROAM, stay_within: ['wing'] }, 'stay_within'],
    [{ reports: ['at'] }, { ...ROAM, stay_within: ['wing'], budget: { distance: 5 } }, 'distance'],
    [
      { limits: ['force'] },
      { allow: [ANYWHERE, act('grip'), act('wait')], limits: { speed: 1, force: 1, seconds: 1 } },
      'speed',
    ],
    [{ limits: [] }, { allow: [go('bed', { speed: 1 }), PICK] }, 'speed'],
    [
      { reports: ['pose'] },
      {
        steps: [{ id: 'a', ...PICK, when: { battery: 1, at: 'bed', holding: 'none' } }],
        allow: [ANYWHERE],
        budget: { distance: 5 },
      },
      'battery',
    ],
    [{ reports: [] }, { allow: [ANYWHERE, { ...CAMERA, when: { at: 'bed' }, while: { at: 'bed' } }] }, 'at'],
    [{ reports: [], stops: false }, { allow: [{ ...CAMERA, when: { at: 'bed' }, while: { at: 'bed' } }] }, 'stop, at'],
  ])('is refused by a driver with %j until it says what goes unenforced', async (abilities, mission, terms) => {
    const r = await rig(undefined, { abilities });
    expect(await r.activate(mission)).toMatchObject(
      refused(
        'unenforceable',
        `cannot enforce ${terms}. To accept that, sign the mission with "unenforced: [${terms}]".`,
      ),
    );
    expect((await r.activate({ ...mission, unenforced: terms.split(', ') })).accepted).toBe(true);
  });

  it('is closed if the gate restarts with a driver that cannot enforce it', async () => {
    const next = await (await rig(ROAM)).restart({ abilities: { stops: false } });
    expect(statusOf(next)).toBe('closed');
    expect(next.gate.status().alerts).toMatchObject([
      { alert: 'unenforceable', message: expect.stringContaining('cannot enforce stop.') },
    ]);
  });

  it('is not widened by editing the site', async () => {
    const r = await rig({ allow: [ANYWHERE, act('pick', { object: { not: 'syrup' } })], stay_within: ['wing'] });
    const places = { bed: { x: 99, y: 99, radius: 1 }, cellar: { x: 2, y: 2, radius: 1 } };
    const next = await r.restart({
      site: { places, regions: { wing: { x: 0, y: 0, radius: 500 } }, objects: ['knife'] },
    });
    for (const action of [go('cellar'), go({ x: 99, y: 99 }), act('pick', { object: 'knife' })])
      expect((await next.does(action)).decision).toBe('deny');
    await next.does(go('bed'));
    expect(next.sent[0].targets[0].point).toEqual({ x: 12, y: 3 });
  });
});

describe('spent is spent', () => {
  it('takes only a higher version, and renews only an expired mission', async () => {
    const r = await rig(ONE_STEP);
    expect(await r.activate(ONE_STEP)).toMatchObject(refused('replayed', 'The mission m is already at version 1.'));
    r.clock.advance(30 * MINUTE);
    expect((await r.activate(ONE_STEP, { version: 3 })).accepted).toBe(true);
    expect((await r.activate(ONE_STEP, { version: 2 })).reason).toBe('replayed');
    await r.does(PICK);
    expect(await (await r.restart()).activate(ROAM, { version: 9 })).toMatchObject(
      refused('replayed', 'The mission m has ended or was revoked.'),
    );
  });

  it('revokes every version, even before one is seen, and even once expired', async () => {
    const r = await rig(ROAM);
    expect((await r.sign('revocation', { mission: 'later' })).message).toBe(
      'Every version of the mission later is revoked.',
    );
    expect([statusOf(r), r.told()]).toEqual(['active', []]);
    r.clock.advance(30 * MINUTE);
    await r.sign('revocation', { mission: 'm' });
    for (const id of ['m', 'later']) expect((await r.activate(ROAM, { id, version: 5 })).reason).toBe('replayed');
    expect(await r.reason(PICK)).toBe('mission_revoked');
  });

  it('does not revive a token that it saw expired when the clock is set back', async () => {
    const r = await rig();
    const token = r.token(ROAM);
    r.clock.set(START + 30 * MINUTE);
    expect(await r.gate.submit(token)).toMatchObject(
      refused('expired', "expired at 2030-01-01T00:30:00.000Z; the gate's clock says 2030-01-01T00:30"),
    );
    r.clock.set(START);
    expect((await r.gate.submit(token)).reason).toBe('replayed');
    expect((await r.activate(ROAM)).accepted).toBe(true);
  });

  it('gives a mission no more time when the clock is set back, running or not', async () => {
    const r = await rig(ROAM);
    r.clock.advance(10 * MINUTE);
    r.clock.set(START - 99 * MINUTE);
    r.clock.advance(9 * MINUTE);
    r.clock.advance(MINUTE);
    r.clock.advance(MINUTE - 1);
    const clock = new SetClock(0);
    clock.advance(5 * MINUTE);
    const next = await r.restart({ clock });
    clock.advance(10 * MINUTE - 1);
    expect(statusOf(next)).toBe('active');
    clock.advance(1);
    expect(statusOf(next)).toBe('expired');
  });

  it('loses only the present mission to one wrong reading', async () => {
    const r = await rig(ROAM);
    r.clock.set(START * 2);
    expect(await r.reason(PICK)).toBe('mission_expired');
    r.clock.set(START);
    expect(await r.reason(PICK)).toBe('mission_expired');
    await r.activate(ROAM, { version: 2 });
    expect(await r.reason(PICK)).toBe('granted');
  });
});

describe('an update while the robot moves', () => {
  const GRANTS = [PICK, go('bed')];

  it('lets an unchanged action finish its step', async () => {
    const step = { id: 'there', ...go('bed') };
    const r = await rig({ steps: [step] });
    const { id } = await r.gate.propose(go('bed'));
    await r.activate(
      {
        steps: [
          { id: 'fetch', ...PICK, risk: 'medium' },
          { ...step, after: [] },
        ],
        valid_for: '2h',
      },
      { version: 2 },
    );
    r.gate.link.outcome(id, 'succeeded');
    expect(r.told()).toEqual(['send navigate']);
    expect(r.gate.status().mission.steps.map(({ status }) => status)).toEqual(['open', 'done']);
  });

  it.each([
    [{ allow: [PICK, go('dock')] }],
    [{ allow: GRANTS, limits: { speed: 0.1 } }],
    [{ allow: GRANTS, stay_within: ['wing'] }],
    [{ allow: [PICK, { ...go('bed'), risk: 'medium' }] }],
    [{ allow: GRANTS, starts: '2030-01-01T00:05:00Z' }],
  ])('stops it under %j', async (update) => {
    const r = await rig({ allow: GRANTS });
    const { id } = await r.gate.propose(go('bed'));
    await r.activate(update, { version: 2 });
    expect(r.told()).toEqual(['send navigate', 'stop']);
    expect(await r.gate.outcome(id)).toMatchObject({ outcome: 'halted', cause: 'mission_updated' });
  });

  it('leaves an emergency action alone, as does the mission’s end', async () => {
    const site = { emergency: [{ ...go('dock'), when: { battery: { max: 0.15 } } }] };
    const r = await rig({ allow: [CAMERA] }, { site, state: { battery: 0.1 } });
    await r.gate.propose(go('dock'));
    await r.activate({ allow: [CAMERA, PICK], limits: {} }, { version: 2 });
    const { id } = await r.gate.propose(CAMERA);
    await r.sign('revocation', { mission: 'm' });
    expect([r.told(), r.running()]).toEqual([['send navigate', 'send sense', `cancel ${id}`], ['navigate']]);
    expect((await r.gate.outcome(id)).cause).toBe('mission_revoked');
  });
});

describe('a halt', () => {
  it('latches across restarts until a resume signed for that very halt', async () => {
    const r = await rig(ONE_STEP);
    expect(await r.sign('resumption', { robot: ROBOT, halt: 'x' })).toMatchObject(
      refused('not_applicable', 'The robot is not halted.'),
    );
    const { id } = await r.gate.propose(PICK);
    expect(await r.gate.halt()).toEqual({
      accepted: true,
      reason: 'accepted',
      message: 'The robot is halted until a signed resume.',
      record: id + 1,
    });
    expect(r.told()).toEqual(['send pick', 'stop']);
    expect(await r.gate.outcome(id)).toMatchObject({ outcome: 'halted', cause: 'halt' });
    const early = r.gate.status().halt;
    expect(early).toMatchObject({ message: 'An operator halted the robot.', rollback: false });

    const next = await r.restart();
    expect(await next.does(PICK)).toMatchObject({
      reason: 'halted',
      message: 'The robot is halted until an operator resumes it.',
    });
    next.gate.link.halt('cable cut');
    expect(await next.sign('resumption', { robot: ROBOT, halt: early.id })).toMatchObject(
      refused('not_applicable', 'for another halt'),
    );
    expect((await next.sign('resumption', { robot: ROBOT, halt: next.gate.status().halt.id }, 'ann')).reason).toBe(
      'not_permitted',
    );
    expect((await next.resume()).message).toBe('The halt is lifted.');
    expect(next.gate.status().mission.steps[0]).toMatchObject({ status: 'open', tries_left: 3 });
  });
});
