import { expect, test } from 'vitest';
import { StateReader } from '../../../src/drivers/rosbridge/state-reader.ts';
import { standardSettings } from '../../../src/protocols/ros/settings.ts';

const tf = (frame_id, child_frame_id, x) => ({
  transforms: [
    {
      header: { frame_id },
      child_frame_id,
      transform: { translation: { x, y: 0, z: 0 }, rotation: { x: 0, y: 0, z: 0, w: 1 } },
    },
  ],
});

test('a new connection calls the pose lost only after it has found it', () => {
  const poses = [];
  const link = {
    state: (report) => 'pose' in report && poses.push(report.pose),
    outcome() {},
    observe() {},
    halt() {},
  };
  const reader = new StateReader(standardSettings(), Infinity, link, () => {});
  reader.take('/odom', { header: { frame_id: 'odom' }, child_frame_id: 'base_link' });
  reader.take('/tf', tf('odom', 'base_link', 1));
  expect(poses).toEqual([]);
  reader.take('/tf', tf('map', 'odom', 2));
  reader.take('/tf', tf('map', 'odom', null));
  expect(poses).toEqual([{ x: 3, y: 0, yaw: 0 }, null]);
});
