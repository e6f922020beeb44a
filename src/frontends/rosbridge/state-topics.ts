import type { Gate } from '../../gate/gate.ts';
import { publication, type Topics } from '../../protocols/ros/publication.ts';
import { DEFAULT_DISTRO, type RosSettings } from '../../protocols/ros/settings.ts';
import { telemetryOf } from '../../protocols/ros/telemetry.ts';

/** Milliseconds. */
const INTERVAL = 100;

/** The pose and battery of a robot that does not run ROS, as the topics that ROS clients look for. */
export function stateTopics(gate: Gate, settings: RosSettings): Topics {
  return {
    distro: settings.distro ?? DEFAULT_DISTRO,
    watch({ name }, listener) {
      const timer = setInterval(() => {
        const { state, now } = gate.status();
        const message = telemetryOf(state, settings, now).get(name);
        if (message) listener(publication(name, message));
      }, INTERVAL);
      return () => clearInterval(timer);
    },
  };
}
