import { describe, expect, it } from 'vitest';
import { PoseTrail } from '../../src/gate/pose-trail.ts';
import { ANYWHERE, act, go, PICK, pose, rig } from '../support/rig.ts';
import { ALL, drive } from './started.ts';

describe('trusted state', () => {
  it('is inferred on success, only where the robot does not report it', async () => {
    const mission = { allow: [ANYWHERE, PICK, act('place', { object: 'pills' }), drive(0.1)] };
    const r = await rig(mission, { abilities: { reports: [] }, state: {} });
    const state = () => r.gate.status().state;
    await r.does(go('bed'));
    await r.does(PICK);
    await r.does(act('place', { object: 'pills' }), 'failed');
    expect(state()).toEqual({ at: 'bed', holding: 'pills' });
    await r.does(act('place', { object: 'pills' }));
    await r.does(go('dock'), 'failed');
    expect(state()).toStrictEqual({ holding: 'none' });
    for (const away of [go({ x: 1, y: 1 }), drive(0.1)]) {
      await r.does(go('bed'));
      await r.does(away);
      expect(state()).toStrictEqual({ holding: 'none' });
    }

    const posed = await rig(mission, { abilities: { reports: ['pose'] } });
    await posed.does(go('bed'));
    await posed.does(PICK);
    expect(posed.gate.status().state).toEqual({ holding: 'pills', ...pose(4) });
  });

  it('leaves a bounded trail, for drawings', async () => {
    const { gate } = await rig();
    for (const x of [4.1, 5, 6]) gate.link.state(pose(x));
    expect(gate.trail(1)).toEqual({ poses: [pose(5).pose, pose(6).pose], next: 3 });
    const trail = new PoseTrail(0.5);
    for (let x = 0; x <= 20_000; x++) trail.add({ x, y: 0 });
    expect([trail.since().poses.length, trail.since(20_000)]).toEqual([
      10_001,
      { poses: [{ x: 20_000, y: 0 }], next: 20_001 },
    ]);
  });

  it('takes all of a report or none of it', async () => {
    const { gate } = await rig(undefined, { state: { battery: 1 } });
    expect(() => gate.link.state({ door: 'shut', battery: 55 })).toThrow("The robot's state battery cannot be 55: ");
    expect(() => gate.link.state({ 'a b': 1 })).toThrow('"a b" cannot be a key');
    expect(() => gate.link.state(pose(Number.NaN))).toThrow('pose cannot be');
    const many = Object.fromEntries(Array.from({ length: 128 }, (_, key) => [`k${key}`, key]));
    expect(() => gate.link.state(many)).toThrow('at most 128 keys');
    expect(gate.status().state).toEqual({ battery: 1 });
    gate.link.state({ battery: null });
    gate.link.state(many);
    gate.link.state(many);
    expect(gate.status().state).toEqual(many);
  });

  it('goes stale by the stricter of the site and the token', async () => {
    const r = await rig();
    await r.activate(ALL, { change: { tolerance: { ...r.site.tolerance, stale: 1000 } } });
    r.clock.advance(600);
    r.gate.link.state({ battery: 1 });
    r.clock.advance(401);
    expect(r.gate.status().state).toEqual({ battery: 1 });
    await r.sign('revocation', { mission: 'm' });
    expect(r.gate.status().state).toEqual({ battery: 1, ...pose(4) });
  });

  it('meters neither noise, nor a change of floor, nor an earlier mission’s travel', async () => {
    const r = await rig();
    r.gate.link.state(pose(10));
    await r.activate(ALL);
    const used = () => r.gate.status().mission.used.distance;
    for (const x of [10.5, 9.5, 10.5, 10]) r.gate.link.state(pose(x));
    for (const x of [11, 9, 10]) r.gate.link.state({ speed: 0, ...pose(x) });
    expect(used()).toBe(0);
    for (const x of [11, 10, 10.5]) r.gate.link.state({ speed: -1, ...pose(x) });
    r.gate.link.state(pose(50, 50, { frame: 'roof' }));
    expect(used()).toBe(2.5);
    await r.sign('revocation', { mission: 'm' });
    await r.activate(ALL, { id: 'next' });
    r.gate.link.state(pose(51, 50, { frame: 'roof' }));
    expect(used()).toBe(1);
  });
});
