import { describe, expect, it } from 'vitest';
import { mayApprove, rulesFor, shortfall, stillHolds, summarise } from '../../src/approval/approval.ts';
import { generateKey } from '../../src/signing/keys.ts';
import { act, DOOR, go, keys, MINUTE, PICK, pose, ROBOT, rig, START } from '../support/rig.ts';

const MISSION = { allow: [act('open_door', { door: { from: 'any' } }), go('bed'), PICK] };

async function asked(options, mission = MISSION) {
  const r = await rig(mission, options);
  const pending = await r.gate.propose(DOOR);
  return { ...r, pending, ending: r.gate.outcome(pending.id) };
}

describe('the rules', () => {
  const one = { need: 1, of: ['ann'] };
  const two = { need: 2, of: ['ann', 'bob', 'cy'] };
  const by = (...people) => people.map((person, key) => ({ person, key }));

  it('take one rule from each source, falling back to a lower class', () => {
    expect(rulesFor('high', [{ low: one }, { medium: one, high: two }, { high: { ...two } }, {}])).toEqual([one, two]);
    expect(rulesFor('medium', [{ high: two }])).toEqual([]);
  });

  it('count listed people once, against the strictest rule', () => {
    expect(shortfall([one, two], by('bob', 'bob', 'eve'))).toBe(1);
    expect(shortfall([one, two], by('bob', 'cy'))).toBe(1);
    expect(shortfall([two], by('ann', 'bob', 'cy'))).toBe(0);
  });

  it('let anyone sign whom either rule lists', () => {
    expect([mayApprove([one, two], 'cy'), mayApprove([one, two], 'eve')]).toEqual([true, false]);
  });

  it('summarise where the robot is and what it holds', async () => {
    const { site } = await rig();
    const vocabulary = { ...site, places: { ...site.places, attic: null }, tolerance: { position: 0.5 } };
    expect(summarise({ battery: 1 }, vocabulary)).toStrictEqual({});
    expect(summarise({ at: 'attic', holding: 'none' }, vocabulary)).toStrictEqual({ at: ['attic'], holding: 'none' });
    expect(summarise({ at: 'attic', ...pose(5) }, vocabulary).at).toEqual(['pharmacy', 'wing']);
    expect(summarise({ at: 'attic', ...pose(50) }, vocabulary).at).toEqual(['attic']);
    expect(summarise(pose(50), vocabulary)).toEqual({ at: [], ...pose(50) });
  });

  it.each([
    [pose(1), pose(2), true],
    [pose(1), pose(2.01), false],
    [pose(1), {}, false],
    [{ at: ['a'] }, { at: ['a'] }, true],
    [{ at: ['a'] }, { at: ['b'] }, false],
    [{ holding: 'none' }, { holding: 'pills' }, false],
  ])('compare %j with %j', (seen, now, same) => {
    expect(stillHolds(seen, now, 0.5)).toBe(same);
  });
});

describe('an action that needs approval', () => {
  it('waits, starts with the last signature, and spends the approval', async () => {
    const r = await asked();
    expect(r.pending).toMatchObject({
      decision: 'pending',
      reason: 'approval_needed',
      id: r.pending.record,
      message: 'It has not run: it waits for 2 more approvals, and will start when they arrive.',
    });
    const [{ request }] = r.gate.status().pending;
    expect(request).toEqual({
      counter: r.pending.id,
      gate: 'gate-1',
      robot: ROBOT,
      token: (await r.last('mission')).token,
      ...DOOR,
      risk: 'high',
      state: { at: ['pharmacy'], ...pose(4) },
      expires: START + 10 * MINUTE,
    });
    expect(await r.approve('ann')).toMatchObject({
      accepted: true,
      decided: undefined,
      message: `ann approved request ${request.counter}.`,
    });
    expect(await r.gate.propose(DOOR)).toMatchObject({
      decision: 'pending',
      id: r.pending.id,
      message: expect.stringContaining('1 more approval,'),
    });
    expect(r.gate.status().pending).toMatchObject([{ signed: ['ann'], missing: 1, rules: [{ need: 2 }] }]);
    expect(r.told()).toEqual([]);

    r.clock.advance(MINUTE);
    const { decided } = await r.approve('cy');
    expect(r.told()).toEqual(['send open_door']);
    expect(await r.last('decision')).toMatchObject({
      decision: 'allow',
      request: request.counter,
      waited: MINUTE,
      approvers: ['ann', 'cy'],
    });
    const late = r.gate.outcome(r.pending.id);
    r.gate.link.outcome(decided.id, 'succeeded');
    expect([(await r.ending).outcome, (await late).outcome]).toEqual(['succeeded', 'succeeded']);

    expect((await r.gate.propose(DOOR)).decision).toBe('pending');
    expect(await r.approve('bob', 'approve', request)).toMatchObject({
      reason: 'not_applicable',
      message: expect.stringContaining('No such request is waiting'),
    });
  });

  it('counts one person once, however many keys they hold, and nobody who is not listed', async () => {
    const r = await asked();
    const second = generateKey();
    await r.gate.trust({
      change: 'add',
      person: { name: 'ann', roles: ['supervisor'], robots: ['*'] },
      key: second.public,
    });
    await r.approve('ann');
    expect(await r.approve(second)).toMatchObject({
      reason: 'replayed',
      message: 'ann has approved this already. One person counts once.',
    });
    expect(await r.approve('olga')).toMatchObject({
      reason: 'not_permitted',
      message: "olga is not one of this action's approvers.",
    });
    expect(r.told()).toEqual([]);
  });

  it('keeps signatures for two requests apart', async () => {
    const r = await asked();
    await r.gate.propose(act('open_door', { door: 'vault' }));
    await r.approve('ann');
    expect(r.gate.status().pending.map(({ signed }) => signed)).toEqual([['ann'], []]);
    await r.approve('bob');
    expect(r.gate.status().pending.map(({ request }) => request.args.door)).toEqual(['vault']);
  });

  it.each([
    ['a rejection', (r) => r.approve('ann', 'reject'), 'approval_rejected', 'ann rejected it.'],
    ['a stop', (r) => r.gate.stop(), 'approval_void', 'The robot was stopped.'],
    ['a halt', (r) => r.gate.halt(), 'approval_void', 'The robot was stopped.'],
    ['an update', (r) => r.activate(MISSION, { version: 2 }), 'approval_void', 'The mission was updated.'],
    ['a revocation', (r) => r.sign('revocation', { mission: 'm' }), 'approval_void', 'The mission is revoked.'],
    ['time', (r) => r.clock.advance(10 * MINUTE - 5), 'approval_void', 'Nobody approved it in time.'],
  ])('is ended by %s', async (_, end, cause, message) => {
    const r = await asked();
    await r.approve('ann');
    r.clock.advance(5);
    await end(r);
    expect(await r.ending).toMatchObject({ outcome: 'denied', cause, message, decision: { decision: 'deny' } });
    expect(await r.last('decision')).toMatchObject({ action: 'open_door', waited: r.clock.wall() - START });
    expect(r.gate.status().pending).toEqual([]);
    expect(r.sent).toEqual([]);
  });

  it.each([
    ['the robot has moved', (r) => r.gate.link.state(pose(9)), 'approval_void'],
    ['a guard has failed', (r) => r.gate.link.state({ battery: 0.1 }), 'guard_failed'],
    ['it has become unsafe', (r) => r.gate.link.state({ smoke: true }), 'unsafe'],
    ['the robot is busy', (r) => r.gate.propose(PICK), 'busy'],
    ['it would be filled in otherwise', (r) => r.gate.link.state({ gentle: true }), 'approval_void'],
  ])('is checked again when the approval arrives: %s', async (_, change, reason) => {
    const rules = [
      {
        name: 'own',
        check: (_action, { smoke }) => smoke && 'smoke',
        ceilings: ({ gentle }) => (gentle ? { force: 1 } : {}),
      },
    ];
    const r = await rig(
      { allow: [{ ...act('grip'), risk: 'high', when: { battery: { min: 0.5 } } }, PICK] },
      { rules, state: { battery: 1, ...pose(4) } },
    );
    await r.gate.propose(act('grip'));
    await r.approve('ann');
    await change(r);
    expect((await r.approve('bob')).decided).toMatchObject({ decision: 'deny', reason });
    expect(r.told()).not.toContain('send grip');
    expect(r.gate.status().pending).toEqual([]);
  });

  it('asks anew once the robot has moved, and keeps only so many requests', async () => {
    const r = await asked();
    r.gate.link.state(pose(9));
    expect((await r.gate.propose(DOOR)).id).not.toBe(r.pending.id);
    for (const door of 'abcdef') expect(await r.reason(act('open_door', { door }))).toBe('approval_needed');
    expect(await r.does(act('open_door', { door: 'g' }))).toMatchObject({
      reason: 'busy',
      message: '8 actions already wait for approval.',
    });
  });

  it('does not take another action with the same arguments for it', async () => {
    const place = act('place', PICK.args);
    const r = await rig({ allow: [PICK, place].map((grant) => ({ ...grant, risk: 'high' })) });
    expect((await r.gate.propose(PICK)).id).not.toBe((await r.gate.propose(place)).id);
  });

  it('loses the signature of a revoked key', async () => {
    const r = await asked();
    await r.approve('ann');
    await r.sign('key-revocation', { key: keys.ann.public.id });
    await r.approve('bob');
    await r.sign('key-revocation', { key: 'unrelated' });
    expect(r.gate.status().pending).toMatchObject([{ signed: ['bob'] }]);
  });

  it('waits across a restart, and meets the site’s rule if that has become stricter', async () => {
    const r = await asked(undefined, { ...MISSION, valid_for: '5m' });
    expect(r.gate.status().pending[0].request.expires).toBe(START + 5 * MINUTE);
    await r.approve('ann');
    const site = {
      approvals: { high: { need: 3, of: ['ann', 'bob', 'cy'] } },
      actions: { open_door: { args: { door: 'name' } }, pick: { args: { object: 'object' }, risk: 'high' } },
    };
    const next = await r.restart({ site });
    expect((await next.approve('bob')).decided.reason).toBe('approval_void');
    expect(await next.does(PICK)).toMatchObject({ decision: 'pending', message: expect.stringContaining('3 more') });
  });
});
