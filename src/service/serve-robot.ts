import { createHmac } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { readRecord } from '../audit/chain.ts';
import { ControllerDriver } from '../drivers/http/controller-driver.ts';
import { Desk, type DeskOptions } from '../frontends/desk.ts';
import { EventStream } from '../frontends/http/events.ts';
import { Metrics } from '../frontends/http/metrics.ts';
import { MAX_PLAN_ACTIONS, Plans, type PlanTools } from '../frontends/http/plans.ts';
import { REMEMBERED_KEYS, Retries } from '../frontends/http/retries.ts';
import { RobotApi } from '../frontends/http/robot-api.ts';
import type { McpGateway } from '../frontends/mcp/gateway.ts';
import { EMPTY_LEDGER } from '../gate/ledger.ts';
import type { DecisionEntry } from '../gate/records.ts';
import { decisionOf } from '../gate/reply.ts';
import type { Upstream } from '../protocols/mcp.ts';
import type { PostgresStore } from '../store/postgres.ts';
import { InputError } from '../world/input-error.ts';
import type { Site } from '../world/site.ts';
import { pagesOfStore } from './audit/pages.ts';
import type { Host } from './host.ts';
import { readPlanAside } from './plan-reader.ts';
import { runPlan } from './run-plan.ts';
import type { ServiceLog } from './serve-log.ts';

const MONITOR_TOKEN = 'monitor.token';
/** Records that a restart searches for idempotency keys. An action makes two, and there are others between. */
const SEARCHED_RECORDS = 3 * REMEMBERED_KEYS;

/** One gate's front ends, with no socket of their own. A listener passes requests to `api.handle`. */
export interface ServedRobot {
  readonly desk: Desk;
  readonly api: RobotApi;
  readonly metrics: Metrics;
  /** Loaded at its first use. */
  mcp(): Promise<McpGateway>;
  /** Ends its streams. Close the gate first. */
  close(): Promise<void>;
}

export async function serveRobot(
  host: Host,
  options: DeskOptions & { readonly log?: ServiceLog },
): Promise<ServedRobot> {
  const { folder, gate, driver } = host;
  const [planner, robot] = [folder.bearerToken('planner'), folder.bearerToken('robot')];
  if (planner === robot)
    throw new InputError({ file: folder.path, message: 'has the same token for the planner and the robot' });
  const desk = new Desk(gate, options, 'upstream' in driver ? (driver.upstream as Upstream) : undefined);
  const metrics = new Metrics(gate);
  const events = new EventStream(desk);
  const retries = await retriesOf(host);
  const unsubscribe = gate.subscribe((record) => {
    metrics.note(record);
    options.log?.record(gate.robot, record);
  });
  let gateway: Promise<McpGateway> | undefined;
  const mcp = (): Promise<McpGateway> => {
    gateway ??= import('../frontends/mcp/gateway.ts').then(({ McpGateway }) => new McpGateway(desk));
    return gateway;
  };
  const api = new RobotApi(
    {
      ...{ desk, metrics, events, retries },
      plans: new Plans(desk, planTools(gate.site), retries),
      mcp: async (...exchange) => (await mcp()).answer(...exchange),
      controller: driver instanceof ControllerDriver ? driver : undefined,
    },
    { planner, robot, monitor: monitorToken(host, robot) },
  );
  const close = async (): Promise<void> => {
    unsubscribe();
    events.close();
    await (await gateway)?.close();
  };
  return { desk, api, metrics, mcp, close };
}

const derive = (secret: Buffer | string, purpose: string): string =>
  createHmac('sha256', secret).update(purpose).digest('base64url');

/** Whoever scrapes metrics must not hold a token that can set state or propose. It changes when the robot's does. */
function monitorToken({ folder }: Host, robotToken: string): string {
  const token = derive(robotToken, 'authguard monitor token');
  const file = folder.locate(MONITOR_TOKEN);
  try {
    if (existsSync(file) && readFileSync(file, 'utf8') === `${token}\n`) return token;
    writeFileSync(`${file}.new`, `${token}\n`, { mode: 0o600 });
    renameSync(`${file}.new`, file);
  } catch (error) {
    // A full disk must not keep the gate from being served: it can still stop the robot.
    process.emitWarning(error as Error);
  }
  return token;
}

async function retriesOf({ folder, store }: Host): Promise<Retries> {
  const sealKey = folder.sealKey();
  const retries = new Retries(derive(sealKey, 'authguard idempotency keys'));
  const { first, last } = await store.span();
  const from = Math.max(first, last - SEARCHED_RECORDS + 1);
  const keyed = (store as Partial<PostgresStore>).keyed?.(from);
  for await (const page of keyed ? [keyed] : pagesOfStore(store, from, last)) {
    for (const text of page.filter((text) => text.includes('"key":') && text.includes('"kind":"decision"'))) {
      const record = readRecord(text, sealKey);
      if (typeof record.key === 'string')
        retries.remember(record.key, decisionOf(record as unknown as DecisionEntry, record.seq, EMPTY_LEDGER));
    }
  }
  return retries;
}

function planTools(site: Site): PlanTools {
  return {
    read: (text, isPython) => readPlanAside(text, site, { isPython, maxActions: MAX_PLAN_ACTIONS }),
    run: (gate, plan, signal, events) => runPlan(gate, plan, { site, waitForApproval: true, signal }, events),
  };
}
