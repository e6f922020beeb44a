import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import type { Found, Frame, Verification } from '../../src/console/wire.ts';
import type { Decision } from '../../src/gate/decision.ts';
import type { GateFolder } from '../../src/service/folder.ts';
import { device, launch } from '../../test/support/browser.ts';
import { type Bench, timingOf } from '../measure.ts';
import { grow, newGate, WARD } from './audit/long-log.ts';

const RECORDS = 1_000_000;
const RATE = 200;
const VIEWERS = 10;
/** Milliseconds. The page asks this often. */
const PERIOD = 150;
const MISSION = {
  name: 'turn',
  robot: 'medbot-01',
  valid_for: '1h',
  limits: { speed: 0.5, turn_rate: 1 },
  allow: [{ action: 'drive' }],
};

const agent = new Agent({ keepAlive: true });

/** A GET without a body. */
function call<Answer>(url: string, token: string, body?: object): Promise<Answer> {
  const options = { agent, method: body ? 'POST' : 'GET', headers: { authorization: `Bearer ${token}` } };
  return new Promise((resolve, reject) => {
    request(url, options, (response) => {
      if (response.statusCode === 200) resolve(json(response) as Promise<Answer>);
      else reject(new Error(`${url} answered ${response.statusCode}`));
    })
      .on('error', reject)
      .end(body && JSON.stringify(body));
  });
}

async function microseconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) * 1000;
}

/** Proposes at a steady rate, whatever the answers take, for as long as `during` lasts. Gives each one's latency. */
async function plan(bench: Bench, url: string, token: string, during: Promise<unknown>): Promise<number[]> {
  const turns: Promise<number>[] = [];
  const propose = async (): Promise<void> => {
    const args = { speed: 0, turn_rate: 0.1 + 0.8 * bench.random() };
    const { decision, record } = await call<Decision>(`${url}/v1/actions`, token, { action: 'drive', args });
    if (decision !== 'allow' || record === null) throw new Error('a turn on the spot was not allowed and recorded');
  };
  const start = performance.now();
  const timer = setInterval(() => {
    while (turns.length < ((performance.now() - start) * RATE) / 1000) turns.push(microseconds(propose));
  }, 1000 / RATE);
  await during.finally(() => clearInterval(timer));
  return Promise.all(turns);
}

/** Asks for frames as the page does, and gives the time that each took. */
async function view(url: string, session: string, seconds: number, period: number): Promise<number[]> {
  const times: number[] = [];
  let cursor = '';
  const ask = async (): Promise<void> => {
    const { epoch, records, trail } = await call<Frame>(`${url}/api/frame${cursor}`, session);
    cursor = `?epoch=${epoch}&line=${records}&trail=${trail.next}`;
  };
  const end = performance.now() + seconds * 1000;
  for (await sleep(Math.random() * PERIOD); performance.now() < end; await sleep(period))
    times.push(await microseconds(ask));
  return times;
}

/** Viewers who keep up, one who asks once a second, and one who starts an export of the whole log and reads none of it. */
async function crowd(url: string, session: string, seconds: number): Promise<number[]> {
  const asked = { filter: {}, format: 'jsonl', withPrivate: false };
  const { ticket } = await call<{ ticket: string }>(`${url}/api/audit/exports`, session, asked);
  const stalled = request(`${url}/api/downloads/${ticket}`, (response) => response.on('error', () => {}))
    .on('error', () => {})
    .end();
  const times = await Promise.all(
    [...Array<number>(VIEWERS).fill(PERIOD), 1000].map((period) => view(url, session, seconds, period)),
  );
  stalled.destroy();
  return times.flat();
}

async function verify(url: string, session: string): Promise<void> {
  const route = `${url}/api/audit/verification`;
  let verdict = await call<Verification>(route, session, {});
  for (; verdict.state === 'checking'; await sleep(100)) verdict = await call<Verification>(route, session);
  if (verdict.state !== 'ok' || verdict.done < RECORDS) throw new Error(`the log did not verify: ${verdict.problem}`);
}

/** In a real browser: how long the page takes from a press to the next paint, while decisions pour in. */
async function presses(origin: string, session: string): Promise<number[]> {
  const browser = await launch();
  try {
    const page = await device(browser);
    await page.addInitScript(`localStorage.setItem('authguard.session', '${session}')`);
    await page.goto(origin);
    await page.locator('.line.allow').first().waitFor();
    const times: number[] = [];
    const press = `new Promise((painted) => {
      document.querySelector('[aria-label="Zoom out"]').click();
      requestAnimationFrame(() => setTimeout(painted));
    })`;
    for (; times.length < 40; await sleep(Math.random() * 100))
      times.push(await microseconds(() => page.evaluate(press)));
    return times;
  } finally {
    await browser.close();
  }
}

async function longGate(bench: Bench): Promise<GateFolder> {
  const folder = newGate(bench, 'gate');
  await grow(folder, RECORDS);
  const [mission, token] = [join(bench.scratch, 'mission.json'), join(bench.scratch, 'mission.token')];
  const run = (...args: string[]): Buffer =>
    execFileSync(process.execPath, [bench.command, 'mission', ...args], { stdio: 'pipe' });
  writeFileSync(mission, JSON.stringify(MISSION));
  run('sign', mission, '--site', `${WARD}/site.yaml`, '--key', `${folder.path}.key`, '--yes', '--out', token);
  run('activate', token, '--gate', folder.path);
  return folder;
}

/** `authguard serve` with 1,000,000 records in its log, deciding 200 actions a second. */
export default async function consoleSuite(bench: Bench): Promise<void> {
  const sizes = readdirSync('dist/page').map((file) => gzipSync(readFileSync(join('dist/page', file))).length);
  bench.goal('the page, gzipped, with its font', sizes.reduce((sum, size) => sum + size) / 1000, { atMost: 150 }, 'kB');

  const folder = await longGate(bench);
  const server = spawn(process.execPath, [bench.command, 'serve', '--gate', folder.path, '--port', '0', '--json'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  try {
    const [line] = await once(createInterface({ input: server.stdout }), 'line');
    const { url, console: printed } = JSON.parse(line) as { url: string; console: string };
    const [origin = '', link] = printed.split('/#link=');
    const { session } = await call<{ session: string }>(`${url}/api/sessions/link`, '', { link });
    const planning = (during: Promise<unknown>): Promise<number[]> =>
      plan(bench, url, folder.bearerToken('planner'), during);

    await planning(view(url, session, 1, PERIOD));
    const [alone, watched, frames] = [[], [], []] as [number[], number[], number[]];
    for (let round = 0; round < 2; round++) {
      alone.push(...(await planning(sleep(2000))));
      watched.push(...(await planning(crowd(url, session, 2).then((times) => frames.push(...times)))));
    }
    bench.time('a decision, with no viewer', timingOf(alone));
    bench.time(`a decision, with ${VIEWERS} viewers, a slow one and a stalled export`, timingOf(watched));
    bench.time('a frame of the live view', timingOf(frames));

    const search = (filter: object): Promise<number> =>
      microseconds(() => call<Found>(`${url}/api/audit/search`, session, filter));
    const pages: number[] = [];
    for (let page = 0; page < 40; page++) pages.push(await search({ to: Math.ceil(bench.random() * RECORDS) }));
    bench.time('a page of the audit view, anywhere in the log', timingOf(pages));
    bench.figure('a search of 250,000 records that finds nothing', (await search({ kind: ['halt'] })) / 1000, 'ms');

    const verifying = microseconds(() => verify(url, session));
    bench.time('a decision, while the log is verified', timingOf(await planning(verifying)));
    bench.figure('verifying the log from the console', (await verifying) / 1e6, 's');

    const pressing = presses(origin, session);
    await planning(pressing);
    bench.time('from a press to the next paint, in Chromium', timingOf(await pressing));
  } finally {
    agent.destroy();
    server.kill();
    await once(server, 'exit');
  }
}
