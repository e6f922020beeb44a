import { describe, expect, it } from 'vitest';
import { ANYWHERE, act, DOOR, go, PICK, rig } from '../support/rig.ts';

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
