import { RosbridgeDriver } from '../drivers/rosbridge/driver.ts';
import type { Desk } from '../frontends/desk.ts';
import type { Listener } from '../frontends/http/listener.ts';
import { RosbridgeFrontEnd } from '../frontends/rosbridge/front-end.ts';
import { stateTopics } from '../frontends/rosbridge/state-topics.ts';
import type { Driver } from '../gate/driver.ts';
import { isLoopback } from '../protocols/loopback.ts';
import { TYPES } from '../protocols/ros/settings.ts';
import { pictureOf } from '../simulator/picture.ts';
import { SimulatedDriver } from '../simulator/simulated-driver.ts';
import { InputError } from '../world/input-error.ts';
import { collectSeldom } from './collector.ts';
import { openPort, type PortOptions } from './rosbridge-port.ts';
import { readRosSettings } from './rosbridge-settings.ts';

export interface RosbridgeServeOptions extends PortOptions {
  /** The path of a mappings file, for a gate whose driver has none. */
  readonly mappings?: string;
}

/** Serves a gate to rosbridge clients, with the planner's rights and no others. */
export function serveRosbridge(desk: Desk, driver: Driver, options: RosbridgeServeOptions): Promise<Listener> {
  const { gate } = desk;
  const { address, mappings } = options;
  if (address !== undefined && !isLoopback(address)) {
    process.emitWarning(`The rosbridge port has no credential: whoever can reach ${address} acts as the planner.`);
  }
  if (driver instanceof RosbridgeDriver) {
    if (mappings) throw new InputError('A ROS robot has one mappings file, the one given to `init --driver-settings`.');
    collectSeldom();
    return openPort(options, new RosbridgeFrontEnd(desk, driver.settings, driver).accept);
  }
  const written = readRosSettings(mappings, gate.site);
  const { odom, amcl_pose, tf, battery_state } = written.names;
  const reads = written.reads.filter(({ name }) => [odom, amcl_pose, tf, battery_state].includes(name));
  const camera = driver instanceof SimulatedDriver ? () => pictureOf(driver.world) : undefined;
  const settings = { ...written, reads, sensors: written.sensors.filter(({ type }) => camera && type === TYPES.image) };
  return openPort(options, new RosbridgeFrontEnd(desk, settings, stateTopics(gate, settings, camera)).accept);
}
