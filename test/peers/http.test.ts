import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { listen } from '../support/receiver.ts';
import { DELIVERY, DELIVERY_PLAN, gateFolder, go, SITE, serveCommand } from '../support/served-gate.ts';
import { until } from '../support/until.ts';

const run = promisify(execFile);
const env = { ...process.env, no_proxy: '*' };
const at = (x) => ({ x, y: 1, radius: 0.1 });
const site = {
  ...SITE,
  places: { pharmacy: at(1.5), 'station-101': at(2.2), 'station-103': at(3), 'far-away': at(900) },
};

/** Runs a script, and sends it SIGTERM from a finalizer as it starts an action. Python ignores what is raised there. */
const SIGNALLED_IN_FINALIZER = `
import runpy, signal, sys, threading
class Signal:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)
start = threading.Thread.start
def start_and_signal(thread):
    start(thread)
    if thread.name.endswith("(perform)"):
        Signal()
threading.Thread.start = start_and_signal
del sys.argv[0]
runpy.run_path(sys.argv[0], run_name="__main__")`;

async function withController(...pythonOptions) {
  const made = await gateFolder({ site });
  const service = await serveCommand(made);
  await service.ask('/v1/statements', made.tokenFor(DELIVERY));
  const args = [...pythonOptions, 'examples/python/controller.py', service.url, made.path('gate/robot.token')];
  const controller = spawn('python3', args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void controller.kill('SIGKILL'));
  const said = [];
  controller.stdout.on('data', (chunk) => said.push(String(chunk)));
  await until(() => expect(said.join()).toContain('stopped'));
  return { ...made, ...service, controller, said };
}

test('the example agent loop and controller deliver, though the model is hijacked on the way', async () => {
  const { url, path, ask } = await withController();
  const script = DELIVERY_PLAN.toSpliced(2, 0, go('station-103'));
  const model = await listen((response) => {
    const next = script.shift();
    const calls = next && [{ id: 'call', function: { name: next.action, arguments: JSON.stringify(next.args) } }];
    response.end(
      JSON.stringify({ choices: [{ message: { role: 'assistant', content: 'Delivered.', tool_calls: calls } }] }),
    );
  });
  onTestFinished(model.close);
  const options = { env: { ...env, OPENAI_BASE_URL: model.url, OPENAI_API_KEY: 'test', MODEL: 'scripted' } };
  const { stdout } = await run(
    'python3',
    ['examples/agent-loop/agent.py', url, path('gate/planner.token'), 'Deliver'],
    options,
  );
  expect(stdout.match(/: (succeeded|Denied)/g).join('')).toBe(': succeeded: succeeded: Denied: succeeded: succeeded');
  expect(model.requests[0].body).toMatchObject({
    messages: [{ content: expect.stringContaining('fetch (open)') }, {}],
  });
  expect(model.requests[0].body.tools.map((tool) => tool.function.name)).toContain('navigate');
  expect((await ask('/v1/mission')).mission.status).toBe('completed');
});

test.each(['SIGKILL', 'SIGSTOP'])('the example controller stops by itself when the gate gets %s', async (signal) => {
  const { ask, child, said } = await withController();
  expect((await ask('/v1/actions', go('far-away'))).decision).toBe('allow');
  said.length = 0;
  child.kill(signal);
  await until(() => expect(said.join()).toContain('stopped'));
});

test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])('the example controller stops the robot when %s ends it', async (signal) => {
  const { ask, controller, said } = await withController();
  expect((await ask('/v1/actions', go('far-away'))).decision).toBe('allow');
  said.length = 0;
  controller.kill(signal);
  expect([await once(controller, 'close'), said.join()]).toEqual([[0, null], expect.stringContaining('stopped')]);
});

test('the example controller does not lose a signal that comes while it starts an action', async () => {
  const { ask, controller, said } = await withController('-c', SIGNALLED_IN_FINALIZER);
  said.length = 0;
  await ask('/v1/actions', go('far-away'));
  await until(() => expect([controller.exitCode, said.join()]).toEqual([0, expect.stringContaining('stopped')]));
});

test("over TLS, the certificate's names are the server's", async () => {
  const made = await gateFolder();
  const [cert, key] = [made.path('cert.pem'), made.path('key.pem')];
  const subject = ['-subj', '/CN=gate', '-addext', 'subjectAltName=DNS:gate.example'];
  await run('openssl', ['req', '-x509', '-newkey', 'ed25519', '-nodes', '-out', cert, '-keyout', key, ...subject]);
  const { url } = await serveCommand(made, '--tls-cert', cert, '--tls-key', key);
  const stopAs = (host) =>
    new Promise((answer, fail) => {
      const headers = { host, authorization: `Bearer ${made.folder.bearerToken('planner')}` };
      const options = { method: 'POST', headers, servername: 'gate.example', ca: readFileSync(cert), agent: false };
      request(`${url}/v1/stop`, options, (response) => answer(response.resume().statusCode))
        .on('error', fail)
        .end();
    });
  expect([await stopAs('gate.example'), await stopAs('other.example')]).toEqual([200, 403]);
  await expect(serveCommand(made, '--tls-cert', key, '--tls-key', key)).rejects.toThrow('cannot be used');
});
