import type { Message } from '../protocols/ros/message.ts';
import { stampOf } from '../protocols/ros/telemetry.ts';
import type { World } from './world.ts';

/** Pixels along a side of the picture, and metres across it. */
const PIXELS = 64;
const VIEW = 6;

/** A sensor_msgs/Image of the floor from above, north up: walls black, places grey, and the robot a dot in the middle. */
export function pictureOf({ scene, story }: World): Message {
  const { point = { x: 0, y: 0 } } = story.spot;
  const pixels = Buffer.alloc(PIXELS ** 2).map((_, index) => {
    const east = ((index % PIXELS) / PIXELS - 0.5) * VIEW;
    const north = (0.5 - Math.floor(index / PIXELS) / PIXELS) * VIEW;
    const seen = { ...point, x: point.x + east, y: point.y + north };
    if (Math.hypot(east, north) < 0.2 || scene.terrain.wallClearance(seen, 0.01) <= 0) return 0;
    return scene.namesAt({ point: seen }).some((name) => name in scene.site.places) ? 160 : 255;
  });
  return {
    header: { stamp: stampOf(Date.now()), frame_id: 'camera' },
    ...{ height: PIXELS, width: PIXELS, encoding: 'mono8', is_bigendian: 0, step: PIXELS },
    data: Buffer.from(pixels).toString('base64'),
  };
}
