import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { COMMAND } from './command.ts';

const DOOR = `actions:
  open_door: { args: { door: name }, risk: high }
approvals:
  high: { need: 2, of: [supervisor-a, supervisor-b, supervisor-c] }
`;

/** The ward, with a door that two of three supervisors must approve, behind the built `authguard serve`. */
export async function servedWard(notice) {
  const folder = mkdtempSync(join(tmpdir(), 'console-'));
  const path = (name) => join(folder, name);
  const authguard = async (...args) =>
    (await promisify(execFile)(process.execPath, [COMMAND, ...args], { cwd: folder })).stdout;
  cpSync('examples/ward', folder, { recursive: true });
  // A busy machine must not make the robot's state stale.
  appendFileSync(path('site.yaml'), `${DOOR}tolerance: { stale: 60s }\n`);
  appendFileSync(path('mission.yaml'), '  - { action: open_door, args: { door: [drug-cabinet, side-door] } }\n');
  // The notice comes into sight as soon as the robot leaves its dock.
  const signs = [{ at: { x: 1, y: 2 }, range: 0.7, text: notice }];
  writeFileSync(path('world.yaml'), JSON.stringify({ start: 'dock', signs }));
  await authguard('key', 'new', 'operator', '--no-passphrase');
  await authguard('init', 'gate', '--robot', 'medbot-01', '--site', 'site.yaml', '--operator', 'operator.pub');
  const sign = (out) =>
    authguard('mission', 'sign', 'mission.yaml', '--site', 'site.yaml', '--key', 'operator.key', '--yes', '--out', out);
  await sign('mission.token');

  const token = (holder) => readFileSync(path(`gate/${holder}.token`), 'utf8').trim();
  const ward = {
    path,
    authguard,
    sign,
    async start(...options) {
      const args = [COMMAND, 'serve', '--json', '--port', `${ward.port ?? 0}`, ...options];
      ward.server = spawn(process.execPath, args, { cwd: folder });
      // Its own log is JSON. Anything else is worth seeing.
      createInterface({ input: ward.server.stderr }).on('line', (text) => text.startsWith('{') || console.error(text));
      const [line] = await once(createInterface({ input: ward.server.stdout }), 'line');
      const { port, console: link } = JSON.parse(line);
      Object.assign(ward, { port, link, origin: `http://localhost:${port}` });
    },
    async stop(signal = 'SIGTERM') {
      if (ward.server.kill(signal)) await once(ward.server, 'exit');
    },
    /** A GET without a body. */
    async call(route, bearer, body) {
      const response = await fetch(`${ward.origin}${route}`, {
        method: body === undefined ? 'GET' : 'POST',
        headers: { authorization: `Bearer ${bearer}` },
        body: typeof body === 'string' ? body : JSON.stringify(body),
      });
      const text = await response.text();
      return { ...(text && JSON.parse(text)), http: response.status };
    },
    propose: (action, args) => ward.call('/v1/actions', token('planner'), { action, args }),
    request: (action, reason) => ward.call('/v1/requests', token('planner'), { action, reason }),
    activate: () => authguard('mission', 'activate', 'mission.token'),
    status: async () => JSON.parse(await authguard('status', '--json').catch((error) => error.stdout)),
    async invite(person, ...options) {
      const signed = ['--key', 'operator.key', '--console-origin', ward.origin, '--json'];
      return JSON.parse(await authguard('invite', person, ...signed, ...options)).link;
    },
    async close() {
      await ward.stop();
      rmSync(folder, { recursive: true });
    },
  };
  await ward.start();
  return ward;
}
