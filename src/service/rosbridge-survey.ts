import { setTimeout as sleep } from 'node:timers/promises';
import { Session } from '../drivers/rosbridge/session.ts';
import { StateReader } from '../drivers/rosbridge/state-reader.ts';
import type { RosSettings } from '../protocols/ros/settings.ts';
import type { Point } from '../world/geometry.ts';
import { InputError } from '../world/input-error.ts';
import { DEFAULT_TOLERANCE } from '../world/site.ts';
import { checkRosbridgeUrl } from './drivers/rosbridge.ts';

/** Milliseconds. DDS needs a few seconds to find a robot's publishers. */
const LOCATING = 5000;

/** Looks at a robot without commanding it. */
export async function surveying<Result>(
  url: string,
  settings: RosSettings,
  look: (session: Session) => Promise<Result>,
): Promise<Result> {
  const { href, host } = checkRosbridgeUrl(url);
  const ignore = (): void => {};
  const deaf = { state: ignore, outcome: ignore, observe: ignore, halt: ignore };
  const session = new Session(href, settings, [], new StateReader(settings, DEFAULT_TOLERANCE.stale, deaf, ignore));
  try {
    if (await session.ready) return await look(session);
    throw new InputError(
      `No rosbridge answers at ${host} (${await session.ended}). Start it, or try \`authguard simulate\`.`,
    );
  } finally {
    session.close();
  }
}

export async function poseOf({ reader }: Session): Promise<Point | undefined> {
  for (const start = performance.now(); performance.now() - start < LOCATING; await sleep(50)) {
    const pose = reader.locator.pose(performance.now());
    if (pose) return pose;
  }
  return undefined;
}
