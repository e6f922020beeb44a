import { Hono } from 'hono';
import { readLeniently } from '../service/audit/query.ts';
import type { Host } from '../service/host.ts';
import { Audit } from './audit.ts';
import { entranceRoutes, type Gates, signedIn } from './entrance.ts';
import { Live, type Watched } from './live.ts';
import { emptyApi } from './page.ts';
import type { SignedIn } from './requests.ts';
import type { Sessions } from './sessions.ts';
import { statementRoutes } from './statements.ts';
import type { DemoState } from './wire.ts';

export interface GateApiOptions {
  readonly origin: string;
  readonly sessions: Sessions;
  /** The demo adds its controls, and shows its baseline in place of the gate. */
  readonly demo?: { readonly routes: Hono<SignedIn>; readonly watched?: Watched; state(): DemoState };
}

export interface GateApi {
  readonly fetch: (request: Request) => Response | Promise<Response>;
  close(): void;
}

/** All routes and all state of one gate's console. */
export function openGateApi(host: Host, { origin, sessions, demo }: GateApiOptions): GateApi {
  const { gate, store, folder } = host;
  const sealKey = folder.sealKey();
  const audit = new Audit(host, sealKey);
  let missionStart = 0;
  const unsubscribe = gate.subscribe((record) => {
    if (record.kind === 'mission' && record.version === 1) missionStart = gate.trail(Infinity).next;
  });
  const live = new Live(
    demo?.watched ?? {
      site: gate.site,
      status: () => gate.status(),
      mission: () => gate.mission()?.mission,
      trail: (since) => ({ first: missionStart, ...gate.trail(Math.max(since, missionStart)) }),
      read: async (first, limit) => (await store.read(first, limit)).map((text) => readLeniently(text, sealKey)),
    },
  );
  // A large map is traced now, not when a viewer comes and the robot may be moving.
  live.plan();
  const inside = new Hono<SignedIn>()
    .use(signedIn(host, sessions))
    .get('/frame', async (c) => {
      const { epoch, line, trail } = c.req.query();
      const frame = await live.frame(c.var.viewer, { epoch, line: Number(line) || 0, trail: Number(trail) || 0 });
      return c.json({ ...frame, demo: demo?.state() });
    })
    .get('/plan', (c) => c.json(live.plan()))
    .route('/', statementRoutes(gate))
    .route('/audit', audit.routes());
  const gates: Gates = {
    isFleet: false,
    all: async () => [host],
    of: (robot) => (robot === gate.robot ? host : undefined),
  };
  const { fetch } = emptyApi()
    .route('/', entranceRoutes(gates, sessions, origin))
    .get('/downloads/:ticket', (c) => audit.download(c.req.param('ticket')))
    .route('/', demo ? inside.route('/demo', demo.routes) : inside);
  return {
    fetch,
    close: () => {
      unsubscribe();
      audit.close();
    },
  };
}
