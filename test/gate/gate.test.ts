import { describe, expect, it, vi } from 'vitest';
import { feedback } from '../../src/gate/decision.ts';
import { ANYWHERE, act, CAMERA, DOOR, go, PICK, rig, settle, TestStore, times } from '../support/rig.ts';

const ROAM = { allow: [ANYWHERE, PICK, CAMERA] };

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
