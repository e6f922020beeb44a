import { resolve } from 'node:path';
import { loadMaps } from '../authoring/maps/site-maps.ts';
import { parseSite, readSite } from '../authoring/site.ts';
import type { Listener } from '../frontends/http/listener.ts';
import { ROS_ACTIONS } from '../protocols/ros/behaviours.ts';
import { RosRobot } from '../simulator/ros-robot.ts';
import { RosbridgeServer } from '../simulator/rosbridge-server.ts';
import { Scene } from '../simulator/scene.ts';
import { World } from '../simulator/world.ts';
import { openPort } from './rosbridge-port.ts';
import { readRosSettings } from './rosbridge-settings.ts';
import { settleSimulatorUrl, setupOf } from './simulation.ts';

export interface RosSimulationOptions {
  readonly port: number;
  /** The paths of a site file, a world file and a mappings file. Without a site, the robot is on an open floor. */
  readonly site?: string;
  readonly world?: string;
  readonly mappings?: string;
  /** How many times faster than real time the robot lives. */
  readonly pace?: number;
}

export interface RosSimulation extends Listener {
  readonly robot: RosRobot;
  readonly server: RosbridgeServer;
}

/** Serves a simulated robot on loopback, as an unguarded rosbridge. */
export async function simulateRobot(options: RosSimulationOptions): Promise<RosSimulation> {
  const site = options.site ? readSite(options.site) : parseSite({ name: 'open-floor' });
  const url = `sim:${options.world ? resolve(options.world) : ''}`;
  const setup = setupOf(options.site ? settleSimulatorUrl(url, options.site) : url, site);
  const settings = readRosSettings(options.mappings, { actions: { ...ROS_ACTIONS, ...site.actions } });
  const robot = new RosRobot(new World(new Scene(site, loadMaps(site)), setup), settings);
  const server = new RosbridgeServer(robot, options.pace);
  try {
    const listener = await openPort({ port: options.port }, server.accept);
    return { ...listener, robot, server, close: () => listener.close().then(() => server.close()) };
  } catch (error) {
    server.close();
    throw error;
  }
}
