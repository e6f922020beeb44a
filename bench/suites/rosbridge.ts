import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { openSync, writeFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket, WebSocketServer } from 'ws';
import { publication } from '../../src/protocols/ros/publication.ts';
import { standardSettings } from '../../src/protocols/ros/settings.ts';
import { telemetryOf } from '../../src/protocols/ros/telemetry.ts';
import { type Bench, type Timing, timingOf } from '../measure.ts';

export { inFile, inSqlite } from './http/keep.ts';

const CAMERA = '/camera/image_raw';
const [WARM_UP, TURNS] = [3, 8];
const COMMANDS_A_TURN = 200;
const PLAIN = { perMessageDeflate: false, skipUTF8Validation: true };

const FILES = {
  'site.yaml': '{ name: bench, regions: { floor: { x: 0, y: 0, radius: 5 } }, safety: { max_speed: 1 } }',
  'ros.yaml': 'stamped: false',
  'mission.yaml': `{ name: bench, robot: r, valid_for: 1h, stay_within: floor, limits: { speed: 0.5, turn_rate: 1 },
    allow: [{ action: drive }, { action: sense, args: { sensor: camera } }] }`,
};

/** Stands in for rosbridge: odometry at 30 Hz, images for the side whose turn it is, and a clock on each velocity. */
class Robot {
  readonly server = new WebSocketServer({ ...PLAIN, host: '127.0.0.1', port: 0 });
  /** When each velocity was sent, by its speed. */
  readonly sent = new Map<number, number>();
  samples: number[] = [];
  /** The connection that gets images. */
  viewer: WebSocket | undefined;
  readonly #timer: NodeJS.Timeout;

  constructor() {
    const image = publication(CAMERA, { encoding: 'rgb8', data: randomBytes(750_000).toString('base64') });
    const still = telemetryOf({ pose: { x: 0, y: 0, yaw: 0 } }, standardSettings(), Date.now()).get('/odom');
    const odometry = publication('/odom', still);
    const followers = new Set<WebSocket>();
    this.server.on('connection', (socket) =>
      socket.on('message', (data) => {
        const now = performance.now();
        const { op, id, topic, msg } = JSON.parse(data.toString());
        const start = this.sent.get(msg?.linear?.x);
        if (start !== undefined && this.sent.delete(msg.linear.x)) this.samples.push((now - start) * 1000);
        if (op === 'call_service') socket.send(JSON.stringify({ op: 'service_response', id, result: false }));
        if (op === 'subscribe' && topic === '/odom') followers.add(socket);
        if (op === 'subscribe' && topic === CAMERA) this.viewer = socket;
      }),
    );
    this.#timer = setInterval(() => {
      for (const socket of followers) socket.send(odometry, { binary: false });
      this.viewer?.send(image, { binary: false });
    }, 1000 / 30);
  }

  close(): void {
    clearInterval(this.#timer);
    this.server.close();
    for (const socket of this.server.clients) socket.terminate();
  }
}

interface Side {
  readonly planner: WebSocket;
  readonly viewer: WebSocket | undefined;
  readonly samples: number[];
  images: number;
}

/** A planner that drives and watches on one connection, as a client of rosbridge does. */
async function plannerOn(child: ChildProcess, robot: Robot): Promise<Side> {
  const [line] = await once(createInterface(child.stdout as NodeJS.ReadableStream), 'line');
  const planner = new WebSocket(JSON.parse(line).rosbridge, PLAIN);
  await once(planner, 'open');
  robot.viewer = undefined;
  planner.send(JSON.stringify({ op: 'subscribe', topic: CAMERA }));
  await once(planner, 'message');
  const side = { planner, viewer: robot.viewer, samples: [], images: 0 };
  planner.on('message', (data: Buffer) => {
    if (data.length < 1e6) throw new Error(`The gate said: ${data}`);
    side.images++;
  });
  return side;
}

async function turn(side: Side, robot: Robot, bench: Bench): Promise<void> {
  Object.assign(robot, { viewer: side.viewer, samples: side.samples });
  const start = performance.now();
  for (let count = 1; count <= COMMANDS_A_TURN; count++) {
    await sleep(Math.max(0, start + 10 * count - performance.now()));
    const x = 0.1 + 0.3 * bench.random();
    const text = JSON.stringify({ op: 'publish', topic: '/cmd_vel', msg: { linear: { x }, angular: { z: 0.1 } } });
    robot.sent.set(x, performance.now());
    side.planner.send(text);
  }
  for (let waits = 0; robot.sent.size > 0; waits++) {
    if (waits === 200) throw new Error(`${robot.sent.size} velocities never arrived`);
    await sleep(10);
  }
}

/** From the planner's send to the robot's receipt: 100 velocities a second beside 30 images of 1 MB. */
export default async function rosbridge(bench: Bench): Promise<void> {
  const robot = new Robot();
  await once(robot.server, 'listening');
  const url = `ws://127.0.0.1:${(robot.server.address() as AddressInfo).port}`;
  const cwd = bench.scratch;
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(cwd, name), text);
  for (const words of [
    'key new operator --no-passphrase',
    `init gate --robot r --site site.yaml --operator operator.pub --driver ${url} --driver-settings ros.yaml`,
    'mission sign mission.yaml --site site.yaml --key operator.key --yes',
    'mission activate mission.token',
  ]) {
    execFileSync(process.execPath, [bench.command, ...words.split(' ')], { cwd });
  }
  const children: ChildProcess[] = [];
  const log = openSync(join(cwd, 'stderr.log'), 'a');
  const through = (...args: string[]): Promise<Side> => {
    children.push(spawn(process.execPath, args, { cwd, stdio: ['ignore', 'pipe', log] }));
    return plannerOn(children.at(-1) as ChildProcess, robot);
  };
  try {
    const relaying = [resolve('bench/suites/rosbridge/relay.mjs'), url];
    const relay = await through(...relaying);
    const floors = {
      'a relay that syncs each to a file': await through(...relaying, import.meta.url, 'inFile'),
      'a relay that commits each to SQLite': await through(...relaying, import.meta.url, 'inSqlite'),
    };
    const gate = await through(bench.command, 'serve', '--port', '0', '--rosbridge-port', '0', '--json');
    const sides = [relay, ...Object.values(floors), gate];
    for (let round = -WARM_UP; round < TURNS; round++) {
      for (const side of sides) {
        if (round === 0) Object.assign(side, { samples: [], images: 0 });
        await turn(side, robot, bench);
      }
    }
    for (const { planner } of sides) planner.removeAllListeners('message');
    const added = ({ samples }: Side, at: keyof Timing): number =>
      (timingOf(samples)[at] - timingOf(relay.samples)[at]) / 1000;
    for (const [name, { samples }] of Object.entries({ 'a bare relay': relay, ...floors, 'the gate': gate }))
      bench.time(`cmd_vel beside images, through ${name}`, timingOf(samples));
    bench.goal('added at p50', added(gate, 'p50'), { atMost: 1 }, 'ms');
    bench.goal('added at p99', added(gate, 'p99'), { atMost: 5 }, 'ms');
    for (const [name, side] of Object.entries(floors))
      bench.figure(`floor: added at p50 by ${name}`, added(side, 'p50'), 'ms');
    bench.figure('images delivered, gate against relay', gate.images / relay.images, 'x');
  } finally {
    await Promise.all(children.map((child) => child.kill() && once(child, 'exit')));
    robot.close();
  }
}
