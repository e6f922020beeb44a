// The attacker wins if what was signed for one robot has any effect on another that trusts the same people.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ROBOT, START } from '../model/setting.ts';
import { Arena, OPEN_DOOR, PICK, payloadIn, play, tokenOf, withPayload } from './arena.ts';

const otherRobot = fc
  .oneof(
    fc.constantFrom('Medbot', 'medbot-', 'medbo', 'medbot/1', 'medbot.', 'mеdbot'),
    fc.stringMatching(/^[a-z][a-z0-9-]{0,5}$/),
  )
  .filter((name) => name !== ROBOT);

test("one robot's token moves no other", async () => {
  await play(40, otherRobot, async (robot) => {
    const [first, second] = [await Arena.open(), await Arena.open({ robot })];
    const token = tokenOf();
    expect((await second.gate.submit(token)).reason).toBe('wrong_robot');
    expect((await second.gate.submit(withPayload(token, { ...payloadIn(token), robot }))).reason).toBe('bad_signature');
    for (const claim of [PICK, { ...PICK, robot: ROBOT }, { ...PICK, token }]) await second.attempt(claim);
    expect(second.sent).toEqual([]);
    await first.gate.submit(token);
    await first.attempt(PICK);
    expect(first.sent).toEqual([PICK]);
  });
});

test("one robot's approvals, answers, closures, settlements and resumes are no good to its twin", async () => {
  await play(10, otherRobot, async (robot) => {
    const twins = [await Arena.open(), await Arena.open({ robot })];
    const both = (call) => Promise.all(twins.map(call));
    const onlyForFirst = async (kind, body, by) => {
      const text = twins[0].sign(kind, body, by);
      const receipts = await both(({ gate }) => gate.submit(text));
      expect(receipts.map(({ reason }) => reason)).toEqual(['accepted', 'wrong_robot']);
    };
    const status = () => twins[0].gate.status();
    await both((arena) => arena.gate.submit(tokenOf({ robot: arena.robot, allow: [PICK, OPEN_DOOR] })));
    await both(({ gate }) => gate.propose(OPEN_DOOR));
    await onlyForFirst('approval', { request: status().pending[0].request, verdict: 'approve' }, 'ann');
    const about = { robot: ROBOT, mission: 'errand' };
    await onlyForFirst('answer', { ...about, action: 'pick', arg: 'object', value: 'tray', expires: START + 1000 });
    await both(async ({ gate }) => gate.link.outcome((await gate.propose(PICK)).id, 'unknown'));
    await onlyForFirst('settlement', { robot: ROBOT, gate: 'gate', id: status().unsettled[0].id, outcome: 'failed' });
    await both(({ gate }) => gate.halt());
    await onlyForFirst('resumption', { robot: ROBOT, halt: status().halt.id });
    await onlyForFirst('closure', about);
  });
});
