import { Agent, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import mqtt from 'mqtt';
import { PASSWORD } from '../../../test/support/fleet-servers.ts';

/** Milliseconds between the generator's turns. */
const TURN = 2;
const CONNECTIONS = 128;

/** Calls `act` for each of `count` robots once a second, each at its own phase, with the time at which it was due. */
async function eachSecond(
  count: number,
  start: number,
  isOn: (due: number) => boolean,
  act: (robot: number, due: number, round: number) => void,
): Promise<void> {
  for (let turn = 0; ; turn++) {
    const due = start + (1000 * turn) / count;
    if (!isOn(due)) return;
    while (performance.now() < due) await sleep(Math.max(TURN, due - performance.now()));
    act(turn % count, due, Math.floor(turn / count));
  }
}

/**
 * Vehicles that report their state once a second, and by then have done what they were ordered to. They share one connection
 * for each direction, for the reason that the driver's `Broker` gives.
 */
export async function startVehicles(brokerUrl: string, robots: readonly string[]) {
  const connect = () => mqtt.connectAsync(brokerUrl, { username: 'all-vehicles', password: PASSWORD, log: () => {} });
  const [hearing, speaking] = await Promise.all([connect(), connect()]);
  const states = robots.map((serialNumber) => ({
    ...{ headerId: 0, timestamp: '', version: '2.0.0', manufacturer: 'acme', serialNumber },
    ...{ orderId: '', orderUpdateId: 0, lastNodeId: 'dock', lastNodeSequenceId: 0, driving: false },
    ...{ nodeStates: [], edgeStates: [], actionStates: [], errors: [], operatingMode: 'AUTOMATIC' },
    agvPosition: { x: 0, y: 0, theta: 0, mapId: 'local', positionInitialized: true },
    velocity: { vx: 0, vy: 0, omega: 0 },
    batteryState: { batteryCharge: 80, charging: false },
    safetyState: { eStop: 'NONE', fieldViolation: false },
  }));
  const byName = new Map(states.map((state) => [state.serialNumber, state]));
  const counts = { orders: 0 };
  hearing.on('message', (_, text) => {
    const { serialNumber, orderId, nodes } = JSON.parse(`${text}`);
    const [state, { nodeId, sequenceId, nodePosition }] = [byName.get(serialNumber), nodes.at(-1)];
    if (!state) return;
    Object.assign(state, { orderId, lastNodeId: nodeId, lastNodeSequenceId: sequenceId });
    Object.assign(state.agvPosition, { x: nodePosition.x, y: nodePosition.y });
    counts.orders++;
  });
  await hearing.subscribeAsync('uagv/v2/acme/+/order');
  const start = performance.now();
  let isOn = true;
  const reporting = eachSecond(
    robots.length,
    start,
    () => isOn,
    (robot) => {
      const state = states[robot] as (typeof states)[number];
      state.headerId++;
      state.timestamp = new Date().toISOString();
      speaking.publish(`uagv/v2/acme/${state.serialNumber}/state`, JSON.stringify(state));
    },
  );
  async function close(): Promise<void> {
    isOn = false;
    await reporting;
    await Promise.all([hearing.endAsync(true), speaking.endAsync(true)]);
  }
  return { start, counts, close };
}

/** In the order of asking. They are no objects, or the generator's own collections would be timed. */
export interface Answers {
  /** Milliseconds from when each request was due, so that a stall counts against every request that it delays. */
  readonly took: Float64Array;
  /** Why each that was not granted was not. */
  readonly refused: Map<number, string>;
}

/** One proposal a second for each robot, from `start`. It never waits for an answer before the next. */
export async function propose(
  url: string,
  robots: readonly string[],
  tokens: readonly string[],
  start: number,
  seconds: number,
): Promise<Answers> {
  const { port } = new URL(url);
  const agent = new Agent({ keepAlive: true, maxSockets: CONNECTIONS });
  const answers = { took: new Float64Array(robots.length * seconds), refused: new Map<number, string>() };
  let waiting = 0;
  await eachSecond(
    robots.length,
    start,
    (due) => due < start + 1000 * seconds,
    (robot, due, round) => {
      const options = {
        agent,
        host: '127.0.0.1',
        port,
        method: 'POST',
        path: `/robots/${robots[robot]}/v1/actions`,
        headers: { authorization: `Bearer ${tokens[robot]}`, 'idempotency-key': `${start}-${round}` },
      };
      const at = round * robots.length + robot;
      const done = (reason: string): void => {
        answers.took[at] = performance.now() - due;
        if (reason !== 'granted') answers.refused.set(at, reason);
        waiting--;
      };
      waiting++;
      request(options, (response) => {
        let text = '';
        response.on('data', (chunk) => (text += chunk)).on('end', () => done(JSON.parse(text).reason ?? text));
      })
        .on('error', (error) => done(error.message))
        .end(JSON.stringify({ action: 'navigate', args: { to: round % 2 ? 'rack-7' : 'inbound' } }));
    },
  );
  while (waiting > 0) await sleep(TURN);
  agent.destroy();
  return answers;
}
