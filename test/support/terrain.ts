import { parseSite } from '../../src/authoring/site.ts';
import { createSafety } from '../../src/safety/rules.ts';
import { interpret } from '../../src/simulator/activities.ts';
import { Scene } from '../../src/simulator/scene.ts';

/** A grid of 10 cm cells, `width` by `height` metres, with boxes `[minX, minY, maxX, maxY, value]` painted on it. */
export function gridOf(width, height, boxes = [], origin = [0, 0, 0]) {
  const [columns, rows] = [width * 10, height * 10];
  const cells = new Int8Array(columns * rows);
  for (const box of boxes) {
    const [minX, minY, maxX, maxY] = box.map((metres) => Math.round(metres * 10));
    for (let row = minY; row < maxY; row++) cells.fill(box[4] ?? 100, row * columns + minX, row * columns + maxX);
  }
  return { width: columns, height: rows, resolution: 0.1, origin, cells };
}

/** A site's safety check, taking actions as a planner writes them. */
export function safetyOf(written, options = {}) {
  const site = parseSite({ name: 'test', ...written });
  const safety = createSafety(site, options);
  const scene = new Scene(site);
  const fill = (action, args = {}) => {
    const filled = interpret(scene, { action, args });
    if (typeof filled === 'string') throw new Error(filled);
    return filled;
  };
  const check = (action, args, state = {}) => safety.check(fill(action, args), state);
  return { site, safety, fill, check };
}
