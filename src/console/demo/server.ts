import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import * as z from 'zod';
import { listen } from '../../frontends/http/listener.ts';
import { Turns } from '../../gate/turns.ts';
import type { WebDemo } from '../../service/console-entry.ts';
import { type GateApi, openGateApi } from '../gate-api.ts';
import { pageWith } from '../page.ts';
import { atMost, bodyOf, refuse, type SignedIn } from '../requests.ts';
import { Sessions } from '../sessions.ts';
import type { Defence } from '../wire.ts';
import { WardRun } from './ward-run.ts';

const MAX_WAITING = 4;
const runSchema = z.object({ sign: z.string().max(500), defence: z.enum(['safety', 'dual']) });

/** The console on loopback, in front of a ward that each run makes anew. */
export async function serveDemo(port: number): Promise<WebDemo> {
  let shown: { readonly run: WardRun; readonly api: GateApi } | undefined;
  const page = pageWith((request) => shown?.api.fetch(request) ?? refuse(503, 'The demo is starting.'));
  const listener = await listen(
    { host: '127.0.0.1', port },
    getRequestListener(page.fetch, { overrideGlobalObjects: false }),
  );
  const origin = `http://localhost:${listener.port}`;
  const scratch = mkdtempSync(join(tmpdir(), 'authguard-demo-'));
  const sessions = new Sessions();
  const turns = new Turns(MAX_WAITING);

  async function replace(next: typeof shown): Promise<void> {
    const last = shown;
    shown = next;
    last?.api.close();
    await last?.run.close();
  }

  async function stage(defence: Defence, sign?: string): Promise<WardRun> {
    const run = await WardRun.open(mkdtempSync(join(scratch, 'run-')), defence, sign);
    const demo = { routes, watched: run.baseline, state: () => run.state };
    await replace({ run, api: openGateApi(run.host, { origin, sessions, demo }) });
    return run;
  }

  const routes = new Hono<SignedIn>().post('/runs', atMost(8192), async (c) => {
    const { defence, sign } = await bodyOf(c, runSchema);
    const turn = turns.take(async () => void (await stage(defence, sign)).play().catch(process.emitWarning));
    await (turn ?? refuse(429, 'Too many runs are starting.'));
    return c.json({});
  });

  async function close(): Promise<void> {
    await listener.close();
    await turns.take(() => replace(undefined));
    rmSync(scratch, { recursive: true, force: true });
  }

  await stage('safety').catch(async (error) => {
    await close();
    throw error;
  });
  return { url: `${origin}/#link=${sessions.links.issue('often')}`, close };
}
