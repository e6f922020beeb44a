import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { completeMission, parseMission } from '../../src/authoring/mission.ts';
import { enrolmentOf, throwawayKey, throwawayOptions } from '../../src/authoring/scenarios/throwaway.ts';
import { readSite } from '../../src/authoring/site.ts';
import { RosbridgeDriver } from '../../src/drivers/rosbridge/driver.ts';
import { Desk } from '../../src/frontends/desk.ts';
import { Gate } from '../../src/gate/gate.ts';
import { signMission } from '../../src/gate/statements.ts';
import { createSafety } from '../../src/safety/rules.ts';
import { serveRosbridge } from '../../src/service/rosbridge.ts';
import { readRosSettings } from '../../src/service/rosbridge-settings.ts';
import { simulateRobot } from '../../src/service/rosbridge-simulation.ts';
import { scratchFolder } from './scratch.ts';
import { until } from './until.ts';

export const LAB = resolve('examples/ros/site.yaml');
export const LAB_MAPPINGS = resolve('examples/ros/ros.yaml');
/** Nothing goes stale because the machine is busy. */
export const lab = { ...readSite(LAB), tolerance: { position: 0.3, speed: 0.05, for: 500, stale: 60_000 } };

const FREE_REIN = {
  stay_within: ['lab'],
  limits: { speed: 0.3, turn_rate: 1 },
  allow: [
    { action: 'drive', args: { seconds: { max: 10 } } },
    { action: 'navigate', args: { to: 'lab', via: 'lab' } },
    { action: 'back_up', args: { distance: { max: 1 } } },
    { action: 'drive_on_heading', args: { distance: { max: 1 } } },
    { action: 'spin', args: { angle: { min: -4, max: 4 } } },
    { action: 'grip', args: { position: { max: 0.1 }, force: { max: 15 } } },
    { action: 'lamp', args: { lit: true } },
    { action: 'sense', args: { sensor: 'camera' } },
  ],
};

export const twist = (x, z = 0) => ({ linear: { x }, angular: { z } });
export const poseAt = (x, y, frame_id = 'map') => ({ header: { frame_id }, pose: { position: { x, y } } });
export const goalTo = (x, y, id = 'goal') => ({
  op: 'send_action_goal',
  id,
  action: '/navigate_to_pose',
  action_type: 'nav2_msgs/action/NavigateToPose',
  args: { pose: poseAt(x, y) },
});

export function fileOf(text) {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'ros.yaml'), text);
  return join(folder, 'ros.yaml');
}

/** A simulated robot behind rosbridge. `commands` is all that reached it and could make it act. */
export async function rosRobot({ mappings = LAB_MAPPINGS, pace = 20, port = 0 } = {}) {
  const simulation = await simulateRobot({ site: LAB, mappings, pace, port });
  const frames = [];
  simulation.server.onFrame = (frame) => frames.push(frame);
  onTestFinished(simulation.close);
  const isHarmless = ({ op, service, topic, msg }) =>
    /subscribe$|advertise$/.test(op) ||
    /^\/rosapi(_node)?\/(get_|topic_type)|cancel_goal$/.test(service) ||
    (/cmd_vel$/.test(topic) && !/[1-9]/.test(JSON.stringify(msg)));
  return {
    ...simulation,
    frames,
    world: simulation.robot.world,
    commands: () => frames.filter((frame) => !isHarmless(frame)),
  };
}

export function rosDriver(url, mappings = LAB_MAPPINGS) {
  return new RosbridgeDriver({ url, site: lab, settings: readRosSettings(mappings, lab) });
}

/** A gate in memory, with a mission that is active. */
export async function gateOn(driver, terms: object = FREE_REIN) {
  const records = [];
  const listener = (record) => records.push(record);
  const gate = await Gate.open(
    throwawayOptions({ robot: 'labbot', site: lab, safety: createSafety(lab), driver, listener }),
  );
  onTestFinished(() => gate.close());
  const key = throwawayKey('operator');
  await gate.trust(enrolmentOf('operator', 'operator'));
  const draft = parseMission({ name: 'test', robot: 'labbot', valid_for: '1h', ...terms }, lab);
  const mission = completeMission(draft, { now: Date.now(), issuer: key.public.id });
  const activation = await gate.submit(signMission(mission, key));
  const act = async (action, args) => {
    const decision = await gate.propose({ action, args });
    return decision.decision === 'allow' ? gate.outcome(decision.id) : decision;
  };
  return { gate, records, activation, act };
}

export async function frontOf(gate, driver, { feedback = 'message', maxRate = 1000, mappings = undefined } = {}) {
  const front = await serveRosbridge(new Desk(gate, { feedback, maxRate } as never), driver, { port: 0, mappings });
  onTestFinished(front.close);
  return front;
}

/** A planner's connection. `next` takes the frames that it was sent, in order. */
export async function connect(url, options = undefined) {
  const socket = new WebSocket(url, options);
  const heard = [];
  socket.on('message', (data) => heard.push(JSON.parse(data.toString())));
  await once(socket, 'open');
  onTestFinished(() => socket.terminate());
  const send = (frame) =>
    socket.send(typeof frame === 'string' || Buffer.isBuffer(frame) ? frame : JSON.stringify(frame));
  const next = (op = undefined) =>
    until(() => {
      const index = heard.findIndex((frame) => op === undefined || frame.op === op);
      if (index < 0) throw new Error(`no ${op ?? 'frame'} came`);
      return heard.splice(index, 1)[0];
    });
  const ask = (frame) => {
    send(frame);
    return next();
  };
  return { socket, heard, send, next, ask };
}

/** The whole path: a planner, the gate and a robot behind rosbridge. */
export async function guardedRobot({ terms = undefined, mappings = LAB_MAPPINGS, pace = 20, ...options } = {}) {
  const robot = await rosRobot({ mappings, pace });
  const driver = rosDriver(robot.url, mappings);
  const opened = await gateOn(driver, terms);
  await until(() => expect(opened.gate.status().state.pose && driver.session).toBeTruthy());
  const front = await frontOf(opened.gate, driver, options);
  return { ...opened, robot, driver, url: front.url, planner: await connect(front.url) };
}
