import type { RequestListener } from 'node:http';
import type { Desk, DeskOptions } from '../frontends/desk.ts';
import { Share } from '../frontends/http/connections.ts';
import { Fault, refuse } from '../frontends/http/exchange.ts';
import { type Listener, type ListenOptions, listen } from '../frontends/http/listener.ts';
import { NO_ROUTE } from '../frontends/http/robot-api.ts';
import type { GateFolder } from './folder.ts';
import { type Host, type HostOptions, hostGate } from './host.ts';
import type { ServiceLog } from './serve-log.ts';
import { listenForMcp } from './serve-mcp.ts';
import { type ServedRobot, serveRobot } from './serve-robot.ts';

export interface ServeOptions extends ListenOptions, DeskOptions, HostOptions {
  readonly log?: ServiceLog;
}

/** A gate that is being served. */
export interface Service {
  readonly host: Host;
  readonly desk: Desk;
  readonly url: string;
  readonly port: number;
  /** Sends every request that is not the API's to this handler, which checks its own credentials. */
  mount(fetch: (request: Request) => Response | Promise<Response>): Promise<void>;
  /** Stops the robot, and then lets go of the gate and the port. */
  close(): Promise<void>;
}

const PREFIX = '/v1';
/** Routes that are also served where clients look for them by habit. */
const UNPREFIXED = /^\/(?:mcp|health|metrics|openapi\.json)(?:\?|$)/;

export const STARTING = new Fault('unavailable', 'The gate is starting.');

/** Passes requests to a handler such as the console's, whose visitors get a share of the connections. */
export async function visitedBy(fetch: Parameters<Service['mount']>[0]): Promise<RequestListener> {
  const { getRequestListener } = await import('@hono/node-server');
  const pass = getRequestListener(fetch, { overrideGlobalObjects: false });
  const visitors = new Share();
  return (request, response) => {
    visitors.take(request.socket);
    void pass(request, response);
  };
}

export async function serveGate(folder: GateFolder, options: ServeOptions): Promise<Service> {
  let handle: RequestListener = (_, response) => refuse(response, STARTING);
  let mounted: RequestListener = (_, response) => refuse(response, NO_ROUTE);
  // A port that is taken is found out before the robot is touched.
  const listener: Listener = await listen(options, (request, response) => handle(request, response));
  const opened: (() => unknown)[] = [listener.close];
  const close = async (): Promise<void> => {
    for (const release of opened.splice(0)) await release();
  };
  const { host, robot } = await open(folder, options, opened).catch(async (error) => {
    await close();
    throw error;
  });
  const { api, desk } = robot;
  handle = (request, response) => {
    const url = request.url as string;
    if (url.startsWith(`${PREFIX}/`)) api.handle(request, response, url.slice(PREFIX.length));
    else if (UNPREFIXED.test(url)) api.handle(request, response, url);
    else mounted(request, response);
  };
  return {
    host,
    desk,
    url: listener.url,
    port: listener.port,
    async mount(fetch) {
      mounted = await visitedBy(fetch);
    },
    close,
  };
}

/** Adds to `opened` what closes each part, in the order of closing: the robot is stopped first. */
async function open(
  folder: GateFolder,
  options: ServeOptions,
  opened: (() => unknown)[],
): Promise<{ host: Host; robot: ServedRobot }> {
  const host = await hostGate(folder, 'serve', options);
  opened.unshift(host.close);
  const robot = await serveRobot(host, options);
  opened.splice(1, 0, robot.close);
  opened.unshift(await listenForMcp(host, robot));
  return { host, robot };
}
