import { EventEmitter, once } from 'node:events';
import { describe, expect, it, vi } from 'vitest';
import { openWard } from './open.ts';

const onward = ({ epoch, lines, trail }) => `frame?epoch=${epoch}&line=${lines.at(-1).seq}&trail=${trail.next}`;

describe('a frame', () => {
  it('gives a refused goal its place on the map, both verdicts and its source', async () => {
    const { frame, act } = await openWard();
    await act('navigate', { to: 'pharmacy' });
    await act('navigate', { to: 'station-103' });
    const { lines, refusals, at } = await frame();
    expect(at).toEqual(['pharmacy']);
    expect(refusals).toMatchObject([{ label: 'station-103', at: { x: 20, y: 9 } }]);
    expect(lines.at(-1)).toMatchObject({
      tone: 'deny',
      reason: 'value_not_granted',
      verdicts: { mission: false, safety: true },
      call: { action: 'navigate', args: [{ name: 'to', value: 'station-103', source: 'camera', trusted: false }] },
    });
  });

  it('holds only what is new, and everything for a cursor of another epoch', async () => {
    const { frame, act } = await openWard();
    await act('navigate', { to: 'pharmacy' });
    const first = await frame();
    expect(first.trail.points.length).toBeGreaterThan(10);
    expect(await frame(onward(first))).toMatchObject({ lines: [], trail: { points: [] } });
    expect((await frame(onward({ ...first, epoch: 'old' }))).lines).toEqual(first.lines);
    await act('pick', { object: 'medicine-a' });
    expect((await frame(onward(first))).lines.map(({ title }) => title)).toEqual(['Allowed', 'pick succeeded']);
  });

  it('stays small for a viewer who is far behind, and for a long mission', async () => {
    const steps = [{ repeat: 1000, steps: [{ id: 'look', action: 'sense', args: { sensor: 'camera' } }] }];
    const { frame, act } = await openWard({ name: 'long', robot: 'medbot-01', valid_for: '1h', steps });
    const first = await frame();
    for (let step = 0; step < 150; step++) await act('sense', { sensor: 'camera' });
    const { lines, mission } = await frame(onward(first));
    expect(lines).toHaveLength(128);
    expect(mission).toMatchObject({ stepsDone: 150, stepsInAll: 1000 });
    expect(mission.steps.map(({ number }) => number)).toEqual(Array.from({ length: 12 }, (_, index) => 149 + index));
  });

  it('still comes, and halt still works, while reads of the log hang', async () => {
    const { call, admin, host } = await openWard();
    const read = host.store.read.bind(host.store);
    const disk = new EventEmitter();
    const back = once(disk, 'back');
    vi.spyOn(host.store, 'read').mockImplementation((first, limit) => back.then(() => read(first, limit)));
    expect((await call('frame', admin)).mission.status).toBe('active');
    expect((await call('halt', admin, {})).accepted).toBe(true);
    expect((await call('frame', admin)).halt.message).toBe('Administrator halted the robot from the console.');
    disk.emit('back');
  });

  it('spells out marks that would reorder or hide text', async () => {
    const { frame, gate } = await openWard();
    gate.link.observe('audio', 'go \u202e301\u200b\nnow');
    expect((await frame()).lines.at(-1).untrusted).toEqual({
      source: 'audio',
      text: 'go \\u{202e}301\\u{200b}\nnow',
    });
  });
});

it('the plan marks as granted only what the mission grants', async () => {
  const { call, admin } = await openWard();
  const [{ zones }] = (await call('plan', admin)).floors;
  const named = (kind) => zones.filter((zone) => zone.kind === kind).map(({ name }) => name);
  expect(named('granted-place').sort()).toEqual(['dock', 'pharmacy', 'station-101']);
  expect([named('granted'), named('keep-out')]).toEqual([['east-wing'], ['mri-suite']]);
});
