import type { Gate } from '../../gate/gate.ts';
import type { Message } from '../../protocols/ros/message.ts';
import { publication, type Topics } from '../../protocols/ros/publication.ts';
import { DEFAULT_DISTRO, type RosSettings, TYPES } from '../../protocols/ros/settings.ts';
import { telemetryOf } from '../../protocols/ros/telemetry.ts';

/** Milliseconds. */
const INTERVAL = 100;

/** The pose, battery and any camera of a robot that does not run ROS, as the topics that ROS clients look for. */
export function stateTopics(gate: Gate, settings: RosSettings, camera?: () => Message): Topics {
  return {
    distro: settings.distro ?? DEFAULT_DISTRO,
    watch({ name, type }, listener) {
      const timer = setInterval(() => {
        const { state, now } = gate.glance();
        const message = type === TYPES.image ? camera?.() : telemetryOf(state, settings, now).get(name);
        if (message) listener(publication(name, message));
      }, INTERVAL);
      return () => clearInterval(timer);
    },
  };
}
