import { describe, expect, it } from 'vitest';
import { act, CAMERA, go, MINUTE, PICK, rig, START } from '../support/rig.ts';
import { ALL, started } from './started.ts';

describe('delays', () => {
  const steps = [
    { id: 'fetch', ...PICK, within: '1m' },
    { id: 'home', ...go('dock'), within: '2m' },
    { id: 'look', ...CAMERA, after: [], within: '1m' },
  ];

  it('raise an alert once a step is overdue from its opening, and block nothing', async () => {
    const r = await rig({ steps });
    expect(r.gate.status().mission.steps).toEqual([
      { id: 'fetch', grant: 'pick(object: pills)', status: 'open', tries_left: 3, due: START + MINUTE },
      { id: 'home', grant: 'navigate(to: dock)', status: 'waiting', tries_left: 3 },
      expect.anything(),
    ]);
    r.clock.advance(MINUTE);
    expect(r.alerts()).toEqual([]);
    r.clock.advance(4 * MINUTE);
    expect((await r.last('alert')).message).toBe('The step look is overdue.');
    await r.does(PICK, 'failed');
    const { id } = await r.gate.propose(PICK);
    expect([r.alerts(), r.gate.status().mission.steps[0].status]).toEqual([
      ['overdue fetch', 'overdue look'],
      'running',
    ]);
    r.gate.link.outcome(id, 'succeeded');
    expect([r.alerts(), r.gate.status().mission.steps.map(({ due }) => due)]).toEqual([
      ['overdue look'],
      [undefined, START + 7 * MINUTE, START + MINUTE],
    ]);
    await r.sign('revocation', { mission: 'm' });
    expect([r.alerts(), r.gate.status().mission.granted]).toEqual([[], []]);
  });

  it('count waiting as idle, and nothing else', async () => {
    const r = await started({ ...ALL, max_idle: '1m' }, PICK);
    r.clock.advance(2 * MINUTE);
    r.gate.link.outcome(r.id, 'succeeded');
    r.clock.advance(MINUTE);
    expect(r.alerts()).toEqual([]);
    await r.does(act('wait', { seconds: 1 }));
    await r.gate.propose(act('wait', { seconds: 9 }));
    r.clock.advance(1);
    expect(r.gate.status().alerts).toMatchObject([
      { alert: 'idle', subject: 'm', message: expect.stringContaining('nothing for 60 s') },
    ]);
    await r.does(CAMERA);
    expect(r.alerts()).toEqual([]);
  });
});
