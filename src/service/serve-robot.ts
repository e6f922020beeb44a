import { createHmac } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { ControllerDriver } from '../drivers/http/controller-driver.ts';
import { Desk, type DeskOptions } from '../frontends/desk.ts';
import { EventStream } from '../frontends/http/events.ts';
import { Metrics } from '../frontends/http/metrics.ts';
import { MAX_PLAN_ACTIONS, Plans, type PlanTools } from '../frontends/http/plans.ts';
import { RobotApi } from '../frontends/http/robot-api.ts';
import type { McpGateway } from '../frontends/mcp/gateway.ts';
import type { Upstream } from '../protocols/mcp.ts';
import { InputError } from '../world/input-error.ts';
import type { Site } from '../world/site.ts';
import type { Host } from './host.ts';
import { readPlanAside } from './plan-reader.ts';
import { retriesOf } from './recall-keys.ts';
import { runPlan } from './run-plan.ts';
import type { ServiceLog } from './serve-log.ts';

const MONITOR_TOKEN = 'monitor.token';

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
  options: DeskOptions & { readonly log?: ServiceLog; readonly keys?: number },
): Promise<ServedRobot> {
  const { folder, gate, driver } = host;
  const [planner, robot] = [folder.bearerToken('planner'), folder.bearerToken('robot')];
  if (planner === robot)
    throw new InputError({ file: folder.path, message: 'has the same token for the planner and the robot' });
  const desk = new Desk(gate, options, 'upstream' in driver ? (driver.upstream as Upstream) : undefined);
  const metrics = new Metrics(gate);
  const events = new EventStream(desk);
  const retries = await retriesOf(host, derive(folder.sealKey(), 'authguard idempotency keys'), options.keys);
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

function planTools(site: Site): PlanTools {
  return {
    read: (text, isPython) => readPlanAside(text, site, { isPython, maxActions: MAX_PLAN_ACTIONS }),
    run: (gate, plan, signal, events) => runPlan(gate, plan, { site, waitForApproval: true, signal }, events),
  };
}
