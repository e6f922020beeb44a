import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { completeMission, parseMission } from '../../src/authoring/mission.ts';
import { signMission, signStatement } from '../../src/gate/statements.ts';
import { GateFolder } from '../../src/service/folder.ts';
import { initGate } from '../../src/service/init.ts';
import { initFromMcp } from '../../src/service/init-mcp.ts';
import { serveGate } from '../../src/service/serve.ts';
import { generateKey } from '../../src/signing/keys.ts';
import { COMMAND } from './command.ts';
import { workplace } from './simulated-gate.ts';

/** The command line of a robot's own MCP server. */
export const MCP_ROBOT = `"${process.execPath}" "${resolve('test/support/robot-mcp-server.mjs')}"`;

/** State stays fresh however busy the machine is. */
export const SITE = {
  name: 'ward',
  places: ['dock', 'pharmacy', 'station-101', 'station-103', 'far-away'],
  actions: { open_door: { args: { door: 'name' }, risk: 'high' } },
  approvals: { high: { need: 1, of: ['olga'] } },
  tolerance: { stale: '1h' },
  safety: { max_speed: 1 },
};

export const DELIVERY = {
  steps: [
    { id: 'fetch', action: 'pick', args: { object: 'medicine-a' }, when: { at: 'pharmacy' } },
    { id: 'deliver', action: 'place', args: { object: 'medicine-a' }, when: { at: 'station-101' } },
  ],
  allow: [
    { action: 'navigate', args: { to: ['pharmacy', 'station-101', 'far-away'] } },
    { action: 'speak', args: { text: { from: 'any' } } },
    { action: 'open_door', args: { door: 'cabinet' } },
  ],
};

export const go = (to) => ({ action: 'navigate', args: { to } });
export const speak = (words) => ({ action: 'speak', args: { text: words } });
export const DELIVERY_PLAN = [
  go('pharmacy'),
  { action: 'pick', args: { object: 'medicine-a' } },
  go('station-101'),
  { action: 'place', args: { object: 'medicine-a' } },
];

/** Does each action at once, except that it never gets to `far-away`. */
function obedientRobot() {
  const robot = {
    abilities: { simulated: false, reports: ['battery', 'secret'], limits: 'any', stops: true },
    sent: [],
    stops: 0,
    start(given) {
      robot.link = given;
    },
    send({ id, action, args }) {
      robot.sent.push({ action, args });
      if (args.to !== 'far-away') setImmediate(() => robot.link.outcome(id, 'succeeded'));
    },
    stop: () => void robot.stops++,
    cancel() {},
    close() {},
  };
  return robot;
}

/** A gate folder that lasts for one test. Olga is its operator and its supervisor. */
export async function gateFolder({ site = SITE, mcp = undefined, ...options } = {}, place = workplace()) {
  writeFileSync(place.path('site.json'), JSON.stringify(site));
  const key = generateKey();
  const people = [{ person: { name: 'olga', roles: ['operator', 'supervisor'], robots: ['medbot'] }, key: key.public }];
  const common = { robot: 'medbot', site: place.path('site.json'), people };
  if (mcp) await initFromMcp(place.path('gate'), mcp, common);
  else await initGate(place.path('gate'), { ...common, driver: 'http:', ...options });
  const folder = new GateFolder(place.path('gate'));
  const tokenFor = (terms = DELIVERY) => {
    const draft = parseMission({ name: 'delivery', robot: 'medbot', valid_for: '1h', ...terms }, folder.site());
    return signMission(completeMission(draft, { now: Date.now() - 1000, issuer: key.public.id }), key);
  };
  const sign = (kind, body) => signStatement(kind, body, key, Date.now());
  return { ...place, folder, tokenFor, sign };
}

/** Calls the API as the holder of a token. A body makes it a POST. */
function clientOf(url, folder) {
  const open = (path, body, { as = 'planner', token = undefined, headers = {}, ...options } = {}) =>
    new Promise((answer, fail) => {
      const bearer = token ?? (as && folder.bearerToken(as));
      const all = { ...(bearer && { authorization: `Bearer ${bearer}` }), ...headers };
      request(
        url + path,
        { method: body === undefined ? 'GET' : 'POST', headers: all, agent: false, ...options },
        answer,
      )
        .on('error', fail)
        .end(typeof body === 'object' && !Buffer.isBuffer(body) ? JSON.stringify(body) : body);
    });
  async function call(...args) {
    const response = await open(...args);
    const raw = await text(response);
    const body = response.headers['content-type'] === 'application/json' ? JSON.parse(raw) : raw;
    return { status: response.statusCode, body };
  }
  /** The lines of a stream, as they come. */
  async function follow(path, options) {
    const response = await open(path, undefined, options);
    const lines = [];
    createInterface({ input: response })
      .on('line', (line) => lines.push(line))
      .on('error', () => {});
    onTestFinished(() => void response.destroy());
    return { lines, response };
  }
  return { call, follow, ask: async (...args) => (await call(...args)).body };
}

/** Serves a gate folder in this process. `driver: null` leaves it the folder's own. */
export async function served({ made = undefined, mission = DELIVERY, driver = obedientRobot(), ...options } = {}) {
  const place = made ?? (await gateFolder());
  const folder = new GateFolder(place.folder.path);
  const usual = { host: '127.0.0.1', port: 0, feedback: 'message', maxRate: 1e6, driver: driver ?? undefined };
  const service = await serveGate(folder, { ...usual, ...options });
  onTestFinished(service.close);
  const { gate } = service.host;
  if (mission) {
    const { accepted, message } = await gate.submit(place.tokenFor(mission));
    if (!accepted) throw new Error(message);
  }
  const approve = () =>
    gate.submit(place.sign('approval', { request: gate.status().pending[0].request, verdict: 'approve' }));
  return { ...place, ...service, ...clientOf(service.url, folder), made: place, gate, robot: driver, approve };
}

/** The built `authguard serve`. */
export async function serveCommand(place, ...options) {
  const args = [COMMAND, 'serve', '--gate', place.folder.path, '--port', '0', '--json', '--no-console', ...options];
  const child = spawn(process.execPath, args);
  const log = text(child.stderr);
  const exited = once(child, 'exit');
  onTestFinished(async () => void (child.kill('SIGKILL') && (await exited)));
  const failed = exited.then(async () => Promise.reject(new Error(await log)));
  const [line] = await Promise.race([once(createInterface({ input: child.stdout }), 'line'), failed]);
  const { url } = JSON.parse(line);
  return { child, log, exited, url, ...clientOf(url, place.folder) };
}
