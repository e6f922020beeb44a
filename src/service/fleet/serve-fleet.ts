import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import { Share } from '../../frontends/http/connections.ts';
import { Fault, faultOf, parseBody, readBody, refuse, sendJson } from '../../frontends/http/exchange.ts';
import { type ListenOptions, listen } from '../../frontends/http/listener.ts';
import type { Lease } from '../../store/postgres-leases.ts';
import { InputError } from '../../world/input-error.ts';
import { collectSeldom } from '../collector.ts';
import { atSocket } from '../control-socket.ts';
import { STARTING, visitedBy } from '../serve.ts';
import type { FleetFolder } from './fleet-folder.ts';
import { bears, Forwarder } from './forwarding.ts';
import { Operations } from './operations.ts';
import { CALL_PATH, jobsSchema } from './peer-call.ts';
import { Placement } from './placement.ts';
import { isServedHere } from './reach-fleet.ts';
import { type TenantOptions, Tenants } from './tenants.ts';
import type { FleetView } from './view.ts';

const ROBOT_ROUTE = /^\/robots\/([^/?]+)\/v1(\/.*)$/s;
const MAX_CALL_BYTES = 64 * 2 ** 20;
const NO_ROBOT = new Fault('not_found', 'This fleet has no robot of that name.');
const NO_ROUTE = new Fault('not_found', "There is no such route. A robot's routes are under /robots/NAME/v1.");

export interface FleetServeOptions extends ListenOptions, TenantOptions {
  /** Where the other replicas reach this one, if not at the address that it listens on. */
  readonly advertise?: string;
  /** Milliseconds without a renewal after which another replica takes over. */
  readonly lease: number;
}

export interface FleetService {
  readonly view: FleetView;
  readonly url: string;
  readonly port: number;
  /** How many robots the fleet has, and how many this replica served when it had started. */
  readonly robots: number;
  readonly served: number;
  /** Sends every request that is not the API's to this handler, which checks its own credentials. */
  mount(fetch: (request: Request) => Response | Promise<Response>): Promise<void>;
  /** Stops this replica's robots, and then lets the others take them. */
  close(): Promise<void>;
}

export async function serveFleet(fleet: FleetFolder, options: FleetServeOptions): Promise<FleetService> {
  if (fleet.config.store && !options.advertise && ['0.0.0.0', '::'].includes(options.host))
    throw new InputError('Say with --advertise where the other replicas reach this one.');
  if (!fleet.config.store && (await isServedHere(fleet))) {
    const message = 'is being served already. For a second replica, move it to PostgreSQL with `authguard store move`.';
    throw new InputError({ file: fleet.path, message });
  }
  if (options.vda5050) {
    const folders = fleet.robots().map((robot) => fleet.gate(robot));
    (await import('./dispatcher.ts')).checkDispatchers(folders, options);
  }
  collectSeldom();
  let handle: RequestListener = (_, response) => refuse(response, STARTING);
  let mounted: RequestListener = (_, response) => refuse(response, NO_ROUTE);
  const allowHosts = [
    ...(options.allowHosts ?? []),
    ...(options.advertise ? [new URL(options.advertise).hostname] : []),
  ];
  const listener = await listen({ ...options, allowHosts }, (request, response) => handle(request, response));
  const opened: (() => unknown)[] = [listener.close];
  const close = async (): Promise<void> => {
    for (const release of opened.splice(0).reverse()) await release();
  };
  try {
    const url = options.advertise ?? listener.url;
    const lease = await leaseOf(fleet, options.lease);
    const tenants = new Tenants(fleet, options);
    const placement = new Placement({ fleet, tenants, lease, url, log: options.log });
    const operations = new Operations(fleet, tenants, placement, url);
    const forwarder = new Forwarder(fleet, placement, operations, url);
    const calls = answeringCalls(fleet, operations);
    opened.push(
      () => lease?.close(),
      () => placement.close(),
    );
    await placement.start();
    handle = (request, response) => {
      const [, robot, target = ''] = ROBOT_ROUTE.exec(request.url as string) ?? [];
      try {
        if (robot !== undefined) {
          const api = tenants.get(robot)?.served.api;
          if (api) api.handle(request, response, target);
          else if (placement.robots.has(robot)) forwarder.forward(robot, target, request, response);
          else refuse(response, NO_ROBOT);
        } else if (request.url?.startsWith(CALL_PATH)) calls(request, response);
        else if (request.url?.startsWith('/v1/')) refuse(response, NO_ROUTE);
        else if (request.url !== '/health') mounted(request, response);
        else if (lease?.isValid === false) refuse(response, new Fault('unavailable', 'The lease has run out.'));
        else sendJson(response, { status: 'ok' });
      } catch (error) {
        refuse(response, faultOf(error));
      }
    };
    opened.splice(1, 0, await listenForCommands(fleet, lease?.id ?? `${process.pid}`, calls));
    await tenants.settled();
    const [trouble] = tenants.troubles.values();
    if (trouble && tenants.all().size === 0) throw trouble.error;
    const mount: FleetService['mount'] = async (fetch) => {
      mounted = await visitedBy(fetch);
    };
    const counts = { robots: placement.robots.size, served: tenants.all().size };
    return { view: operations, url: listener.url, port: listener.port, ...counts, mount, close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function leaseOf({ config: { store, id } }: FleetFolder, length: number): Promise<Lease | undefined> {
  return store === undefined
    ? undefined
    : (await import('../../store/postgres-leases.ts')).Lease.open(store, id, length);
}

function answeringCalls(fleet: FleetFolder, operations: Operations): RequestListener {
  const token = fleet.token();
  const connections = new Share();
  return (request, response) => {
    if (!bears(request, token))
      return refuse(response, new Fault('unauthorized', "This route needs the fleet's token."));
    connections.take(request.socket);
    const answer = async (body: string | Fault): Promise<void> => {
      if (typeof body !== 'string') throw body;
      const jobs = parseBody(body, jobsSchema);
      sendJson(response, await (request.url?.endsWith('?own') ? operations.answerOwn(jobs) : operations.ask(jobs)));
    };
    readBody(request, MAX_CALL_BYTES, (body) => void answer(body).catch((error) => refuse(response, faultOf(error))));
  };
}

/** Commands on this machine come through a socket in the fleet folder, so a halt needs neither TLS nor the database. */
async function listenForCommands(fleet: FleetFolder, replica: string, calls: RequestListener): Promise<() => void> {
  const file = `${replica}.sock`;
  const server = createServer(calls);
  rmSync(fleet.locate(file), { force: true });
  await atSocket(fleet, (path) => once(server.listen(path), 'listening'), file);
  server.on('error', process.emitWarning);
  return () => {
    server.close().closeAllConnections();
    rmSync(fleet.locate(file), { force: true });
  };
}
