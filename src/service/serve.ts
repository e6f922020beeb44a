import type { RequestListener } from 'node:http';
import { Desk, type DeskOptions } from '../frontends/desk.ts';
import { Share } from '../frontends/http/connections.ts';
import { Fault, refuse } from '../frontends/http/exchange.ts';
import { type Listener, type ListenOptions, listen } from '../frontends/http/listener.ts';
import { RobotApi } from '../frontends/http/robot-api.ts';
import type { GateFolder } from './folder.ts';
import { type Host, type HostOptions, hostGate } from './host.ts';

export interface ServeOptions extends ListenOptions, DeskOptions, HostOptions {}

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

export async function serveGate(folder: GateFolder, options: ServeOptions): Promise<Service> {
  const tokens = { planner: folder.bearerToken('planner'), robot: folder.bearerToken('robot') };
  let handle: RequestListener = (_, response) => refuse(response, new Fault('unavailable', 'The gate is starting.'));
  let mounted: RequestListener = (_, response) => refuse(response, new Fault('not_found', 'There is no such route.'));
  // A port that is taken is found out before the robot is touched.
  const listener: Listener = await listen(options, (request, response) => handle(request, response));
  const host = await hostGate(folder, 'serve', options).catch(async (error) => {
    await listener.close();
    throw error;
  });
  const desk = new Desk(host.gate, options);
  const api = new RobotApi({ desk, tokens });
  handle = (request, response) => {
    const url = request.url as string;
    if (url.startsWith(`${PREFIX}/`)) api.handle(request, response, url.slice(PREFIX.length));
    else mounted(request, response);
  };
  return {
    host,
    desk,
    url: listener.url,
    port: listener.port,
    async mount(fetch) {
      const { getRequestListener } = await import('@hono/node-server');
      const pass = getRequestListener(fetch, { overrideGlobalObjects: false });
      const visitors = new Share();
      mounted = (request, response) => {
        visitors.take(request.socket);
        void pass(request, response);
      };
    },
    async close() {
      await host.close();
      await listener.close();
    },
  };
}
