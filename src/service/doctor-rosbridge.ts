import { existsSync, readFileSync } from 'node:fs';
import { Connection } from '../drivers/rosbridge/connection.ts';
import { probe } from '../drivers/rosbridge/errand.ts';
import type { Session } from '../drivers/rosbridge/session.ts';
import { within } from '../drivers/rosbridge/waiting.ts';
import { isLocal } from '../protocols/loopback.ts';
import { mappingsOf } from '../protocols/ros/mappings.ts';
import { valueAt } from '../protocols/ros/message.ts';
import type { RosSettings } from '../protocols/ros/settings.ts';
import { velocityMapping, velocityTypeOf } from '../protocols/ros/velocity.ts';
import { isStop } from '../world/action.ts';
import { messageOf } from '../world/input-error.ts';
import type { Controls } from './controls.ts';
import type { Finding } from './doctor.ts';
import { checkRosbridgeUrl } from './drivers/rosbridge.ts';
import type { GateFolder } from './folder.ts';
import { readRosSettings } from './rosbridge-settings.ts';
import { surveying } from './rosbridge-survey.ts';

const SOCKET_TABLES = ['/proc/net/tcp', '/proc/net/tcp6'];
const LISTENING = '0A';
/** 127.0.0.0/8, plain or mapped into IPv6, and ::1, as a little-endian kernel prints them. */
const LOOPBACK = /^((0{16}FFFF0000)?\w{6}7F|0{24}01000000)$/;
/** Milliseconds. */
const PATIENCE = 2000;
const STOP_TRIES = 10;
const STOP_INTERVAL = 500;

function settingsOf(folder: GateFolder): RosSettings {
  const { driver_settings: file } = folder.config;
  return readRosSettings(file && folder.locate(file), folder.site());
}

/** For each socket in Linux's table that listens on the port, whether it is on loopback. */
export function listenersOn(port: number, table: string): boolean[] {
  return table.split('\n').flatMap((line) => {
    const [, local = '', , state] = line.trim().split(/\s+/);
    const [address = '', hex = ''] = local.split(':');
    return state === LISTENING && Number.parseInt(hex, 16) === port ? LOOPBACK.test(address) : [];
  });
}

/** rosbridge has no authentication: whoever reaches it goes around the gate. */
export function checkExposure(driver: string): Finding[] {
  const check = 'exposure';
  const url = checkRosbridgeUrl(driver);
  const port = Number(url.port || (url.protocol === 'wss:' ? 443 : 80));
  const advice = 'Run the gate on the robot, and start rosbridge with address:=127.0.0.1.';
  if (!isLocal(url))
    return [{ check, verdict: 'fail', message: `rosbridge is on the network, at ${url.host}. ${advice}` }];
  const tables = SOCKET_TABLES.filter((file) => existsSync(file)).map((file) => readFileSync(file, 'utf8'));
  const listeners = listenersOn(port, tables.join('\n'));
  const findings: Finding[] = [];
  if (listeners.includes(false)) {
    findings.push({ check, verdict: 'fail', message: `Port ${port} listens beyond loopback. ${advice}` });
  } else if (listeners.length > 0) {
    findings.push({ check, verdict: 'ok', message: `Port ${port} listens only on loopback.` });
  } else findings.push({ check, verdict: 'warn', message: `Not checked: no listener on port ${port} can be seen.` });
  if (port === 9090) {
    const message = 'ros-mcp connects to port 9090 unless told otherwise. Move rosbridge, and give the gate that port.';
    findings.push({ check, verdict: 'warn', message });
  }
  return findings;
}

/** Whether rosbridge answers, and then whether the robot has what the mappings name. */
export async function checkRobot(folder: GateFolder): Promise<Finding[]> {
  const settings = settingsOf(folder);
  const look = async (session: Session): Promise<Finding[]> => {
    const servers = { ok: [] as string[], warn: [] as string[] };
    for (const { kind, name } of mappingsOf(settings, folder.site())) {
      if (kind === 'action') servers[(await probe(session.commands, name)) ? 'warn' : 'ok'].push(name);
    }
    const distro = session.rosapi ? `ROS 2 ${session.distro}` : `no rosapi, so ${session.distro} is assumed`;
    const findings: Finding[] = [{ check: 'robot', verdict: 'ok', message: `rosbridge answers: ${distro}.` }];
    const wording = { ok: 'These take goals and cancels', warn: 'These are missing, so their goals fail' };
    for (const verdict of ['ok', 'warn'] as const) {
      const message = `${wording[verdict]}: ${servers[verdict].join(', ')}.`;
      if (servers[verdict].length > 0) findings.push({ check: 'actions', verdict, message });
    }
    return findings;
  };
  return surveying(folder.config.driver, settings, look).catch((error) => [
    { check: 'robot', verdict: 'fail', message: messageOf(error) },
  ]);
}

/** Nothing if the base listens on the velocity topic, and the gate's stop shows there as a zero. */
export async function findStopFault(folder: GateFolder, gate: Controls): Promise<Finding | undefined> {
  const settings = settingsOf(folder);
  const { cmd_vel: topic } = settings.names;
  const fault = (message: string): Finding => ({ check: 'stop', verdict: 'fail', message });
  if (!topic) return undefined;
  return surveying(folder.config.driver, settings, async ({ commands, rosapi, velocityType: expected }) => {
    const advice = 'Check names.cmd_vel in the mappings file';
    const reply = rosapi && (await commands.call(`${rosapi}/subscribers`, { topic }, PATIENCE));
    if (valueAt(reply, 'values.subscribers.length') === 0) return fault(`Nothing listens on ${topic}. ${advice}.`);
    const zero = Promise.withResolvers<unknown>();
    const watcher = new Connection(folder.config.driver, { frame: ({ msg }) => isZero(msg) && zero.resolve(msg) });
    watcher.send({ op: 'subscribe', topic });
    try {
      // DDS takes a moment to connect the watcher.
      for (let tries = 0; tries < STOP_TRIES; tries++) {
        await gate.propose({ action: 'stop' });
        const type = velocityTypeOf(await within(STOP_INTERVAL, zero.promise));
        if (type && expected && type !== expected) return fault(`${topic} takes ${type}. Correct \`stamped\`.`);
        if (type) return undefined;
      }
      return fault(`The gate's stop does not show on ${topic}. ${advice}, and rosbridge's globs.`);
    } finally {
      watcher.close();
    }
  });
}

function isZero(message: unknown): boolean {
  try {
    return isStop(velocityMapping('').read(message));
  } catch {
    return false;
  }
}
