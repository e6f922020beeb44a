import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { completeMission, parseMission } from '../../src/authoring/mission.ts';
import { readSite } from '../../src/authoring/site.ts';
import { signMission, signStatement } from '../../src/gate/statements.ts';
import { publicKeyToPem, signingKeyToFile } from '../../src/signing/key-file.ts';
import { generateKey } from '../../src/signing/keys.ts';
import { COMMAND, runCommand } from './command.ts';

/** An operator's folder, with the fleet example, two keys, and the built command. */
export function fleetDesk(variables = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'fleet-'));
  const path = (...names) => join(folder, ...names);
  const env = { ...process.env, ...variables };
  const children = [];
  const keys = { operator: generateKey(), deputy: generateKey() };
  cpSync('examples/fleet', folder, { recursive: true });
  for (const [name, key] of Object.entries(keys)) {
    writeFileSync(path(`${name}.key`), signingKeyToFile(key), { mode: 0o600 });
    writeFileSync(path(`${name}.pub`), publicKeyToPem(key.public));
  }
  const read = (name) => readFileSync(path(name), 'utf8');
  const token = (robot) => read(`fleet/robots/${robot}/planner.token`).trim();
  const run = async (line: string) => {
    const { status, stdout: out, stderr: err } = await runCommand(folder, line.split(' '), variables);
    return { status, out, err };
  };
  return {
    ...{ path, read, run, token },
    write: (name, text) => writeFileSync(path(name), text),
    /** Throws unless it succeeds. */
    async json(line: string) {
      const { status, out, err } = await run(`${line} --json`);
      if (status !== 0) throw new Error(`${line} exited ${status}: ${err}${out.slice(0, 2000)}`);
      return JSON.parse(out.trim().split('\n').at(-1));
    },
    /** The rows of `fleet status`, even while it reaches no robot. */
    rows: async (fleet = 'fleet') => JSON.parse((await run(`fleet status --fleet ${fleet} --json`)).out).robots,
    /** Writes ROBOT.token, and returns its name. */
    sign(robot, mission: string | object = read('mission.yaml').replace('agv-1', robot), by = 'operator') {
      const draft = parseMission(mission, readSite(path('site.yaml')));
      const signing = { now: Date.now(), issuer: keys[by].public.id };
      writeFileSync(path(`${robot}.token`), signMission(completeMission(draft, signing), keys[by]));
      return `${robot}.token`;
    },
    statement: (kind, body) => signStatement(kind, body, keys.operator),
    async serve(line = 'fleet serve') {
      const args = [COMMAND, ...line.split(' '), '--json', '--port', '0'];
      const child = spawn(process.execPath, args, { cwd: folder, env, stdio: ['ignore', 'pipe', 'pipe'] });
      let log = '';
      children.push(child);
      child.stderr.on('data', (text) => (log = `${log}${text}`.slice(-1e6)));
      const [first] = await Promise.race([
        once(createInterface({ input: child.stdout }), 'line'),
        once(child, 'close'),
      ]);
      if (typeof first !== 'string') throw new Error(`${line} ended: ${log}`);
      const { url, ...started } = JSON.parse(first);
      /** A GET without a body. */
      async function call(robot, route, body?, { bearer = token(robot), patience = 30_000, key = '' } = {}) {
        const response = await fetch(`${url}/robots/${robot}/v1${route}`, {
          method: body === undefined ? 'GET' : 'POST',
          headers: { authorization: `Bearer ${bearer}`, ...(key && { 'idempotency-key': key }) },
          body: typeof body === 'string' ? body : JSON.stringify(body),
          signal: AbortSignal.timeout(patience),
        });
        return { ...(await response.json()), http: response.status };
      }
      async function stop(signal = 'SIGTERM') {
        if (child.kill(signal)) await once(child, 'exit');
        return child.exitCode;
      }
      return { url, started, child, call, stop, log: () => log };
    },
    async close() {
      await Promise.all(children.map((child) => child.kill('SIGKILL') && once(child, 'exit')));
      rmSync(folder, { recursive: true });
    },
  };
}

export type FleetDesk = ReturnType<typeof fleetDesk>;
export type Served = Awaited<ReturnType<FleetDesk['serve']>>;
