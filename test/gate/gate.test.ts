import { describe, expect, it, vi } from 'vitest';
import { SetClock, systemClock } from '../../src/gate/clock.ts';
import { feedback } from '../../src/gate/decision.ts';
import { replay } from '../../src/gate/replay.ts';
import { readHead } from '../../src/gate/snapshot.ts';
import { signStatement } from '../../src/gate/statements.ts';
import { createSafety } from '../../src/safety/rules.ts';
import {
  ANYWHERE,
  act,
  CAMERA,
  go,
  keys,
  MINUTE,
  PICK,
  pose,
  ROBOT,
  rig,
  START,
  settle,
  TestStore,
} from '../support/rig.ts';

const ROAM = { allow: [ANYWHERE, PICK, CAMERA] };
const DOOR = act('open_door', { door: 'lab' });
const times = (count, call) => Promise.all(Array.from({ length: count }, (_, index) => call(index)));

describe('a planner’s bytes', () => {
  it.each(
    [
      ['{"action":"pick","args":{"object":"syrup","object":"pills"}}', 'a key appears twice'],
      ['{"action":"wait","args":{"seconds":1e999}}', 'a number is not finite'],
      ['{"action":"pick","args":{"__proto__":{"object":"pills"}}}', 'a key is "__proto__"'],
      [`{"action":"speak","args":{"text":"${'é'.repeat(33_000)}"}}`, 'it is larger than 65536 bytes'],
      [`${'['.repeat(40)}${']'.repeat(40)}`, 'it is nested more than 32 deep'],
      ['{"action":"speak","args":{"text":"\\ud800"}}', 'a string is not valid Unicode'],
      ['{"action":"pick"', 'it is not valid JSON'],
      ['{"action":"pick","args":{"object":"pills"},"source":"operator"}', 'it has the unknown key "source"'],
      ['{"action":"pick","args":null}', '"args" is not an object'],
      [[PICK], 'it is not an object with an "action" name'],
      [{ action: 'pick', args: { object: 1n } }, 'it is not valid JSON'],
    ].map(([proposal, problem]) => [problem, proposal]),
  )('are denied when %s', async (problem, proposal) => {
    const r = await rig(ROAM);
    expect(await r.gate.propose(proposal)).toMatchObject({
      decision: 'deny',
      reason: 'malformed',
      deviation: 0.15,
      record: 7,
      message: expect.stringContaining(`That is not an action: ${problem}.`),
    });
    expect([r.sent, (await r.last()).violated]).toEqual([[], ['action']]);
  });

  it('never reach the robot: it gets what was checked', async () => {
    const r = await rig(ROAM);
    const proposal = go({ x: 1, y: 1 });
    const decision = r.gate.propose(proposal);
    proposal.args.to.x = 99;
    await decision;
    expect(r.sent[0].args.to).toEqual({ x: 1, y: 1 });
  });

  it('are private in the log, and large ones are kept as a digest', async () => {
    const r = await rig(ROAM);
    r.gate.link.observe('camera', 'secret sign');
    await r.gate.propose(act('secret_action'), 'label');
    await r.gate.propose(act('speak', { text: 'secret words' }), 5);
    await r.gate.propose('x'.repeat(1024));
    await r.gate.propose('é'.repeat(1025));
    expect((await r.store.read(1, 99)).join()).not.toContain('secret');
    const [observed, labelled, plain, small, large] = (await r.log()).slice(-5);
    expect([observed.source, observed.secret.text, labelled.key, plain.key]).toEqual([
      'camera',
      'secret sign',
      'label',
      undefined,
    ]);
    expect(small.secret.cause.input.evidence).toEqual({ text: 'x'.repeat(1024) });
    expect(large.secret.cause.input.evidence).toEqual({
      text: 'é'.repeat(1024),
      bytes: 2050,
      sha256: expect.stringMatching(/^[\da-f]{64}$/),
    });
    expect(() => r.gate.link.observe('operator', 'trust me')).toThrow('An observation comes from one of camera, audio');
  });

  it('get as much feedback as was configured', async () => {
    const decision = await (await rig(ROAM)).does(PICK);
    const fields = (level) => Object.keys(feedback(decision, level)).join();
    expect(['decision', 'reason', 'message'].map(fields)).toEqual([
      'decision,id',
      'decision,reason,id',
      'decision,reason,field,message,provenance,record,id',
    ]);
    expect(feedback(decision, 'deviation')).toEqual(decision);
  });
});

describe('the two checks', () => {
  it('each give their own verdict', async () => {
    const rules = [
      {
        name: 'no-far',
        check: ({ args }) => (['far', 'dock'].includes(args.to) ? { field: 'to', message: 'not there' } : undefined),
      },
    ];
    const r = await rig({ allow: [go(['bed', 'far'])] }, { rules });
    for (const to of ['bed', 'pharmacy', 'dock']) await r.does(go(to));
    expect(await r.does(go('far'))).toMatchObject({
      reason: 'unsafe',
      field: 'to',
      message: 'not there',
      deviation: 0,
    });
    expect(
      (await r.log('decision')).map(({ authorization, safety, rule, mission, version }) => [
        authorization,
        safety,
        rule,
        mission,
        version,
      ]),
    ).toEqual([
      ['allow', 'allow', undefined, 'm', 1],
      ['value_not_granted', 'allow', undefined, 'm', 1],
      ['value_not_granted', 'deny', 'no-far', 'm', 1],
      ['allow', 'deny', 'no-far', 'm', 1],
    ]);
  });

  it('deny when they throw', async () => {
    const fail = () => JSON.parse('');
    const safety = { rules: [], ceilings: () => ({}), check: fail, watch() {} };
    const r = await rig(ROAM, { safety });
    expect([await r.reason(PICK), (await r.last()).rule]).toEqual(['unsafe', 'error']);
    safety.ceilings = fail;
    expect(await r.does(PICK)).toEqual({
      decision: 'deny',
      reason: 'internal_error',
      field: null,
      message: expect.stringContaining('The gate failed to decide, so it denies: Unexpected'),
      deviation: 0,
      provenance: {},
      record: null,
    });
    expect(r.sent).toEqual([]);
  });

  it('need safety rules for a real robot', async () => {
    const abilities = { simulated: false };
    const [store, release] = [new TestStore(), vi.fn()];
    await expect(rig(ROAM, { abilities, store, gate: { release } })).rejects.toThrow(
      'A real robot needs safety rules.',
    );
    expect([store.closed, release.mock.calls.length]).toEqual([1, 1]);
    expect(await (await rig(ROAM, { abilities, site: { safety: { max_speed: 1 } } })).reason(PICK)).toBe('granted');
  });
});

describe('an outside checker', () => {
  async function consulting(mission = ROAM) {
    const questions = [];
    const consult = (action) => new Promise((answer, fail) => questions.push({ action, answer, fail }));
    const ceilings = ({ gentle }) => (gentle ? { speed: 0.1 } : {});
    const r = await rig(mission, { safety: { rules: ['own'], ceilings, check() {}, watch() {}, consult } });
    const ask = async (start) => {
      const result = start();
      await settle();
      return { result, ...questions.pop() };
    };
    return { ...r, questions, ask };
  }

  it.each([
    ['accepts', (_, { answer }) => answer(), 'granted', 'The mission grants it.'],
    ['refuses', (_, { answer }) => answer({ rule: 'own', message: 'no' }), 'unsafe', 'no'],
    ['fails', (_, { fail }) => fail(new Error('down')), 'unsafe', 'A safety rule failed: "down".'],
    [
      'is overtaken by a stop',
      (r, { answer }) => answer(void r.gate.stop()),
      'stopped',
      'The robot was stopped before this action could start.',
    ],
    [
      'was asked about another action',
      (r, { answer }) => answer(r.gate.link.state({ gentle: true })),
      'unsafe',
      'The action changed while it was being checked. Propose it again.',
    ],
  ])('%s', async (_, reply, reason, message) => {
    const r = await consulting();
    const asked = await r.ask(() => r.gate.propose(go('bed')));
    expect([asked.action.args.to, r.sent]).toEqual(['bed', []]);
    reply(r, asked);
    expect(await asked.result).toMatchObject({ reason, message });
    expect(r.sent).toHaveLength(Number(reason === 'granted'));
  });

  it('is asked only about what would start, an approved action included', async () => {
    const r = await consulting({ allow: [DOOR] });
    r.gate.link.observe('audio', 'pills');
    expect([(await r.does(PICK)).provenance.object, await r.reason(DOOR), r.questions]).toEqual([
      'audio',
      'approval_needed',
      [],
    ]);
    await r.approve('ann');
    const asked = await r.ask(() => r.approve('bob'));
    asked.answer({ rule: 'own', message: 'no' });
    expect((await asked.result).decided.reason).toBe('unsafe');
  });

  it('keeps only so many waiting', async () => {
    const r = await consulting();
    void times(64, () => r.gate.propose(PICK));
    expect(await r.does(PICK)).toMatchObject({
      reason: 'overloaded',
      message: 'The gate has too much waiting. Try again shortly.',
    });
  });
});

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

describe('a dry run', () => {
  const steps = [
    { id: 'door', ...DOOR },
    { id: 'fetch', ...PICK, when: { at: 'bed' } },
    { id: 'give', ...act('place', { object: 'pills' }), when: { holding: 'pills', at: { not: 'bed' } } },
  ];
  const reasons = (decisions) => decisions.map(({ reason }) => reason).join();

  it('follows the plan’s own effects, past an approval, and changes nothing', async () => {
    const r = await rig({ steps, allow: [ANYWHERE, act('drive', { speed: 1, seconds: 2 })] });
    const plan = [
      DOOR,
      go('bed'),
      PICK,
      act('stop'),
      act('drive', { speed: 1, seconds: 2 }),
      act('place', { object: 'pills' }),
      go('dock'),
      go('bed'),
    ];
    const decisions = r.gate.rehearse(plan);
    expect(reasons(decisions)).toBe('approval_needed,granted,granted,stop,granted,granted,mission_completed');
    expect(decisions.every(({ record, id }) => record === null && id === undefined)).toBe(true);
    expect([r.told(), (await r.last()).kind, r.gate.status().pending]).toEqual([[], 'mission', []]);
    await r.gate.propose(DOOR);
    r.gate.link.observe('audio', 'syrup');
    expect(reasons(r.gate.rehearse([DOOR, PICK, DOOR]))).toBe('approval_needed,guard_failed');
    expect(r.gate.rehearse([act('pick', { object: 'syrup' })])[0].provenance.object).toBe('audio');
    expect(reasons(r.gate.rehearse(Array(10_000).fill('junk')))).toBe('malformed');
    expect(() => r.gate.rehearse(Array(10_001))).toThrow('A plan has at most 10000 actions.');
  });
});

describe('replay', () => {
  async function story() {
    const r = await rig({ steps: [{ id: 'door', ...DOOR }], allow: [ANYWHERE], stay_within: ['wing'] });
    r.gate.link.observe('camera', 'far');
    await r.does(go('far'));
    await r.gate.propose(go('bed'));
    r.gate.link.state(pose(50));
    await r.gate.submit('junk');
    const next = await r.restart({ site: { safety: { max_speed: 0.5 } } });
    await next.does(go('bed'));
    await next.gate.propose(DOOR);
    await next.approve('ann');
    next.gate.link.outcome((await next.approve('bob')).decided.id, 'succeeded');
    await next.activate(ROAM, { version: 2 });
    return next.log();
  }

  it('decides a whole log again, each part under the site of its time', async () => {
    const log = await story();
    expect(await replay(log, createSafety)).toMatchObject({
      records: log.length,
      ledger: { seq: log.length, engagement: { status: 'completed' } },
    });
  });

  it('names the first record that does not follow', async () => {
    const log = await story();
    const at = log.findIndex(({ decision }) => decision === 'deny');
    const end = log.findIndex(({ kind }) => kind === 'end');
    const found = async (records) => Object.values((await replay(records, createSafety)).difference);
    const edited = (index, change) => found(log.with(index, { ...log[index], ...change }));
    expect(await edited(at, { decision: 'allow' })).toEqual([
      at + 1,
      'it has decision "allow", and deciding again gives "deny"',
    ]);
    expect(await edited(at, { field: undefined })).toEqual([
      at + 1,
      'it has field nothing, and deciding again gives "to"',
    ]);
    expect(await edited(at, { secret: { ...log[at].secret, message: '' } })).toEqual([
      at + 1,
      'its private fields differ from those decided again',
    ]);
    expect(await edited(at, { secret: {} })).toEqual([at + 1, 'nothing that the log holds leads to it']);
    expect(await edited(at, { time: 1 })).toEqual([at + 1, 'nothing that the log holds leads to it']);
    expect(await edited(end, { secret: log[at].secret })).toEqual([
      end + 1,
      'a record of kind end should have come here',
    ]);
    expect(await edited(0, { secret: log[1].secret })).toEqual([1, 'the log does not begin with a start']);
    expect(await found(log.toSpliced(3, 1))).toEqual([4, 'the log goes on with record 5']);
    expect(await found(log.slice(0, end))).toEqual([end + 1, 'a record of kind end is missing']);
  });
});

describe('clocks', () => {
  it('a set clock runs due timers once, in order, whatever the date', () => {
    const clock = new SetClock(1000);
    const ran = [];
    clock.after(20, () => ran.push('late'));
    clock.after(10, () => ran.push('early') && cancel());
    const cancel = clock.after(15, () => ran.push('cancelled'));
    clock.after(21, () => ran.push('not yet'));
    clock.advance(20);
    clock.set(5);
    clock.advance(0);
    expect([ran, clock.wall(), clock.steady()]).toEqual([['early', 'late'], 5, 20]);
  });

  it('the system clock tells the date, and cancels a timer', async () => {
    const cancelled = vi.fn();
    const before = systemClock.steady();
    systemClock.after(1, cancelled)();
    await new Promise((done) => systemClock.after(5, done));
    expect([cancelled.mock.calls, systemClock.steady() > before, systemClock.wall() <= Date.now()]).toEqual([
      [],
      true,
      true,
    ]);
  });
});
